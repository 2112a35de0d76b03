package btree

import (
	"math/bits"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// An index divides a range of IDs among the children of an inner node. Child i
// covers those from starts[i], which starts a block, to just below starts[i+1].
type index struct {
	starts []uint64 // two or more

	// The IDs from origin on are cut into equal cells. Where they are spread
	// evenly, an ID's cell leads to its child with no search.
	origin  uint64
	shift   uint
	childAt [256]uint8 // at the start of each cell, but never the last child
}

// reindex sets the cells, after a change of starts.
func (x *index) reindex() {
	n := len(x.starts)
	if n <= 2 { // one comparison settles it
		clear(x.childAt[:])
		return
	}
	// The outer children are taken to be twice as wide as the average of the others.
	// These sums are in blocks, so that they cannot overflow.
	second, last := x.starts[1]>>page.BlockBits, x.starts[n-1]>>page.BlockBits
	margin := 2 * (last - second) / uint64(n-2)
	origin := second - min(second, margin)
	shift := bits.Len64((min(last+margin, page.AllBlocks-1) - origin) / uint64(len(x.childAt)))
	x.origin, x.shift = origin<<page.BlockBits, uint(shift+page.BlockBits)
	i := 0
	for cell := range x.childAt {
		for i < n-2 && x.starts[i+1]>>page.BlockBits <= origin+uint64(cell)<<shift {
			i++
		}
		x.childAt[cell] = uint8(i)
	}
}

// guess returns the index of a child that is likely to cover id.
func (x *index) guess(id uint64) int {
	i := int(x.childAt[uint8((id-x.origin)>>(x.shift&63))])
	return i + sorted.One(id >= x.starts[i+1])
}

// child returns the index of the child that covers id.
func (x *index) child(id uint64) int {
	i, last := x.guess(id), len(x.starts)-1
	if sorted.One(id < x.starts[i])|sorted.One(i < last)&sorted.One(id >= x.starts[min(i+1, last)]) != 0 {
		return sorted.Floor(x.starts, id)
	}
	return i
}
