package geohash

import "fmt"

// A Direction is one of the eight points of the compass.
type Direction int

// The directions, clockwise.
const (
	North Direction = iota
	NorthEast
	East
	SouthEast
	South
	SouthWest
	West
	NorthWest
)

// compass holds each direction's name, and its step north and east.
var compass = [...]struct {
	name       string
	rows, cols int
}{
	{"N", 1, 0}, {"NE", 1, 1}, {"E", 0, 1}, {"SE", -1, 1},
	{"S", -1, 0}, {"SW", -1, -1}, {"W", 0, -1}, {"NW", 1, -1},
}

func (d Direction) valid() bool { return d >= North && d <= NorthWest }

// String returns the compass letters, such as "NE".
func (d Direction) String() string {
	if !d.valid() {
		return fmt.Sprintf("Direction(%d)", int(d))
	}
	return compass[d].name
}

// An axis is the row or the column of a hash, left in its place in the word.
// It is stepped there, which saves taking the bits apart and weaving them again.
type axis struct{ bits, mask uint64 }

func (h Hash) axes() (row, col axis) {
	used := prefixMask(h.Len())
	return axis{h.word & rowBits, used & rowBits}, axis{h.word & colBits, used & colBits}
}

// next adds one, wrapping round. To subtract the mask is to fill the gaps with
// ones and add one, so the carry runs across them.
func (a axis) next() uint64 { return (a.bits - a.mask) & a.mask }

// previous subtracts one, wrapping round. The borrow runs across the gaps.
func (a axis) previous() uint64 { return (a.bits - 1) & a.mask }

func (a axis) step(by int) (bits uint64, wrapped bool) {
	switch by {
	case 1:
		return a.next(), a.bits == a.mask
	case -1:
		return a.previous(), a.bits == 0
	}
	return a.bits, false
}

// Neighbor returns the adjacent cell of the same length. East and west wrap at
// the antimeridian. It reports false past a pole, for the whole world, and for
// an unknown direction.
func (h Hash) Neighbor(d Direction) (Hash, bool) {
	if !d.valid() || h.Len() == 0 {
		return Hash{}, false
	}
	row, col := h.axes()
	r, pastPole := row.step(compass[d].rows)
	if pastPole {
		return Hash{}, false
	}
	c, _ := col.step(compass[d].cols)
	return Hash{r | c | h.word&lenMask}, true
}

// AppendNeighbors appends the neighbours that exist, in the order N, NE, E, SE,
// S, SW, W, NW. There are eight, or five for a cell that touches a pole, or none
// for the whole world.
func (h Hash) AppendNeighbors(dst []Hash) []Hash {
	row, col := h.axes()
	if row.bits == 0 || row.bits == row.mask {
		return h.appendPolarNeighbors(dst)
	}
	chars := h.word & lenMask
	north, here, south := row.next()|chars, row.bits|chars, row.previous()|chars
	east, west := col.next(), col.previous()
	return append(dst,
		Hash{north | col.bits}, Hash{north | east}, Hash{here | east}, Hash{south | east},
		Hash{south | col.bits}, Hash{south | west}, Hash{here | west}, Hash{north | west})
}

func (h Hash) appendPolarNeighbors(dst []Hash) []Hash {
	for d := North; d <= NorthWest; d++ {
		if n, ok := h.Neighbor(d); ok {
			dst = append(dst, n)
		}
	}
	return dst
}
