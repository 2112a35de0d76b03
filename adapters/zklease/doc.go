// Package zklease hands out ranges of a counter that is kept in ZooKeeper.
//
// The counter is one node, which holds the next free number as decimal text.
// A lease reads the node and writes back a larger number, on condition that the
// node's version has not changed. Of two clients that read the same version,
// one is refused and reads again. There is no lock, and nothing depends on a
// session staying alive.
//
// If the connection is lost during the write, nobody can tell whose write
// moved the counter. Lease then returns an error and the range is never used.
// That leaves a gap, but never gives a number twice.
package zklease
