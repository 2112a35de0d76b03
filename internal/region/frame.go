package region

// A frame is a square array of cells on the rings' plane, at most 64 to a side.
// The cells of one row are bits, with the westernmost lowest.
type frame struct {
	corner         Point   // in the south-west
	height, width  float64 // of a cell
	perLat, perLon float64 // cells in a degree
	side           int
}

func newFrame(corner Point, height, width float64, side int) frame {
	return frame{corner, height, width, 1 / height, 1 / width, side}
}

// rowLat returns the latitude of the centres in a row. The conversion forbids
// fusing, so that every caller gets the same number.
func (f *frame) rowLat(row int) float64 { return f.corner.Lat + float64((float64(row)+0.5)*f.height) }

// center and child are for a tile's frame, and its cells as a tile numbers them.
func (f *frame) center(cell int) Point {
	return Point{f.rowLat(cell / tileSide), f.corner.Lon + (float64(cell%tileSide)+0.5)*f.width}
}

func (f *frame) child(cell int) frame {
	corner := Point{f.corner.Lat + float64(cell/tileSide)*f.height, f.corner.Lon + float64(cell%tileSide)*f.width}
	return newFrame(corner, f.height/tileSide, f.width/tileSide, tileSide)
}

// line rounds down a position that is counted in cells. It is -1 or side if that
// is off the frame.
func (f *frame) line(cells float64) int {
	switch {
	case cells < 0:
		return -1
	case cells < float64(f.side):
		return int(cells)
	}
	return f.side
}

func southFirst(a, b Point) (low, high Point) {
	if a.Lat > b.Lat {
		return b, a
	}
	return a, b
}

// rowsNear returns the rows that an edge comes within margin of. There may be none.
func (f *frame) rowsNear(low, high Point) (first, last int) {
	return max(f.line((low.Lat-margin-f.corner.Lat)*f.perLat), 0), min(f.line((high.Lat+margin-f.corner.Lat)*f.perLat), f.side-1)
}

// cross returns the cells of a row that an edge comes within margin of, and the
// other cells from whose centres the ray east crosses it.
func (f *frame) cross(low, high Point, row int) (near, odd uint64) {
	lonAt := func(lat float64) float64 { return low.Lon + (lat-low.Lat)/(high.Lat-low.Lat)*(high.Lon-low.Lon) }
	from, to := low.Lon, high.Lon
	if south := f.corner.Lat + float64(row)*f.height - margin; low.Lat < south && south <= high.Lat {
		from = lonAt(south)
	}
	if north := f.corner.Lat + float64(row+1)*f.height + margin; low.Lat <= north && north < high.Lat {
		to = lonAt(north)
	}
	if low.Lon > high.Lon {
		from, to = to, from
	}
	west := lowBits(uint(max(f.line((from-margin-f.corner.Lon)*f.perLon), 0)))
	near = lowBits(uint(min(f.line((to+margin-f.corner.Lon)*f.perLon)+1, f.side))) &^ west
	if lat := f.rowLat(row); low.Lat <= lat && lat < high.Lat {
		odd = west
	}
	return near, odd
}

func lowBits(n uint) uint64 { return 1<<n - 1 }
