// Package bloom answers "have I seen this key before?" in a few bits a key.
//
// A Bloom filter keeps no keys. Adding a key sets a few bits, chosen by its
// hash, and a lookup checks the same bits. If one is clear, the key was never
// added. If all are set, it probably was: other keys may have set them. So "no"
// is always right, and "yes" is wrong at a rate that you choose. An error rate
// of 1% costs about 10 bits a key, however long the keys are.
//
// A classic filter scatters a key's bits, and pays a cache miss for each. This one puts
// eight of them in one 64-byte cache line, one in each word. A key touches one line at
// rates down to 1e-3, two down to 1e-6, and so on. The filter is sized by a formula for
// this layout, so it has the error rate that you ask for.
//
// If you know how many keys there will be, use a [Filter] in one goroutine or a
// [SyncFilter] in many. If not, a [Growing] keeps its error rate at any size,
// and a [Window] holds only the keys of the last hour or day. To remove keys, use
// a [Deletable]. The hash is MurmurHash3 with a fixed seed, so saved filters work
// everywhere, but someone who chooses keys can cause false positives on purpose.
package bloom
