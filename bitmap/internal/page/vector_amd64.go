//go:build !purego

package page

import (
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// hasAVX2 stands also for the other instructions of its generation.
var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// The assembly can name only the constants of its own package.
//
//nolint:unused // the assembly reads them
const and, or, xor = sorted.And, sorted.Or, sorted.Xor

// For each byte, bitPlaces lists the places of its set bits, and keepShuffles has
// the shuffle that picks the offsets at those places out of eight.
//
//nolint:unused // the assembly reads them
var bitPlaces, keepShuffles = func() (places [256][8]uint8, shuffles [256][16]uint8) {
	for b := range places {
		list, shuffle := places[b][:0], shuffles[b][:0]
		for place := range uint8(8) {
			if b>>place&1 != 0 {
				list, shuffle = append(list, place), append(shuffle, 2*place, 2*place+1)
			}
		}
	}
	return places, shuffles
}()

const (
	vectorOffsets = 16 // offsets in an AVX2 register

	// insertAVX2 rewrites the whole page, so it would gain little on a longer one.
	maxVectorOffsets = 255
)

func hasOffset(offsets []uint16, off uint16) bool {
	switch n := len(offsets); {
	case n > lineOffsets && hasAVX2:
		if found, sure := hasNearAVX2(&offsets[0], n, off); sure {
			return found
		}
	case n > lineOffsets:
		return hasOffsetGo(offsets, off)
	case n >= vectorOffsets/2:
		return hasSSE2(&offsets[0], n, off)
	}
	return sorted.Has(offsets, off)
}

func insertOffset(offsets *[]uint16, off uint16) (isNew bool) {
	s := *offsets
	n := len(s)
	if !hasAVX2 || n <= vectorOffsets || n == cap(s) || n > maxVectorOffsets {
		return insertOffsetGo(offsets, off)
	}
	if !insertAVX2(&s[0], n, off) {
		return false
	}
	*offsets = (*offsets)[:n+1]
	return true
}

func scanOffsets(offsets []uint16) (runs int, inOrder bool) {
	if !hasAVX2 || len(offsets) <= vectorOffsets {
		return scanOffsetsGo(offsets)
	}
	return scanAVX2(offsets)
}

func intersectOffsets(dst, a, b []uint16) int {
	if !hasAVX2 || min(len(a), len(b)) < vectorOffsets/2 || len(b) < len(a)/sorted.SearchRatio {
		return filterByOffsets(dst, a, b, true)
	}
	_ = dst[len(a)+vectorOffsets]
	return intersectAVX2(&dst[0], a, b)
}

// countCommon counts the offsets in both a and b, if vector code can do that.
// a must not be the longer.
func countCommon(a, b []uint16) (n int, ok bool) {
	if !hasAVX2 || len(a) < vectorOffsets/2 || len(a) <= len(b)/sorted.SearchRatio {
		return 0, false
	}
	return intersectAVX2(nil, a, b), true
}

func uniteOffsets(buf, a, b []uint16) []uint16 {
	short, long := min(len(a), len(b)), max(len(a), len(b))
	if !hasAVX2 || short < vectorOffsets || short < long/sorted.SearchRatio {
		return sorted.Merge(buf, a, b, sorted.Or)
	}
	_ = buf[len(a)+len(b)+vectorOffsets]
	n := uniteAVX2(&buf[0], a, b)
	last := buf[max(n-1, 0)]
	restA, restB := a[sorted.CountUpTo(a, last):], b[sorted.CountUpTo(b, last):]
	if n == 0 || n+len(restA)+len(restB) > len(a)+len(b) { // they are out of order
		n, restA, restB = 0, a, b
	}
	return buf[:n+len(sorted.Merge(buf[n:], restA, restB, sorted.Or))]
}

func scanRuns(runs []uint16) (count int, inOrder bool) {
	if !hasAVX2 || len(runs) < vectorOffsets/2 {
		return scanRunsGo(runs, 1)
	}
	return scanRunsAVX2(runs)
}

func fromEnds(buf *buffer, n int) []uint16 {
	if !hasAVX2 {
		return fromEndsGo(buf, n)
	}
	addFirstsAVX2(&buf[0], buf[:n], -1)
	return buf[:n]
}

func appendEnds(dst []byte, runs []uint16) []byte {
	if !hasAVX2 {
		return appendEndsGo(dst, runs)
	}
	dst = slices.Grow(dst, 2*(len(runs)+vectorOffsets))
	addFirstsAVX2(&numbersIn[uint16](dst[len(dst):cap(dst)])[0], runs, 1)
	return dst[:len(dst)+2*len(runs)]
}

func listRuns(dst []uint16, room int, runs []uint16, from uint16) int {
	if !hasAVX2 {
		return listRunsGo(dst, room, runs, from)
	}
	_ = dst[room+2*vectorOffsets]
	return listRunsAVX2(&dst[0], room, runs, from)
}

func overlap(a, b []uint16) int {
	if !hasAVX2 || len(a) == 0 || len(b) == 0 {
		return overlapGo(a, b)
	}
	return overlapAVX2(a, b)
}

func listBits(dst []uint16, room int, w []uint64, first uint16) int {
	if !hasAVX2 {
		return listBitsGo(dst, room, w, first)
	}
	_ = dst[room+63]
	return listBitsAVX2(&dst[0], room, w, first)
}

func listBitRuns(dst *buffer, w *words) int {
	if !hasAVX2 {
		return listBitRunsGo(dst, w)
	}
	return listBitRunsAVX2(dst, w)
}

func countBitRuns(w *words, enough int) int {
	if !hasAVX2 {
		return countBitRunsGo(w, enough)
	}
	return countBitRunsAVX2(w, enough)
}

func combineWords(dst, a, b *words, op sorted.Op) int {
	if !hasAVX2 {
		return combineWordsGo(dst, a, b, op)
	}
	return combineAVX2(dst, a, b, op)
}

func uniteWords(dst *words, sources []*words) int {
	if !hasAVX2 || len(sources) == 0 {
		return uniteWordsGo(dst, sources)
	}
	return uniteWordsAVX2(dst, sources)
}

func andCountWords(a, b *words) int {
	if !hasAVX2 {
		return andCountWordsGo(a, b)
	}
	return andCountAVX2(a, b)
}

//go:noescape
func combineAVX2(dst, a, b *words, op sorted.Op) int

//go:noescape
func uniteWordsAVX2(dst *words, sources []*words) int

//go:noescape
func andCountAVX2(a, b *words) int

//go:noescape
func countBitRunsAVX2(w *words, enough int) int

//go:noescape
func listBitsAVX2(dst *uint16, room int, w []uint64, first uint16) int

// listRunsAVX2 may list up to a vector more than room.
//
//go:noescape
func listRunsAVX2(dst *uint16, room int, runs []uint16, from uint16) int

//go:noescape
func listBitRunsAVX2(dst *buffer, w *words) int

// scanRunsAVX2 needs two runs or more.
//
//go:noescape
func scanRunsAVX2(runs []uint16) (count int, inOrder bool)

// addFirstsAVX2 copies pairs from src to dst, and adds sign times the first of
// each to the second. It may write up to a vector more.
//
//go:noescape
func addFirstsAVX2(dst *uint16, src []uint16, sign int)

// overlapAVX2 needs runs in both a and b.
//
//go:noescape
func overlapAVX2(a, b []uint16) int

// scanAVX2 needs more than vectorOffsets.
//
//go:noescape
func scanAVX2(offsets []uint16) (runs int, inOrder bool)

// intersectAVX2 needs eight offsets or more in both a and b. If dst is nil, it
// only counts.
//
//go:noescape
func intersectAVX2(dst *uint16, a, b []uint16) int

// uniteAVX2 writes the start of the union of a and b, and returns its length. It
// stops when either has fewer than eight offsets left.
//
//go:noescape
func uniteAVX2(dst *uint16, a, b []uint16) int

// insertAVX2 inserts off among the n offsets at s, unless it is there. They
// must be more than vectorOffsets, with room for one more. No address depends on
// the offsets, so the processor can wait for the cache misses of several calls
// at once.
//
//go:noescape
func insertAVX2(s *uint16, n int, off uint16) (isNew bool)

// hasNearAVX2 looks for off in the line that narrow would guess, among the n
// offsets at s. It is sure unless the guess was wrong.
//
//go:noescape
func hasNearAVX2(s *uint16, n int, off uint16) (found, sure bool)

// hasSSE2 reports whether off is among the n offsets at s, where n is from 8
// to 32. Every amd64 processor has SSE2.
//
//go:noescape
func hasSSE2(s *uint16, n int, off uint16) bool
