// Package murmur is the one call to MurmurHash3 that saved filters and ring
// placement depend on.
package murmur

import (
	"encoding/binary"
	"math/bits"

	"github.com/spaolacci/murmur3"
)

// Below this length, most of the library's time goes on setting up its state
// and on reading the last bytes one by one.
const shortKey = 128

// Sum returns the x64 128-bit MurmurHash3 of key, with seed 0. Short keys take
// a path that stays in registers, and gives the same sums as the library.
func Sum(key []byte) (h1, h2 uint64) {
	n := len(key)
	switch {
	case n >= shortKey:
		return murmur3.Sum128(key)
	case n < 8:
		h1 = mix1(loadShort(key))
	case n < 16: // the two words overlap, so shift out what the first has read
		h1 = mix1(binary.LittleEndian.Uint64(key))
		h2 = mix2(binary.LittleEndian.Uint64(key[n-8:]) >> uint(8*(16-n)))
	default:
		c := blockConstants
		for i, last := 0, n-16; i <= last; i += 16 {
			block := key[i : i+16 : i+16]
			h1 = (bits.RotateLeft64(h1^mix(binary.LittleEndian.Uint64(block), c.c1, 31, c.c2), 27)+h2)*5 + c.add1
			h2 = (bits.RotateLeft64(h2^mix(binary.LittleEndian.Uint64(block[8:]), c.c2, 33, c.c1), 31)+h1)*5 + c.add2
		}
		if n&15 > 0 {
			// Read the last 16 bytes, and shift out those that are done. The
			// compiler picks the words without a branch, and mixing in 0 does nothing.
			last, done := key[n-16:n:n], uint(-n&15*8)
			lo, hi := binary.LittleEndian.Uint64(last), binary.LittleEndian.Uint64(last[8:])
			k1, k2 := lo>>(done&63)|hi<<(-done&63), hi>>(done&63)
			if done >= 64 {
				k1, k2 = k2, 0
			}
			h1, h2 = h1^mix1(k1), h2^mix2(k2)
		}
	}
	h1, h2 = h1^uint64(n), h2^uint64(n)
	h1 += h2
	h1, h2 = avalanche(h1), avalanche(h2+h1)
	h1 += h2
	return h1, h2 + h1
}

// SumString is Sum for a string.
func SumString(key string) (h1, h2 uint64) { return Sum(Bytes(key)) }

// loadShort reads fewer than eight bytes as a little-endian word. Its reads
// overlap, so that it needs no loop.
func loadShort(b []byte) uint64 {
	n := uint(len(b))
	if n >= 4 {
		return uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<(8*(n-4))
	}
	if n > 0 {
		return uint64(b[0]) | uint64(b[n/2])<<(n/2*8) | uint64(b[n-1])<<(8*(n-1))
	}
	return 0
}

const (
	c1 = 0x87c37b91114253d5
	c2 = 0x4cf5ad432745937f
)

// blockConstants is a variable, which the loop over blocks keeps in registers. The
// compiler would build constants again for each block.
var blockConstants = struct{ c1, c2, add1, add2 uint64 }{c1, c2, 0x52dce729, 0x38495ab5}

func mix(k, a uint64, rotation int, b uint64) uint64 { return bits.RotateLeft64(k*a, rotation) * b }

func mix1(k uint64) uint64 { return mix(k, c1, 31, c2) }
func mix2(k uint64) uint64 { return mix(k, c2, 33, c1) }

func avalanche(h uint64) uint64 {
	h = (h ^ h>>33) * 0xff51afd7ed558ccd
	h = (h ^ h>>33) * 0xc4ceb9fe1a85ec53
	return h ^ h>>33
}
