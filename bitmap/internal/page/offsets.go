package page

import "github.com/sysalgo/sysalgo/bitmap/internal/sorted"

const lineOffsets = 32 // offsets in a cache line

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

// scanOffsetsGo returns the number of runs in offsets, and whether they are
// sorted with no repeats.
func scanOffsetsGo(offsets []uint16) (runs int, inOrder bool) {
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

// insertOffsetGo puts off in its place in *offsets, unless it is there.
func insertOffsetGo(offsets *[]uint16, off uint16) (isNew bool) {
	s := *offsets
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

// hasOffsetGo reports whether off is among the sorted offsets.
func hasOffsetGo(offsets []uint16, off uint16) bool {
	_, part := narrow(offsets, off)
	return sorted.Has(part, off)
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
