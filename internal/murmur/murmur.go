// Package murmur is the one call to MurmurHash3 that saved filters and ring
// placement depend on.
package murmur

import "github.com/spaolacci/murmur3"

// Sum returns the x64 128-bit MurmurHash3 of key, with seed 0.
func Sum(key []byte) (h1, h2 uint64) {
	return murmur3.Sum128(key)
}
