package geohash

import (
	"fmt"
	"iter"
	"math/bits"

	"github.com/sysalgo/sysalgo/internal/region"
)

// maxListed is the most cells that Cells yields: the whole world at six characters.
const maxListed = 1 << 30

// Children yields the 32 cells that have one more character than h, in increasing
// order. A hash of [MaxChars] characters has none.
func (h Hash) Children() iter.Seq[Hash] {
	return func(yield func(Hash) bool) {
		for digit := range fanOut {
			if h.Len() == MaxChars || !yield(h.child(digit)) {
				return
			}
		}
	}
}

// Cells yields every cell of chars characters that holds a point of b, in
// increasing order: the tiles of a heat map, or the keys of a store that has no
// range query. As in [Encode], a north or east edge that lies on a border takes in
// the cells beyond it.
//
// It takes amortised constant time for each cell, and keeps no list. It returns an
// error if there are more than 2^30.
func Cells(b Box, chars int) (iter.Seq[Hash], error) {
	if err := checkChars(chars); err != nil {
		return nil, err
	}
	if err := b.check(); err != nil {
		return nil, err
	}
	squares := b.squares()
	if n := countCells(squares, chars); n > maxListed {
		return nil, fmt.Errorf("geohash: the box meets %d cells of length %d, more than %d", n, chars, maxListed)
	}
	return func(yield func(Hash) bool) { cellsUnder(Hash{}, squares, chars, yield) }, nil
}

// countCells returns how many cells of a length meet a box of grid squares.
func countCells(b region.Box, chars int) int64 {
	height, width := span(chars)
	rows := rowOf(b.North)/height - rowOf(b.South)/height + 1
	cols := colOf(b.East)/width - colOf(b.West)/width + 1
	if b.West > b.East {
		cols = min(cols, 0) + gridSize/width
	}
	return int64(rows) * int64(cols)
}

// cellsUnder yields the cells of a length in h that r touches. It reports false
// once yield has.
func cellsUnder(h Hash, r region.Region, chars int, yield func(Hash) bool) bool {
	if h.Len() == chars {
		return yield(h)
	}
	touched, _ := childrenIn(r, h)
	for ; touched != 0; touched &= touched - 1 {
		if !cellsUnder(h.child(bits.TrailingZeros32(touched)), r, chars, yield) {
			return false
		}
	}
	return true
}
