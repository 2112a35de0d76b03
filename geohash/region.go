package geohash

import (
	"math"

	"github.com/sysalgo/sysalgo/internal/sphere"
)

// A region is a shape to cover, seen one band of grid rows at a time.
type region interface {
	// band returns the columns in which the region may have a point in rows
	// first to last, and the columns that it fills in all those rows. A cover
	// relies on touched alone; filled saves it from splitting in vain.
	band(first, last int) (touched, filled columns)
}

// columns is a run of n grid columns eastwards from start. It may wrap round.
type columns struct{ start, n int }

var allColumns = columns{0, gridSize}

// between returns the columns from one valid longitude eastwards to another.
func between(west, east float64) columns {
	start := colOf(west)
	n := colOf(east) - start + 1
	if west > east {
		n = min(n, 0) + gridSize
	}
	return columns{start, n}
}

// offset returns how far east of the start a column lies.
func (c columns) offset(col int) int { return (col - c.start) & (gridSize - 1) }

func (c columns) overlaps(o columns) bool {
	return c.n > 0 && (c.offset(o.start) < c.n || o.offset(c.start) < o.n)
}

func (c columns) contains(o columns) bool {
	return c.n == gridSize || c.offset(o.start) <= c.n-o.n
}

// A rectangle is the grid squares that hold a Box's points.
type rectangle struct {
	firstRow, lastRow int
	cols              columns
}

func newRectangle(b Box) rectangle {
	return rectangle{rowOf(b.South), rowOf(b.North), between(b.meridians())}
}

func (r rectangle) band(first, last int) (touched, filled columns) {
	switch {
	case last < r.firstRow || first > r.lastRow:
		return columns{}, columns{}
	case first < r.firstRow || last > r.lastRow:
		return r.cols, columns{}
	}
	return r.cols, r.cols
}

// A disc is the points within an angle of a centre. All its angles are in degrees.
type disc struct {
	center  LatLon
	radius  float64
	cosLat  float64 // of the centre
	turning float64 // the latitude at which the width stops growing or shrinking
}

func newDisc(center LatLon, meters float64) disc {
	radius := min((meters+slack)/(sphere.Radius*sphere.Degree), 180)
	// sin(turning) = sin(lat) / cos(radius), in a form that stays precise near
	// a pole. A disc over one pole has no such latitude, and gets that pole.
	sin := sinDeg(center.Lat)
	if radius > 90 {
		sin = -sin
	}
	cos := math.Sqrt(max(cosDeg(center.Lat+radius)*cosDeg(center.Lat-radius), 0))
	return disc{center, radius, cosDeg(center.Lat), math.Atan2(sin, cos) / sphere.Degree}
}

func (d disc) band(first, last int) (touched, filled columns) {
	south, north := latAt(first), latAt(last+1)
	low, high := max(south, d.center.Lat-d.radius), min(north, d.center.Lat+d.radius)
	if low > high {
		return columns{}, columns{}
	}
	a, b := d.halfWidth(low), d.halfWidth(high)
	widest, narrowest := max(a, b), min(a, b)
	if low < d.turning && d.turning < high {
		w := d.halfWidth(d.turning)
		widest, narrowest = max(widest, w), min(narrowest, w)
	}
	if low > south || high < north {
		return d.columns(widest), columns{}
	}
	return d.columns(widest), d.columns(narrowest)
}

// halfWidth returns how far east of the centre the disc reaches at a latitude.
// It solves the haversine formula for the difference in longitude.
func (d disc) halfWidth(lat float64) float64 {
	rise := lat - d.center.Lat
	hav := sinDeg((d.radius+rise)/2) * sinDeg((d.radius-rise)/2) / (d.cosLat * cosDeg(lat))
	hav *= 1 + 1e-12 // near the antipode, slack alone is lost in rounding
	if hav >= 1 || d.radius == 180 {
		return 180
	}
	return 2 * math.Asin(math.Sqrt(max(hav, 0))) / sphere.Degree
}

func (d disc) columns(halfWidth float64) columns {
	if halfWidth > 180-lonStep {
		return allColumns
	}
	return between(wrap(d.center.Lon-halfWidth), wrap(d.center.Lon+halfWidth))
}

func sinDeg(degrees float64) float64 { return math.Sin(degrees * sphere.Degree) }
func cosDeg(degrees float64) float64 { return math.Cos(degrees * sphere.Degree) }
