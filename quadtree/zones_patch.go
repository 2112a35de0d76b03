package quadtree

import (
	"math"

	"github.com/sysalgo/sysalgo/internal/region"
)

// The zones' grid is a square of 360 degrees, with the globe in its southern
// half. Rows and columns are fractions of it, in 32 bits.
const (
	stepBits     = 2  // the halvings from a node to its children
	rasterBits   = 3  // the halvings from a patch to its dots
	maxZoneDepth = 13 // its cells are 60 cm across
	zoneScale    = (1 << 32) / 360.0
)

// zoneRow and zoneCol round by much less than region.Margin.
func zoneRow(lat float64) uint32 { return uint32(int64((lat + 90) * zoneScale)) }
func zoneCol(lon float64) uint32 { return uint32(min(int64((lon+180)*zoneScale), math.MaxUint32)) }

// topCell numbers the cells that so many halvings make, row by row, and returns
// the one that holds a row and column.
func topCell(row, col uint32, halvings uint) uint32 {
	return row>>(32-halvings)<<halvings | col>>(32-halvings)
}

// A zoneCell is the cell of a node: its south-west corner, and its steps from the root.
type zoneCell struct {
	row, col uint32
	depth    uint8
}

// childAt returns which child leads to c from its ancestor at a depth.
func (c zoneCell) childAt(depth uint8) uint32 {
	return topCell(c.row<<(depth*stepBits), c.col<<(depth*stepBits), stepBits)
}

// zoneCellSize returns the side of a cell in degrees.
func zoneCellSize(depth uint8) float64 { return 360 / float64(uint32(1)<<(depth*stepBits)) }

// A patch is the piece of a zone in one cell.
type patch struct {
	cell zoneCell
	raster
}

// A raster cuts a cell into 8 by 8 dots, numbered by topCell. It has a bit for each
// that a zone may touch, and one for each that it surely fills.
type raster struct{ touched, filled uint64 }

// patchesOf cuts a shape into the smallest cells of which a few span it. A shape
// with more edges is worth more cells.
func patchesOf(shape *region.Polygon) []patch {
	b := shape.Bounds()
	if b.South > b.North {
		return nil
	}
	width := b.East - b.West
	if b.West > b.East {
		width += 360
	}
	across := min(max(math.Sqrt(float64(shape.Len()))/2, 3), 16)
	var depth uint8
	for depth < maxZoneDepth && zoneCellSize(depth+1)*across >= max(width, b.North-b.South) {
		depth++
	}

	shift, size := 32-depth*stepBits, zoneCellSize(depth)
	line := func(fraction uint32) int { return int(fraction >> shift) }
	all, first := 1<<(depth*stepBits), line(zoneCol(b.West))
	cols := line(zoneCol(b.East)) - first + 1
	if b.West > b.East {
		cols = min(cols+all, all)
	}
	south, north := line(zoneRow(b.South)), line(zoneRow(b.North))
	patches := make([]patch, 0, (north-south+1)*cols)
	for row := south; row <= north; row++ {
		for i := range cols {
			col := (first + i) % all
			corner := region.Point{Lat: float64(row)*size - 90, Lon: float64(col)*size - 180}
			var r raster
			if r.paint(shape, corner, size/(1<<rasterBits), 0, 0, 1<<rasterBits); r.touched != 0 {
				patches = append(patches, patch{zoneCell{uint32(row) << shift, uint32(col) << shift, depth}, r})
			}
		}
	}
	return patches
}

// paint fills in the square of n by n dots that starts at a row and column.
func (r *raster) paint(shape region.Region, corner region.Point, dot float64, row, col, n int) {
	south, west, size := corner.Lat+float64(row)*dot, corner.Lon+float64(col)*dot, float64(n)*dot
	relation := shape.Relate(region.Box{South: south, West: west, North: south + size, East: west + size}.Grown(region.Margin))
	if relation == region.Outside {
		return
	}
	if relation == region.Partly && n > 1 {
		for q := range 4 {
			r.paint(shape, corner, dot, row+q/2*n/2, col+q%2*n/2, n/2)
		}
		return
	}
	for i := range n {
		dots := (uint64(1)<<n - 1) << ((row+i)<<rasterBits + col)
		if r.touched |= dots; relation == region.Inside {
			r.filled |= dots
		}
	}
}
