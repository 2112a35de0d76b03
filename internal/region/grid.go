package region

// A grid is a square array of cells on the rings' plane, at most 64 to a side.
// The cells of one row are bits, with the westernmost lowest.
type grid struct {
	corner         Point   // in the south-west
	height, width  float64 // of a cell
	perLat, perLon float64 // cells in a degree
	margin         float64 // by which each cell counts as larger
	side           int
}

func newGrid(corner Point, height, width, margin float64, side int) grid {
	return grid{corner, height, width, 1 / height, 1 / width, margin, side}
}

// rowLat returns the latitude of the centres in a row. The conversion forbids
// fusing, so that every caller gets the same number.
func (g *grid) rowLat(row int) float64 { return g.corner.Lat + float64((float64(row)+0.5)*g.height) }

// center and child are for a tile's grid, and its cells as a tile numbers them.
func (g *grid) center(cell int) Point {
	return Point{g.rowLat(cell / tileSide), g.corner.Lon + (float64(cell%tileSide)+0.5)*g.width}
}

func (g *grid) child(cell int) grid {
	corner := Point{g.corner.Lat + float64(cell/tileSide)*g.height, g.corner.Lon + float64(cell%tileSide)*g.width}
	return newGrid(corner, g.height/tileSide, g.width/tileSide, g.margin, tileSide)
}

// line rounds down a position that is counted in cells. It is -1 or side if that
// is off the grid.
func (g *grid) line(cells float64) int {
	switch {
	case cells < 0:
		return -1
	case cells < float64(g.side):
		return int(cells)
	}
	return g.side
}

func southFirst(a, b Point) (low, high Point) {
	if a.Lat > b.Lat {
		return b, a
	}
	return a, b
}

// rowsNear returns the rows that an edge comes within margin of. There may be none.
func (g *grid) rowsNear(low, high Point) (first, last int) {
	return max(g.line((low.Lat-g.margin-g.corner.Lat)*g.perLat), 0), min(g.line((high.Lat+g.margin-g.corner.Lat)*g.perLat), g.side-1)
}

// cross returns the cells of a row that an edge comes within margin of, and the
// other cells from whose centres the ray east crosses it.
func (g *grid) cross(low, high Point, row int) (near, odd uint64) {
	lonAt := func(lat float64) float64 { return low.Lon + (lat-low.Lat)/(high.Lat-low.Lat)*(high.Lon-low.Lon) }
	from, to := low.Lon, high.Lon
	if south := g.corner.Lat + float64(row)*g.height - g.margin; low.Lat < south && south <= high.Lat {
		from = lonAt(south)
	}
	if north := g.corner.Lat + float64(row+1)*g.height + g.margin; low.Lat <= north && north < high.Lat {
		to = lonAt(north)
	}
	if low.Lon > high.Lon {
		from, to = to, from
	}
	west := lowBits(uint(max(g.line((from-g.margin-g.corner.Lon)*g.perLon), 0)))
	near = lowBits(uint(min(g.line((to+g.margin-g.corner.Lon)*g.perLon)+1, g.side))) &^ west
	if lat := g.rowLat(row); low.Lat <= lat && lat < high.Lat {
		odd = west
	}
	return near, odd
}

func lowBits(n uint) uint64 { return 1<<n - 1 }
