package keytable

import (
	"crypto/rand"
	"encoding/binary"
	"math/bits"
)

// A seed is the secret key of SipHash-1-3. Unlike that of hash/maphash, it can
// be saved, and gives the same hashes on another machine.
type seed [2]uint64

func newSeed() seed {
	var b [16]byte
	rand.Read(b[:])
	return seed{binary.LittleEndian.Uint64(b[:]), binary.LittleEndian.Uint64(b[8:])}
}

func (k *seed) hash(s string) uint64 {
	v0, v1 := k[0]^0x736f6d6570736575, k[1]^0x646f72616e646f6d
	v2, v3 := k[0]^0x6c7967656e657261, k[1]^0x7465646279746573
	last := uint64(len(s))<<56 | tail(s)
	for ; len(s) >= 8; s = s[8:] {
		m := binary.LittleEndian.Uint64([]byte(s[:8]))
		v0, v1, v2, v3 = sipRound(v0, v1, v2, v3^m)
		v0 ^= m
	}
	v0, v1, v2, v3 = sipRound(v0, v1, v2, v3^last)
	v0, v1, v2, v3 = sipRound(sipRound(sipRound(v0^last, v1, v2^0xff, v3)))
	return v0 ^ v1 ^ v2 ^ v3
}

// tail returns the bytes after the last whole word of s. Where it can, it
// reads eight bytes and shifts out those that it does not want.
func tail(s string) (word uint64) {
	n := len(s)
	if n >= 8 {
		return binary.LittleEndian.Uint64([]byte(s[n-8:])) >> (64 - 8*uint(n%8))
	}
	for i := range n {
		word |= uint64(s[i]) << (8 * i)
	}
	return word
}

func sipRound(a, b, c, d uint64) (_, _, _, _ uint64) {
	a += b
	c += d
	b = bits.RotateLeft64(b, 13) ^ a
	d = bits.RotateLeft64(d, 16) ^ c
	a = bits.RotateLeft64(a, 32) + d
	c += b
	return a, bits.RotateLeft64(b, 17) ^ c, bits.RotateLeft64(c, 32), bits.RotateLeft64(d, 21) ^ a
}
