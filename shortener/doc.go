// Package shortener turns long URLs into short codes, and codes back into URLs.
//
// A code is 7 base62 characters, one of 3.5 trillion. A [Strategy] proposes one:
// at random, from a hash of the URL, or from a counter. The [Store] creates the
// record only if the code is free. If it is taken, the strategy proposes another.
// That conditional write is the only coordination that servers need.
//
// Only the store ever says that a code is missing or free. A cache may save a
// read, but it never answers "not found".
//
// Anyone who has a code can follow it, so a short link is not a password. With
// 1.8 billion links, about one guess in 2,000 finds one.
//
// [MemoryStore] is for tests. The package boltstore keeps links in a file, httpapi
// serves them, visits counts their use, and storetest checks a store of your own.
package shortener
