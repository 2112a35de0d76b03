package bitmap

import "math/bits"

// A fence divides a range of IDs among the kids of an inner node. Kid i covers
// those from starts[i], which starts a block, to just below starts[i+1].
type fence struct {
	starts []uint64 // two or more

	// The IDs from origin on are cut into equal cells. Where they are spread
	// evenly, an ID's cell leads to its kid with no search.
	origin uint64
	shift  uint
	kidAt  [256]uint8 // at the start of each cell, but never the last kid
}

// survey sets the cells, after a change of starts.
func (f *fence) survey() {
	n := len(f.starts)
	if n <= 2 { // one comparison settles it
		clear(f.kidAt[:])
		return
	}
	// The outer kids are taken to be twice as wide as the average of the others.
	// These sums are in blocks, so that they cannot overflow.
	second, last := f.starts[1]>>blockBits, f.starts[n-1]>>blockBits
	margin := 2 * (last - second) / uint64(n-2)
	origin := second - min(second, margin)
	shift := bits.Len64((min(last+margin, allBlocks-1) - origin) / uint64(len(f.kidAt)))
	f.origin, f.shift = origin<<blockBits, uint(shift+blockBits)
	i := 0
	for cell := range f.kidAt {
		for i < n-2 && f.starts[i+1]>>blockBits <= origin+uint64(cell)<<shift {
			i++
		}
		f.kidAt[cell] = uint8(i)
	}
}

// guess returns the index of a kid that is likely to cover id.
func (f *fence) guess(id uint64) int {
	i := int(f.kidAt[uint8((id-f.origin)>>(f.shift&63))])
	return i + one(id >= f.starts[i+1])
}

// kid returns the index of the kid that covers id.
func (f *fence) kid(id uint64) int {
	i, last := f.guess(id), len(f.starts)-1
	if one(id < f.starts[i])|one(i < last)&one(id >= f.starts[min(i+1, last)]) != 0 {
		return floor(f.starts, id)
	}
	return i
}
