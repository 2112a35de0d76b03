// Package pgstore keeps a shortener's links and counter in PostgreSQL.
//
// Each link is a row whose primary key is its code, compared byte for byte.
// Get, Create, Swap and Lease are one statement each, so none holds a lock
// across a round trip. The URL has no index: a link is only ever found by its
// code, and a B-tree could not hold the longest URLs.
//
// PostgreSQL drops no row by itself. A Store is a [shortener.Sweeper], and an
// index on the time that each record is kept until lets a sweep read only the
// rows that it drops.
//
// With PostgreSQL's default fsync and synchronous_commit, an acknowledged link
// survives a crash. To survive a failover it needs a synchronous standby.
package pgstore
