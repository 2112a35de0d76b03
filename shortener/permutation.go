package shortener

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
)

const feistelRounds = 10

// A permutation shuffles the numbers below size, in an order set by a key.
//
// A Feistel network splits a number in two, and in each round mixes one half
// into the other. That can be undone whatever the mixing, so no two numbers
// meet. It shuffles a whole power of two, 2^42 for codes, so a result that is
// too large goes through again until it fits: 1.25 passes on average.
type permutation struct {
	block cipher.Block
	size  uint64
	half  int // bits in each half
}

func newPermutation(key []byte, size uint64) permutation {
	sum := sha256.Sum256(key)
	block, _ := aes.NewCipher(sum[:]) // 32 bytes is a valid length
	return permutation{block: block, size: size, half: (bits.Len64(size-1) + 1) / 2}
}

// apply returns the place of n, which must be below size.
func (p permutation) apply(n uint64) uint64 {
	mask := uint64(1)<<p.half - 1
	var buf [aes.BlockSize]byte
	for {
		left, right := n>>p.half, n&mask
		for round := range uint64(feistelRounds) {
			binary.BigEndian.PutUint64(buf[:8], round)
			binary.BigEndian.PutUint64(buf[8:], right)
			p.block.Encrypt(buf[:], buf[:])
			left, right = right, left^binary.BigEndian.Uint64(buf[:8])&mask
		}
		if n = left<<p.half | right; n < p.size {
			return n
		}
	}
}
