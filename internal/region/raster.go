package region

import "slices"

// RasterSide is the number of rows in a Raster, and of pixels in a row.
const RasterSide = 64

// A Raster is a region's answers for many small square cells at once. Rows run
// from south to north, and a row's westernmost pixel is its lowest bit. The answers
// hold for 1e-11 degrees around each pixel as well, so a point may be placed by a
// sum that rounds.
type Raster struct {
	Touched [RasterSide]uint64 // not Outside
	Filled  [RasterSide]uint64 // Inside
}

// Draw adds p to a raster, given its south-west corner on the globe and the size
// of a pixel, which is 5e-7 or more. Pixels past longitude 180 wrap, for one turn. It takes
// a step for each edge and for each row that an edge crosses.
func (p *Polygon) Draw(r *Raster, corner Point, pixel float64) {
	if p.layered != nil {
		filled := r.Filled // what one layer fills may be a hole in another
		for _, layer := range slices.Concat(p.layered...) {
			layer.Draw(r, corner, pixel)
		}
		r.Filled = filled
		return
	}
	for turn := p.firstTurn - 1; turn <= p.lastTurn; turn++ {
		g := newGrid(Point{corner.Lat, corner.Lon + degrees(turn)}, pixel, pixel, margin, RasterSide)
		if g.corner.Lon+RasterSide*pixel+margin < p.extent.West {
			continue
		}
		ring, rows := 0, max(0, min((g.offset(Point{Lat: p.extent.North}).y+g.slack.y)>>unitBits+1, RasterSide))
		for _, end := range p.partEnds {
			var part [RasterSide]coverage
			for ; ring < end; ring++ {
				g.rasterizeRing(&part, p.ring(ring))
			}
			for row, s := range part[:rows] {
				r.Touched[row] |= s.odd | s.near
				r.Filled[row] |= s.odd &^ s.near
			}
		}
	}
}

// rasterizeRing adds a closed ring to the coverages of each row.
func (g *grid) rasterizeRing(rows *[RasterSide]coverage, ring []Point) {
	a := g.offset(ring[0])
	for _, p := range ring[1:] {
		b := g.offset(p)
		for row, s := range g.trace(a, b) {
			rows[row] = coverage{rows[row].near | s.near, rows[row].odd ^ s.odd}
		}
		a = b
	}
}
