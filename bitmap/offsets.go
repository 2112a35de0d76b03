package bitmap

const (
	window      = 16 // offsets that locate compares around its guess
	lineOffsets = 32 // offsets in a cache line
)

// insertOffsetGo puts off in its place in *offsets, unless it is there.
func insertOffsetGo(offsets *[]uint16, off uint16) (isNew bool) {
	s := *offsets
	i := locate(s, off)
	if i < len(s) && s[i] == off {
		return false
	}
	if len(s) == cap(s) && len(s) < 4*lineOffsets {
		// Below this size, insertAt would allocate every few IDs.
		s = withRoom(s, min(len(s), lineOffsets))
	}
	*offsets = insertAt(s, i, off)
	return true
}

// locate returns how many of the sorted offsets are less than off.
//
// A binary search waits for one cache line after another. IDs are often spread
// evenly over a block, so locate guesses the place from the value, corrects
// the guess by what it finds there, and compares a window around it. Where
// that fails, it has lost a few steps before the binary search.
func locate(offsets []uint16, off uint16) int {
	n := len(offsets)
	if n < window {
		return countBelow(offsets, off)
	}
	guess := int(off) * n >> blockBits
	guess += (int(off) - int(offsets[guess])) * n >> blockBits
	start := min(max(guess-window/2, 0), n-window)
	w := (*[window]uint16)(offsets[start:])
	i := 4 * (one(w[3] < off) + one(w[7] < off) + one(w[11] < off))
	i += one(w[i&12] < off) + one(w[i&12+1] < off) + one(w[i&12+2] < off) + one(w[i&12+3] < off)
	switch {
	case i == 0 && start > 0:
		return countBelow(offsets[:start], off)
	case i == window && start < n-window:
		return start + window + countBelow(offsets[start+window:], off)
	}
	return start + i
}
