package bitmap

import (
	"math/bits"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

const (
	blockBits  = 16
	blockSize  = 1 << blockBits // IDs in a block
	maxOffset  = blockSize - 1
	blockWords = blockSize / 64
	blockBytes = blockSize / 8
)

// A block gets a page once that takes about the memory of its loose IDs. The
// page turns to bits once they cost four bytes an ID: offsets would be smaller
// up to twice that count, but each insertion would shift kilobytes.
//
// A block moves back at half the count. The gap keeps a block whose count
// hovers from being converted over and over.
const (
	maxLoose   = 11   // a block with more IDs gets a page
	minPage    = 6    // a page with fewer is given up
	maxOffsets = 2048 // a page with more holds bits
	minDense   = 1024 // a page with fewer holds offsets
)

// baseOf returns the first ID of id's block.
func baseOf(id uint64) uint64 { return id &^ maxOffset }

// A page holds the members of one block, as sorted offsets from base or, if
// bits is not nil, as one bit for each offset.
type page struct {
	base    uint64
	next    *page // in the same bucket of the table
	bits    *bitset.BitSet
	offsets []uint16
	len     int
}

// appendOffsets appends the offset of each ID in its block.
func appendOffsets(dst []uint16, ids []uint64) []uint16 {
	for _, id := range ids {
		dst = append(dst, uint16(id))
	}
	return dst
}

// newPage returns a page with the sorted ids, which are in the block at base.
func newPage(base uint64, ids []uint64) *page {
	offsets := slices.Grow([]uint16(nil), len(ids))
	return &page{base: base, offsets: appendOffsets(offsets, ids), len: len(ids)}
}

func (p *page) words() *[blockWords]uint64 { return (*[blockWords]uint64)(p.bits.Words()) }

func (p *page) clone() *page {
	c := &page{base: p.base, offsets: slices.Clone(p.offsets), len: p.len}
	if p.bits != nil {
		c.bits = bitset.From(slices.Clone(p.bits.Words()))
	}
	return c
}

func (p *page) contains(off uint16) bool {
	if p.bits != nil {
		return p.bits.Test(uint(off))
	}
	return hasOffset(p.offsets, off)
}

func (p *page) add(off uint16) (isNew bool) {
	if p.bits != nil {
		isNew = !p.bits.Test(uint(off))
		p.bits.Set(uint(off))
		p.len += one(isNew)
		return isNew
	}
	if p.len == maxOffsets && !p.contains(off) {
		p.toBits()
		return p.add(off)
	}
	isNew = insertOffset(&p.offsets, off)
	p.len = len(p.offsets)
	return isNew
}

func (p *page) remove(off uint16) (removed bool) {
	if !p.contains(off) {
		return false
	}
	if p.bits != nil {
		p.bits.Clear(uint(off))
	} else {
		i := locate(p.offsets, off)
		p.offsets = slices.Delete(p.offsets, i, i+1)
	}
	p.len--
	p.fit()
	return true
}

// fit gives the page the form and the capacity that suit its count.
func (p *page) fit() {
	switch {
	case p.bits != nil && p.len < minDense:
		p.offsets = appendSetBits(slices.Grow([]uint16(nil), p.len), p.bits.Words())
		p.bits = nil
	case p.bits == nil && p.len > maxOffsets:
		p.toBits()
	default:
		p.offsets = trim(p.offsets)
	}
}

func (p *page) toBits() {
	p.bits = bitset.MustNew(blockSize)
	setBits(p.words(), p.offsets)
	p.offsets = nil
}

func setBits(words *[blockWords]uint64, offsets []uint16) {
	for _, off := range offsets {
		words[off/64] |= 1 << (off % 64)
	}
}

// appendSetBits appends the offset of each bit that is set in words.
func appendSetBits(dst []uint16, words []uint64) []uint16 {
	for i, w := range words {
		for ; w != 0; w &= w - 1 {
			dst = append(dst, uint16(64*i+bits.TrailingZeros64(w)))
		}
	}
	return dst
}

// countRange returns the number of members from lo to hi, a range that
// overlaps the block.
func (p *page) countRange(lo, hi uint64) int {
	first, last := uint16(max(lo, p.base)), uint16(min(hi, p.base+maxOffset))
	switch {
	case first == 0 && last == maxOffset:
		return p.len
	case p.bits != nil:
		return int(p.bits.OnesBetween(uint(first), uint(last)+1))
	}
	return countUpTo(p.offsets, last) - countBelow(p.offsets, first)
}

// fill appends the members from lo on. It stops early, and reports that dst
// is full, rather than outgrow dst's capacity.
func (p *page) fill(dst []uint64, lo uint64) (_ []uint64, full bool) {
	first := uint16(max(lo, p.base))
	if p.bits == nil {
		rest := p.offsets
		if first > 0 {
			rest = rest[locate(rest, first):]
		}
		n := min(len(rest), cap(dst)-len(dst))
		out, base := dst[len(dst):][:n], p.base
		for i, off := range rest[:n] {
			out[i] = base + uint64(off)
		}
		return dst[:len(dst)+n], n < len(rest)
	}
	words, mask := p.words(), ^uint64(0)<<(first%64)
	for i := int(first / 64); i < blockWords; i++ {
		if cap(dst)-len(dst) < 64 {
			return dst, true
		}
		w, base := words[i]&mask, p.base+uint64(64*i)
		out := dst[len(dst):][:bits.OnesCount64(w)]
		for j := range out {
			out[j] = base + uint64(bits.TrailingZeros64(w))
			w &= w - 1
		}
		dst, mask = dst[:len(dst)+len(out)], ^uint64(0)
	}
	return dst, false
}
