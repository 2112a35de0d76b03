package geohash

// The cells of MaxChars characters form a square grid, with rows counted from
// the South Pole and columns eastwards from longitude -180. A hash interleaves
// the bits of a column and a row.
//
// A grid line is a multiple of 45 × 2^-28 degrees and needs under 40 bits. So
// every product and sum that computes one is exact, whether or not the machine
// fuses them.
const (
	gridBits = MaxChars * charBits / 2
	gridSize = 1 << gridBits
	latStep  = 180.0 / gridSize
	lonStep  = 360.0 / gridSize

	// The bits of a Hash's word that hold the column and the row.
	colBits = 0xaaaaaaaaaaaaaaa0
	rowBits = 0x5555555555555550
)

// latAt returns the south edge of a row.
func latAt(row int) float64 { return float64(row)*latStep - 90 }

// lonAt returns the west edge of a column.
func lonAt(col int) float64 { return float64(col)*lonStep - 180 }

// rowOf returns the row that holds a valid latitude.
func rowOf(lat float64) int { return colOf(2 * lat) }

// colOf returns the column that holds a valid longitude, as bisection would.
func colOf(lon float64) int {
	// The bias outweighs all rounding, so the estimate is right or, rarely, one
	// too high. One comparison with the exact edge settles it.
	const bias = 1.0 / 1024
	col := int(lon*(1/lonStep) + (gridSize/2 + bias))
	if lon < lonAt(col) {
		col--
	}
	return min(col, gridSize-1)
}

// span returns how many rows and columns a cell of the given length covers.
// The odd bit of an odd length goes to longitude.
func span(chars int) (rows, cols int) {
	n := uint(chars) * charBits
	return gridSize >> (n / 2), gridSize >> (n - n/2)
}

// cellSize returns the height and width in degrees of a cell of the given length.
func cellSize(chars int) (height, width float64) {
	rows, cols := span(chars)
	return float64(rows) * latStep, float64(cols) * lonStep
}

// firstCenters holds the centre of the cell in the grid's first square, by length.
var firstCenters = func() (centers [lenMask + 1]LatLon) {
	for chars := range MaxChars + 1 {
		height, width := cellSize(chars)
		centers[chars] = LatLon{Lat: height/2 - 90, Lon: width/2 - 180}
	}
	return centers
}()

// cellAt returns the cell of the given length that holds a grid square.
func cellAt(row, col, chars int) Hash {
	return newHash((spread(col)<<1|spread(row))<<lenBits, chars)
}

// row and col give the grid square in the south-west corner of h.
func (h Hash) row() int { return compact(h.word >> lenBits) }
func (h Hash) col() int { return compact(h.word >> (lenBits + 1)) }

// spread moves bit i of n to bit 2i.
func spread(n int) uint64 {
	x := uint64(n)
	x = (x | x<<16) & 0x0000ffff0000ffff
	x = (x | x<<8) & 0x00ff00ff00ff00ff
	x = (x | x<<4) & 0x0f0f0f0f0f0f0f0f
	x = (x | x<<2) & 0x3333333333333333
	return (x | x<<1) & 0x5555555555555555
}

// compact moves bit 2i of x to bit i, and drops the odd bits. Each product moves
// every other run of bits up against the next, in one step and with no carry.
func compact(x uint64) int {
	x &= 0x5555555555555555
	x = x * (1<<1 + 1) & 0x6666666666666666
	x = x * (1<<2 + 1) & 0x7878787878787878
	x = x * (1<<4 + 1) & 0x7f807f807f807f80
	x = x * (1<<8 + 1) & 0x7fff80007fff8000
	return int(uint32(x * (1<<16 + 1) >> 31))
}
