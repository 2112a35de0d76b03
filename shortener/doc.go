// Package shortener turns long URLs into short codes, and codes back into URLs.
//
// A code is 7 base62 characters, one of 3.5 trillion. A [Strategy] proposes
// one: at random, from a hash of the URL, or from a counter. The [Store] then
// creates the record only if the code is free, and if it is not, the strategy
// proposes another. That one conditional write is all the agreement that any
// number of servers need. Only the store ever says that a code is missing or
// free: a cache may save a read, but it never answers "not found".
//
// Every write carries a random revision. When a reply is lost, the writer
// reads the record back, and the revision shows whose write was applied. It
// reports success only once the store has confirmed a write of that record.
//
// Codes are unpredictable but not secret. With 1.8 billion links, about one
// guess in 2,000 finds one.
//
// [MemoryStore] suits tests. The package boltstore keeps links in a file,
// httpapi serves them, visits counts their use, and storetest checks a store
// of your own.
package shortener
