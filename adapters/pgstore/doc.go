// Package pgstore keeps a shortener's links and counter in PostgreSQL.
//
// Each link is a row whose primary key is its code, compared byte for byte.
// Get, Create, Swap and Lease are one statement each, so none holds a lock
// across a round trip. List reads an index of owner, time and code. The URL
// has no index: no link is found by it, and a B-tree could not hold the longest.
//
// PostgreSQL drops no row by itself. A Store is a [shortener.Sweeper], and an
// index on the time that each record is kept until lets a sweep read only the
// rows that it drops.
//
// A write is acknowledged only if it would survive a crash or a failover. Its
// own statement checks the server's settings, and if its wait for a synchronous
// standby is cut short, it is an error.
package pgstore
