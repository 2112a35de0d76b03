package geohash

import (
	"math"

	"github.com/sysalgo/sysalgo/internal/region"
)

// A region's boxes include their edges, but a cell leaves its north and east
// edges to its neighbours. So here a cell ends at the last float before them.

// lastBefore returns the greatest coordinate that belongs below a grid line.
// The last line, at 90 or 180, has no cell above it.
func lastBefore(line, last float64) float64 {
	switch bits := math.Float64bits(line); {
	case line == last:
		return line
	case line > 0:
		return math.Float64frombits(bits - 1)
	case line < 0:
		return math.Float64frombits(bits + 1)
	}
	return -math.SmallestNonzeroFloat64
}

// columnsOf returns the grid's columns from one valid longitude eastwards to another.
func columnsOf(west, east float64) region.Box {
	first, last := colOf(west), colOf(east)
	if west > east && last+1 >= first { // it goes right round
		first, last = 0, gridSize-1
	}
	return region.Box{South: -90, West: lonAt(first), North: 90, East: lastBefore(lonAt(last+1), 180)}
}

// squares returns the grid squares that hold the points of b, which is valid.
func (b Box) squares() region.Box {
	squares := columnsOf(b.meridians())
	squares.South, squares.North = latAt(rowOf(b.South)), lastBefore(latAt(rowOf(b.North)+1), 90)
	return squares
}

// childBits holds a bit for the last digit of a child, by whether its parent's
// length is odd, then by its row and its column within the parent.
var childBits = func() (bits [2][8][8]uint32) {
	for chars := range bits {
		rows, cols := span(chars + 1)
		for digit := range fanOut {
			child := newHash(0, chars).child(digit)
			bits[chars][child.row()/rows][child.col()/cols] = 1 << digit
		}
	}
	return bits
}()

// childrenIn returns a bit for each child of h that r may touch, and for each that
// it fills. A cover relies on touched alone; filled saves it from splitting in vain.
func childrenIn(r region.Region, h Hash) (touched, filled uint32) {
	box := h.Box()
	height, width := cellSize(h.Len() + 1)
	rows, cols := 4<<(h.Len()%2), 8>>(h.Len()%2)
	var wests, easts [8]float64
	for col := range cols {
		wests[col] = box.West + float64(col)*width
		easts[col] = lastBefore(wests[col]+width, 180)
	}
	for row := range rows {
		south := box.South + float64(row)*height
		north := lastBefore(south+height, 90)
		whole := r.Relate(region.Box{South: south, West: wests[0], North: north, East: easts[cols-1]})
		if whole == region.Outside {
			continue
		}
		for col, bit := range childBits[h.Len()%2][row][:cols] {
			relation := whole
			if whole == region.Partly {
				relation = r.Relate(region.Box{South: south, West: wests[col], North: north, East: easts[col]})
			}
			if relation != region.Outside {
				touched |= bit
			}
			if relation == region.Inside {
				filled |= bit
			}
		}
	}
	return touched, filled
}
