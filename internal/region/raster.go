package region

// RasterSide is the number of rows in a Raster, and of dots in a row.
const RasterSide = 64

// A Raster is a region's answers for many small square cells at once. Rows run
// from south to north, and a row's westernmost dot is its lowest bit. The answers
// hold for 1e-11 degrees around each dot as well, so a point may be placed by a
// sum that rounds.
type Raster struct {
	Touched [RasterSide]uint64 // not Outside
	Filled  [RasterSide]uint64 // Inside
}

// Draw adds p to a raster, given its south-west corner on the globe and the size
// of a dot. Dots past longitude 180 wrap, for one turn. It takes a step for each
// edge and for each row that an edge crosses.
func (p *Polygon) Draw(r *Raster, corner Point, dot float64) {
	for turn := p.firstTurn - 1; turn <= p.lastTurn; turn++ {
		f := newFrame(Point{corner.Lat, corner.Lon + degrees(turn)}, dot, dot, RasterSide)
		if f.corner.Lon+RasterSide*dot+margin < p.extent.West {
			continue
		}
		ring := 0
		for _, end := range p.partEnds {
			var part [RasterSide]stroke
			for ; ring < end; ring++ {
				f.trace(&part, p.ring(ring))
			}
			for row := range part {
				s := &part[row]
				r.Touched[row] |= s.odd | s.near
				r.Filled[row] |= s.odd &^ s.near
			}
		}
	}
}

// trace adds a closed ring to the strokes of each row.
func (f *frame) trace(rows *[RasterSide]stroke, ring []Point) {
	for i, b := range ring[1:] {
		low, high := southFirst(ring[i], b)
		for row, last := f.rowsNear(low, high); row <= last; row++ {
			near, odd := f.cross(low, high, row)
			rows[row] = stroke{rows[row].near | near, rows[row].odd ^ odd}
		}
	}
}
