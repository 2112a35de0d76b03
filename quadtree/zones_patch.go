package quadtree

import (
	"math"

	"github.com/sysalgo/sysalgo/internal/region"
)

// The zones' grid is a square of 360 degrees, with the globe in its southern
// half. Rows and columns are fractions of it, in 32 bits.
const (
	zoneScale    = (1 << 32) / 360.0
	stepBits     = 2  // the halvings from one depth to the next
	maxZoneDepth = 13 // its cells are 60 cm across
	rasterBits   = 3  // the halvings from a cell to its pixels
	rasterSide   = 1 << rasterBits

	// The most cells that span a zone of few edges, and one of many. The second lets
	// a zone fit one region.Raster wherever in a cell it starts.
	minAcross = 2
	maxAcross = region.RasterSide/rasterSide - 1.01

	usualPatches = 16 // so many fit on the stack, which is enough for a zone of up to 36 edges
)

// zoneRow and zoneCol round by far less than a region.Raster allows for.
func zoneRow(lat float64) uint32 { return uint32(int64((lat + 90) * zoneScale)) }
func zoneCol(lon float64) uint32 { return uint32(min(int64((lon+180)*zoneScale), math.MaxUint32)) }

// A zoneCell names a cell of the quadtree. It holds the row and the column among
// the cells of its depth, and the depth plus one, so that no cell is 0.
type zoneCell uint64

// zoneCellAt returns the cell at a depth that holds a row and column of the grid.
func zoneCellAt(row, col uint32, depth int) zoneCell {
	shift := uint(32-depth*stepBits) & 63
	return zoneCell(uint64(row)>>shift<<34 | uint64(col)>>shift<<4 | uint64(depth+1))
}

func (c zoneCell) depth() int { return int(c%16) - 1 }

// pixelAt returns the bit of that cell's raster that holds the row and column.
func pixelAt(row, col uint32, depth int) uint64 {
	shift := uint(32-depth*stepBits-rasterBits) & 31
	return 1 << (row>>shift%rasterSide*rasterSide + col>>shift%rasterSide)
}

// zoneCellSize returns the side of a cell in degrees.
func zoneCellSize(depth int) float64 { return 360 / float64(int(1)<<(depth*stepBits)) }

// A patch is the piece of a zone in one cell.
type patch struct {
	cell zoneCell
	raster
}

// A raster cuts a cell into 8 by 8 pixels, row by row. It has a bit for each
// that a zone may touch, and one for each that it surely fills.
type raster struct{ touched, filled uint64 }

// appendPatches cuts a shape into the smallest cells of which a few span it. A shape
// with more edges is worth more cells.
func appendPatches(patches []patch, shape *region.Polygon) []patch {
	b := shape.Bounds()
	if b.South > b.North {
		return patches
	}
	width := b.East - b.West
	if b.West > b.East {
		width += 360
	}
	across := min(max(math.Sqrt(float64(shape.Len()))/2, minAcross), maxAcross)
	depth := 0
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
	corner := region.Point{Lat: float64(south)*size - 90, Lon: float64(first)*size - 180}
	var whole region.Raster
	shape.Draw(&whole, corner, size/rasterSide)

	for row := range north - south + 1 {
		for col := range cols {
			if r := (raster{block(&whole.Touched, row, col), block(&whole.Filled, row, col)}); r.touched != 0 {
				patches = append(patches, patch{zoneCellAt(uint32(south+row)<<shift, uint32(first+col)<<shift, depth), r})
			}
		}
	}
	return patches
}

// block cuts one patch's pixels out of a whole zone's.
func block(rows *[region.RasterSide]uint64, row, col int) uint64 {
	r, shift := (*[rasterSide]uint64)(rows[row*rasterSide:]), col*rasterSide&63
	return r[0]>>shift&0xff | r[1]>>shift&0xff<<8 | r[2]>>shift&0xff<<16 | r[3]>>shift&0xff<<24 |
		r[4]>>shift&0xff<<32 | r[5]>>shift&0xff<<40 | r[6]>>shift&0xff<<48 | r[7]>>shift<<56
}
