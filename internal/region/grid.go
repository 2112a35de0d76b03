package region

import (
	"iter"
	"math"
)

// A grid is a square array of cells on the rings' plane, at most 64 to a side.
// The cells of one row are bits, with the westernmost lowest.
type grid struct {
	corner         Point   // in the south-west
	height, width  float64 // of a cell
	perLat, perLon float64 // units in a degree
	margin         float64 // by which each cell counts as larger
	slack          offset  // the margin, and what rounding to units can lose
	side           int64
}

// An offset is measured from a grid's corner, in units of which 2^20 span a cell.
// Integers are cheaper than floats to compare and to round down.
// No vertex may be more than 2^32 cells from the corner.
type offset struct{ x, y int64 }

const (
	unitBits = 20
	oneCell  = 1 << unitBits
)

func newGrid(corner Point, height, width, margin float64, side int64) grid {
	perLat, perLon := oneCell/height, oneCell/width
	slack := offset{int64(margin*perLon) + 2, int64(margin*perLat) + 2}
	return grid{corner, height, width, perLat, perLon, margin, slack, side}
}

func (g *grid) offset(p Point) offset {
	return offset{int64((p.Lon - g.corner.Lon) * g.perLon), int64((p.Lat - g.corner.Lat) * g.perLat)}
}

// child is for a tile's grid, and its cells as a tile numbers them.
func (g *grid) child(cell int) grid {
	corner := Point{g.corner.Lat + float64(cell/tileSide)*g.height, g.corner.Lon + float64(cell%tileSide)*g.width}
	return newGrid(corner, g.height/tileSide, g.width/tileSide, g.margin, tileSide)
}

// trace yields each row that an edge comes within margin of. With it come the cells
// that the edge is near, and the other cells from whose corners the ray east crosses it.
func (g *grid) trace(a, b offset) iter.Seq2[int64, coverage] {
	return func(yield func(int64, coverage) bool) {
		south, north := min(a.y, b.y), max(a.y, b.y)
		west, east := min(a.x, b.x)-g.slack.x, max(a.x, b.x)+g.slack.x
		first, last := (south-g.slack.y)>>unitBits, (north+g.slack.y)>>unitBits

		// Within a row, the edge lies from left to right. Most edges stay in one row.
		left, right, step := west, east, int64(0)
		if first < last && north-south > oneCell/256+g.slack.y { // a flatter one's step could overflow
			left, right, step = g.slope(a, b, max(first, 0))
		}
		for row, last := max(first, 0), min(last, g.side-1); row <= last; row++ {
			before := g.cellsBefore(max(left, west))
			s := coverage{near: g.cellsBefore(min(right, east)+oneCell) &^ before}
			if (south < row*oneCell) != (north < row*oneCell) {
				s.odd = before
			}
			if !yield(row, s) {
				return
			}
			left, right = left+step, right+step
		}
	}
}

// slope returns where the line through a and b lies within a row, and how far that moves
// from one row to the next. It allows for the slack, and for each step's rounding.
func (g *grid) slope(a, b offset, row int64) (left, right, step int64) {
	slope := float64(b.x-a.x) / float64(b.y-a.y)
	x := a.x + int64(slope*float64(row*oneCell+oneCell/2-a.y))
	reach := int64(math.Abs(slope)*float64(oneCell/2+g.slack.y)) + g.slack.x + g.side
	return x - reach, x + reach, int64(slope * oneCell)
}

// cellsBefore returns the cells of a row that are west of the one that holds x.
func (g *grid) cellsBefore(x int64) uint64 { return lowBits(uint(max(0, min(x>>unitBits, g.side)))) }

func lowBits(n uint) uint64 { return 1<<n - 1 }
