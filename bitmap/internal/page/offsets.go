package page

import "github.com/sysalgo/sysalgo/bitmap/internal/sorted"

const (
	lineOffsets   = 32 // offsets in a cache line
	vectorOffsets = 16 // offsets in an AVX2 register
)

func offsetsPage(base uint64, offsets []uint16) Page {
	return Page{Base: base, data: offsets, Count: int32(len(offsets)), form: asOffsets}
}

// offsetsOf returns, in buf, the offset of each ID in its block.
func offsetsOf(buf []uint16, ids []uint64) []uint16 {
	buf = buf[:len(ids)]
	for i, id := range ids {
		buf[i] = uint16(id)
	}
	return buf
}

// scanOffsets returns the number of runs in offsets, and whether they are
// sorted with no repeats.
func scanOffsets(offsets []uint16) (runs int, inOrder bool) {
	if hasAVX2 && len(offsets) > vectorOffsets {
		return scanAVX2(offsets)
	}
	prev, faults := -2, 0
	for _, off := range offsets {
		runs += sorted.One(int(off) != prev+1)
		faults |= int(off) - prev - 1
		prev = int(off)
	}
	return runs, faults >= 0
}

// filterByOffsets is [Page.filter] for a page with the given members.
func filterByOffsets(dst, offsets, members []uint16, want bool) int {
	if want && suitVectors(offsets, members) {
		_ = dst[len(offsets)+vectorOffsets]
		return intersectAVX2(&dst[0], offsets, members)
	}
	op := sorted.AndNot
	if want {
		op = sorted.And
	}
	if len(offsets)+len(members) < 2*lineOffsets || len(members) < len(offsets)/sorted.SearchRatio {
		return len(sorted.Merge(dst, offsets, members, op))
	}
	// Marking the members as bits beats a merge: no step waits for the last.
	var marks words
	setOffsets(&marks, members)
	return filterByBits(dst, offsets, &marks, want)
}

// suitVectors reports whether vector code, which walks both, should combine a and b.
func suitVectors(a, b []uint16) bool {
	short, long := min(len(a), len(b)), max(len(a), len(b))
	return hasAVX2 && short >= vectorOffsets/2 && short > long/sorted.SearchRatio
}

// mergeOffsets is [sorted.Merge], with vector code for most of a union.
func mergeOffsets(buf, a, b []uint16, op sorted.Op) []uint16 {
	if op != sorted.Or || min(len(a), len(b)) < vectorOffsets || !suitVectors(a, b) {
		return sorted.Merge(buf, a, b, op)
	}
	_ = buf[len(a)+len(b)+vectorOffsets]
	n := uniteAVX2(&buf[0], a, b)
	last := buf[max(n-1, 0)]
	restA, restB := a[sorted.CountUpTo(a, last):], b[sorted.CountUpTo(b, last):]
	if n == 0 || n+len(restA)+len(restB) > len(a)+len(b) { // they are out of order
		n, restA, restB = 0, a, b
	}
	return buf[:n+len(sorted.Merge(buf[n:], restA, restB, op))]
}

// insertOffset puts off in its place in *offsets, unless it is there.
func insertOffset(offsets *[]uint16, off uint16) (isNew bool) {
	s := *offsets
	// insertAVX2 rewrites the whole page, so it would gain little on a long one.
	if n := len(s); hasAVX2 && n > vectorOffsets && n < min(cap(s), 8*lineOffsets) {
		isNew = insertAVX2(&s[0], n, off)
		*offsets = (*offsets)[:n+sorted.One(isNew)]
		return isNew
	}
	i := locate(s, off)
	if i < len(s) && s[i] == off {
		return false
	}
	if len(s) == cap(s) && len(s) < 4*lineOffsets {
		// Below this size, sorted.Insert would allocate every few IDs.
		s = sorted.WithRoom(s, min(len(s), lineOffsets))
	}
	*offsets = sorted.Insert(s, i, off)
	return true
}

// locate returns how many of the sorted offsets are less than off.
func locate(offsets []uint16, off uint16) int {
	start, part := narrow(offsets, off)
	return start + sorted.CountBelow(part, off)
}

// narrow returns the part of the sorted offsets where off belongs, and the
// index at which it starts.
//
// A binary search waits for one cache line after another. IDs are often spread
// evenly over a block, so narrow guesses the place from the value, and returns
// a line's worth around it. If the guess is wrong, it returns all the offsets.
func narrow(offsets []uint16, off uint16) (start int, part []uint16) {
	n := len(offsets)
	if n <= lineOffsets {
		return 0, offsets
	}
	guess := int(off) * n >> BlockBits
	if n > 8*lineOffsets { // the first guess strays by about the root of n
		guess += (int(off) - int(offsets[guess])) * n >> BlockBits
	}
	start = min(max(guess-lineOffsets/2, 0), n-lineOffsets)
	line := (*[lineOffsets]uint16)(offsets[start:])
	if off < line[0] && start > 0 || off > line[lineOffsets-1] && start < n-lineOffsets {
		return 0, offsets
	}
	return start, line[:]
}
