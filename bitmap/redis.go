package bitmap

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/bits-and-blooms/bitset"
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
	if b.Count() == 0 {
		return dst, nil
	}
	last := b.last()
	if last > maxRedisID {
		return dst, fmt.Errorf("bitmap: ID %d is above %d, the last bit of a Redis string", last, maxRedisID)
	}
	size := int(last/8 + 1)
	if size > maxBytes {
		return dst, fmt.Errorf("bitmap: ID %d needs a Redis string of %d bytes, above the limit of %d", last, size, maxBytes)
	}
	dst = append(dst, make([]byte, size)...)
	s := dst[len(dst)-size:]
	for ids, p := range b.parts(0) {
		for _, id := range ids {
			s[id/8] |= 0x80 >> (id % 8)
		}
		if p != nil {
			p.putRedis(s[p.base/8:])
		}
	}
	return dst, nil
}

// last returns the greatest ID of a set that is not empty.
func (b *Bitmap) last() uint64 {
	id := b.loose.last()
	if b.pages == nil {
		return id
	}
	p := b.pages.find(b.pages.bases.last())
	if p.bits == nil {
		return max(id, p.base+uint64(p.offsets[p.len-1]))
	}
	off, _ := p.bits.PreviousSet(maxOffset) // a page is never empty
	return max(id, p.base+uint64(off))
}

// putRedis sets the page's bits in s, which starts at the page's block and
// reaches its last member.
func (p *page) putRedis(s []byte) {
	if p.bits == nil {
		for _, off := range p.offsets {
			s[off/8] |= 0x80 >> (off % 8)
		}
		return
	}
	var whole [blockBytes]byte
	for i, w := range p.words() {
		binary.BigEndian.PutUint64(whole[8*i:], bits.Reverse64(w))
	}
	copy(s, whole[:])
}

// FromRedis returns the set of the bits that are 1 in a Redis string. Every
// string is valid. It takes time in proportion to the length, and keeps no
// reference to s.
func FromRedis(s []byte) *Bitmap {
	b := new(Bitmap)
	var (
		loose   []uint64
		words   [blockWords]uint64
		offsets [maxOffsets]uint16
	)
	for base := uint64(0); len(s) > 0; base += blockSize {
		s = s[getRedis(&words, s):]
		n := countWords(&words)
		switch {
		case n > maxOffsets:
			b.addPage(&page{base: base, bits: bitset.From(slices.Clone(words[:])), len: n})
		case n > maxLoose:
			b.addPage(&page{base: base, offsets: slices.Clone(appendSetBits(offsets[:0], words[:])), len: n})
		case n > 0:
			for _, off := range appendSetBits(offsets[:0], words[:]) {
				loose = append(loose, base+uint64(off))
			}
		}
	}
	b.loose = buildTree(loose)
	return b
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
