package bitmap

import (
	"math/bits"

	"github.com/bits-and-blooms/bitset"
)

func bitsPage(base uint64, set *bitset.BitSet, count int) page {
	return page{base: base, bits: set, count: int32(count), form: asBits}
}

func wordsOf(set *bitset.BitSet) *[blockWords]uint64 { return (*[blockWords]uint64)(set.Words()) }

func (p *page) words() *[blockWords]uint64 { return wordsOf(p.bits) }

func onesBelow(word uint64, bit uint16) int { return bits.OnesCount64(word & (1<<bit - 1)) }

// setOffsets sets the bit at each element's offset.
func setOffsets[E element](words *[blockWords]uint64, s []E) {
	for _, x := range s {
		words[uint16(x)/64] |= 1 << (x % 64)
	}
}

// siftByBits is [page.sift] for bits.
func siftByBits(dst, offsets []uint16, words *[blockWords]uint64, want bool) (n int) {
	flip := one(!want)
	for _, off := range offsets {
		dst[n] = off
		n += int(words[off/64]>>(off%64)&1) ^ flip
	}
	return n
}

// combineOffsets applies op, which is not and, to words and offsets. It
// returns the change in the number of set bits.
func combineOffsets(words *[blockWords]uint64, offsets []uint16, op op) (change int) {
	// The bit is flipped if it is clear and op adds, or is set and op removes.
	flips := [2]int{one(op.keeps(rightOnly)), one(!op.keeps(both))}
	for _, off := range offsets {
		was := words[off/64] >> (off % 64) & 1
		words[off/64] ^= uint64(flips[was]) << (off % 64)
		change += flips[was] * (1 - 2*int(was))
	}
	return change
}

// combineWordsGo applies op to a and b, and counts the result. dst may be a.
func combineWordsGo(dst, a, b *[blockWords]uint64, op op) (n int) {
	switch op {
	case and:
		for i := range dst {
			dst[i] = a[i] & b[i]
		}
	case or:
		for i := range dst {
			dst[i] = a[i] | b[i]
		}
	case xor:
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

// andCountWordsGo returns the number of bits that are set in both a and b.
func andCountWordsGo(a, b *[blockWords]uint64) (n int) {
	for i := range a {
		n += bits.OnesCount64(a[i] & b[i])
	}
	return n
}

// countWords returns the number of bits that are set in words.
func countWords(words *[blockWords]uint64) int { return andCountWords(words, words) }

// countBitRunsGo returns the number of runs of set bits. It may stop at enough.
func countBitRunsGo(words *[blockWords]uint64, enough int) (runs int) {
	var carry uint64
	for _, w := range words {
		if runs += bits.OnesCount64(w &^ (w<<1 | carry)); runs >= enough {
			break
		}
		carry = w >> 63
	}
	return runs
}

// listBitsGo writes to dst the offset of each set bit, where the first bit of
// words has the offset first. It returns their number. Once that reaches room,
// it stops at the end of the word.
func listBitsGo(dst []uint16, room int, words []uint64, first uint16) (n int) {
	for _, w := range words {
		if n >= room {
			break
		}
		out := dst[n:][:bits.OnesCount64(w)]
		for i := range out {
			out[i] = first + uint16(bits.TrailingZeros64(w))
			w &= w - 1
		}
		n, first = n+len(out), first+64
	}
	return n
}

// listBitRunsGo writes to dst the runs of words, which are fewer than maxRuns.
// It returns the length of what it wrote.
func listBitRunsGo(dst *buffer, words *[blockWords]uint64) (n int) {
	var carry uint64
	for i, w := range words {
		// A bit differs from the one below it where a run starts, and just after it.
		for edges := w ^ (w<<1 | carry); edges != 0; edges &= edges - 1 {
			dst[n] = uint16(64*i + bits.TrailingZeros64(edges) - n&1)
			n++
		}
		carry = w >> 63
	}
	dst[n] = maxOffset
	return n + n&1
}
