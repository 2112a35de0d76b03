package page

import (
	"math/bits"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// words has one bit for each offset of a block.
type words [blockWords]uint64

func bitsPage(base uint64, w *words, count int) Page {
	return Page{Base: base, bits: w, Count: int32(count), form: asBits}
}

// Bit is Contains for a page that holds bits, and ok says whether p does. It inlines.
func (p *Page) Bit(off uint16) (isSet, ok bool) {
	return p.bits != nil && p.bits[off/64]>>(off%64)&1 != 0, p.bits != nil
}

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

// combineWords applies op to a and b, and counts the result. dst may be a.
func combineWords(dst, a, b *words, op sorted.Op) (n int) {
	if hasAVX2 {
		return combineAVX2(dst, a, b, op)
	}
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
	return andCountWords(dst, dst)
}

// uniteWords sets dst to the union of the sources, and counts it. dst may be the
// first of them.
func uniteWords(dst *words, sources []*words) int {
	if len(sources) == 0 {
		clear(dst[:])
		return 0
	}
	if hasAVX2 {
		return uniteWordsAVX2(dst, sources)
	}
	*dst = *sources[0]
	for _, src := range sources[1:] {
		for i := range dst {
			dst[i] |= src[i]
		}
	}
	return dst.count()
}

// andCountWords returns the number of bits that are set in both a and b.
func andCountWords(a, b *words) (n int) {
	if hasAVX2 {
		return andCountAVX2(a, b)
	}
	for i := range a {
		n += bits.OnesCount64(a[i] & b[i])
	}
	return n
}

// countBitRuns returns the number of runs of set bits. It may stop at enough.
func countBitRuns(w *words, enough int) (runs int) {
	if hasAVX2 {
		return countBitRunsAVX2(w, enough)
	}
	var carry uint64
	for _, word := range w {
		if runs += bits.OnesCount64(word &^ (word<<1 | carry)); runs >= enough {
			break
		}
		carry = word >> 63
	}
	return runs
}

// listBits writes to dst the offset of each set bit, where the first bit of
// src has the offset first. It returns their number. Once that reaches room,
// it stops at the end of the word.
func listBits(dst []uint16, room int, src []uint64, first uint16) (n int) {
	if hasAVX2 {
		_ = dst[room+63]
		return listBitsAVX2(&dst[0], room, src, first)
	}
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

// runsOfBits returns the runs of w, which has fewer than MaxRuns.
func (s *Scratch) runsOfBits(w *words) []uint16 {
	// A bit differs from the one below it where a run starts, and just after it ends.
	edges, runs, carry := &s.spare, &s.converted, uint64(0)
	for i, word := range w {
		edges[i], carry = word^(word<<1|carry), word>>63
	}
	n := listBits(runs[:], maxData, edges[:], 0)
	runs[n] = 0 // the edge after the block, if the last run needs it
	for i := 0; i < n; i += 2 {
		runs[i+1] -= runs[i] + 1
	}
	return runs[:n+n&1]
}
