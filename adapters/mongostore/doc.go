// Package mongostore keeps a shortener's links in MongoDB.
//
// Each link is a document whose _id is its code, so the index that every
// collection has is what makes codes unique. Whatever the client's own settings,
// a write waits until a majority of the replica set has it on disk, and a read
// asks the primary. No link that was acknowledged can be rolled back by a failover.
//
// List reads an index of owner, time and code.
//
// A TTL index drops each document some time after its KeepUntil. It only
// reclaims space: the Shortener decides whether a link has expired.
package mongostore
