package page

import (
	"math/bits"

	"github.com/bits-and-blooms/bitset"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// words has one bit for each offset of a block.
type words [blockWords]uint64

func bitsPage(base uint64, set *bitset.BitSet, count int) Page {
	return Page{Base: base, bits: set, Count: int32(count), form: asBits}
}

// Bits returns the members of a page that holds bits, or else nil.
func (p *Page) Bits() *bitset.BitSet { return p.bits }

func wordsOf(set *bitset.BitSet) *words { return (*words)(set.Words()) }

func (p *Page) words() *words { return wordsOf(p.bits) }

func (w *words) count() int { return andCountWords(w, w) }

func onesBelow(word uint64, bit uint16) int { return bits.OnesCount64(word & (1<<bit - 1)) }

// setOffsets sets the bit at each element's offset.
func setOffsets[E sorted.Element](w *words, s []E) {
	for _, x := range s {
		w[uint16(x)/64] |= 1 << (x % 64)
	}
}

// filterByBits is [Page.filter] for bits.
func filterByBits(dst, offsets []uint16, w *words, want bool) (n int) {
	flip := sorted.One(!want)
	for _, off := range offsets {
		dst[n] = off
		n += int(w[off/64]>>(off%64)&1) ^ flip
	}
	return n
}

// combineOffsets applies op, which is not And, to w and offsets. It
// returns the change in the number of set bits.
func combineOffsets(w *words, offsets []uint16, op sorted.Op) (change int) {
	// The bit is flipped if it is clear and op adds, or is set and op removes.
	flips := [2]int{sorted.One(op.Keeps(sorted.RightOnly)), sorted.One(!op.Keeps(sorted.Both))}
	for _, off := range offsets {
		was := w[off/64] >> (off % 64) & 1
		w[off/64] ^= uint64(flips[was]) << (off % 64)
		change += flips[was] * (1 - 2*int(was))
	}
	return change
}

// combineWordsGo applies op to a and b, and counts the result. dst may be a.
func combineWordsGo(dst, a, b *words, op sorted.Op) (n int) {
	switch op {
	case sorted.And:
		for i := range dst {
			dst[i] = a[i] & b[i]
		}
	case sorted.Or:
		for i := range dst {
			dst[i] = a[i] | b[i]
		}
	case sorted.Xor:
		for i := range dst {
			dst[i] = a[i] ^ b[i]
		}
	default:
		for i := range dst {
			dst[i] = a[i] &^ b[i]
		}
	}
	return andCountWordsGo(dst, dst)
}

// uniteWordsGo sets dst to the union of the sources, and counts it. dst may be the
// first of them.
func uniteWordsGo(dst *words, sources []*words) int {
	if len(sources) == 0 {
		clear(dst[:])
		return 0
	}
	*dst = *sources[0]
	for _, src := range sources[1:] {
		for i := range dst {
			dst[i] |= src[i]
		}
	}
	return dst.count()
}

// andCountWordsGo returns the number of bits that are set in both a and b.
func andCountWordsGo(a, b *words) (n int) {
	for i := range a {
		n += bits.OnesCount64(a[i] & b[i])
	}
	return n
}

// countBitRunsGo returns the number of runs of set bits. It may stop at enough.
func countBitRunsGo(w *words, enough int) (runs int) {
	var carry uint64
	for _, word := range w {
		if runs += bits.OnesCount64(word &^ (word<<1 | carry)); runs >= enough {
			break
		}
		carry = word >> 63
	}
	return runs
}

// listBitsGo writes to dst the offset of each set bit, where the first bit of
// src has the offset first. It returns their number. Once that reaches room,
// it stops at the end of the word.
func listBitsGo(dst []uint16, room int, src []uint64, first uint16) (n int) {
	for _, word := range src {
		if n >= room {
			break
		}
		out := dst[n:][:bits.OnesCount64(word)]
		for i := range out {
			out[i] = first + uint16(bits.TrailingZeros64(word))
			word &= word - 1
		}
		n, first = n+len(out), first+64
	}
	return n
}

// listBitRunsGo writes to dst the first and the last member of each run of w,
// which has fewer than maxRuns. It returns the length of what it wrote.
func listBitRunsGo(dst *buffer, w *words) (n int) {
	var carry uint64
	for i, word := range w {
		// A bit differs from the one below it where a run starts, and just after it.
		for edges := word ^ (word<<1 | carry); edges != 0; edges &= edges - 1 {
			dst[n] = uint16(64*i + bits.TrailingZeros64(edges) - n&1)
			n++
		}
		carry = word >> 63
	}
	dst[n] = MaxOffset
	return n + n&1
}
