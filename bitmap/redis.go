package bitmap

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
)

// maxRedisID is the last bit of Redis's largest string, 512 MiB.
const maxRedisID uint64 = math.MaxUint32

// AppendRedis appends the string that Redis's GET returns after a SETBIT for
// each ID: ID 0 is the top bit of the first byte, and the string ends with the
// byte of the greatest ID. Its length, and so the time, follows that ID and
// not the count.
//
// It returns dst unchanged and an error if the string would be longer than
// maxBytes, or if an ID is above 2^32 - 1, the last that Redis allows.
func (b *Bitmap) AppendRedis(dst []byte, maxBytes int) ([]byte, error) {
	if maxBytes < 0 {
		return dst, fmt.Errorf("bitmap: the limit of %d bytes is negative", maxBytes)
	}
	last, ok := b.Max()
	if !ok {
		return dst, nil
	}
	if last > maxRedisID {
		return dst, fmt.Errorf("bitmap: ID %d is above %d, the last bit of a Redis string", last, maxRedisID)
	}
	size := int(last/8 + 1)
	if size > maxBytes {
		return dst, fmt.Errorf("bitmap: ID %d needs a Redis string of %d bytes, above the limit of %d", last, size, maxBytes)
	}
	dst = append(dst, make([]byte, size)...)
	s := dst[len(dst)-size:]
	for p := range b.blocks {
		p.putRedis(s[p.base/8:])
	}
	return dst, nil
}

// putRedis sets the page's bits in s, which starts at the page's block and
// reaches its last member.
func (p *page) putRedis(s []byte) {
	if p.form == asOffsets {
		for _, off := range p.data {
			s[off/8] |= 0x80 >> (off % 8)
		}
		return
	}
	var words [blockWords]uint64
	var whole [blockBytes]byte
	for i, w := range p.wordsIn(&words) {
		binary.BigEndian.PutUint64(whole[8*i:], bits.Reverse64(w))
	}
	copy(s, whole[:])
}

// FromRedis returns the set of the bits that are 1 in a Redis string. Every
// string is valid. It takes time in proportion to the length, and keeps no
// reference to s.
func FromRedis(s []byte) *Bitmap {
	w := newBuilder()
	words := wordsOf(w.bits)
	for base := uint64(0); len(s) > 0; base += blockSize {
		s = s[getRedis(words, s):]
		p := bitsPage(base, w.bits, countWords(words))
		w.add(&p)
	}
	b := w.finish()
	return &b
}

// getRedis sets words to the first block of s, and returns the bytes used.
func getRedis(words *[blockWords]uint64, s []byte) int {
	var whole [blockBytes]byte
	n := copy(whole[:], s)
	for i := range words {
		words[i] = bits.Reverse64(binary.BigEndian.Uint64(whole[8*i:]))
	}
	return n
}
