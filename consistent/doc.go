// Package consistent assigns keys to a changing set of nodes, so that few keys
// move when a node comes or goes.
//
// Each node is hashed to many points on a circle, in proportion to its weight.
// A key is hashed to the same circle and belongs to the first point clockwise.
// A new node takes over only the arcs that end at its own points: about one key
// in n, where hashing modulo n would move nearly all of them.
//
// Placement depends on the [Config] and the set of nodes alone. Servers that
// agree on those agree on every key, whatever their machine or the order in
// which they learnt of the nodes.
//
// A [Ring] is the changing membership and a [Snapshot] is one state of it.
// [Diff] and [DiffReplicas] list what a change would move. [Bounded] caps each
// node's share of the work in progress.
package consistent
