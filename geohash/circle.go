package geohash

import (
	"math"

	"github.com/sysalgo/sysalgo/internal/region"
	"github.com/sysalgo/sysalgo/internal/sphere"
)

// A circle is the points within an angle of a centre. All its angles are in degrees.
type circle struct {
	center     LatLon
	radius     float64
	cosLat     float64 // of the centre
	extremeLat float64 // the latitude at which the width stops growing or shrinking

	// Cells are asked about a row at a time, from south to north. So the cells of a
	// row share their trigonometry, and a row shares half of it with the next.
	row row
	top struct{ lat, halfWidth float64 } // at the top of the last row
}

// A row is a circle between two parallels.
type row struct {
	south, north    float64
	touched, filled region.Box // the grid squares in which it may have a point, and those that it fills
}

// nowhere is a box that meets no cell.
var nowhere = region.Box{South: 91, North: -91}

func newCircle(center LatLon, meters float64) *circle {
	radius := min((meters+tolerance)/(sphere.Radius*sphere.Degree), 180)
	// sin(extremeLat) = sin(lat) / cos(radius), in a form that stays precise near
	// a pole. A circle over one pole has no such latitude, and gets that pole.
	sin := sinDeg(center.Lat)
	if radius > 90 {
		sin = -sin
	}
	cos := math.Sqrt(max(cosDeg(center.Lat+radius)*cosDeg(center.Lat-radius), 0))
	c := &circle{center: center, radius: radius, cosLat: cosDeg(center.Lat), extremeLat: math.Atan2(sin, cos) / sphere.Degree}
	c.row.south, c.top.lat = math.NaN(), math.NaN() // equal to no latitude
	return c
}

// Relate is for the boxes that childrenIn asks about.
func (c *circle) Relate(cell region.Box) region.Relation {
	r := &c.row
	if cell.South != r.south || cell.North != r.north {
		r.south, r.north = cell.South, cell.North
		r.touched, r.filled = c.band(cell.South, latAt(rowOf(cell.North)+1))
	}
	relation := r.touched.Relate(cell)
	if relation == region.Inside && r.filled.Relate(cell) != region.Inside {
		return region.Partly
	}
	return relation
}

func (c *circle) band(south, north float64) (touched, filled region.Box) {
	low, high := max(south, c.center.Lat-c.radius), min(north, c.center.Lat+c.radius)
	if low > high {
		return nowhere, nowhere
	}
	a, b := c.top.halfWidth, c.halfWidth(high)
	if low != c.top.lat {
		a = c.halfWidth(low)
	}
	c.top.lat, c.top.halfWidth = high, b
	widest, narrowest := max(a, b), min(a, b)
	if low < c.extremeLat && c.extremeLat < high {
		w := c.halfWidth(c.extremeLat)
		widest, narrowest = max(widest, w), min(narrowest, w)
	}
	if low > south || high < north {
		return c.columns(widest), nowhere
	}
	return c.columns(widest), c.columns(narrowest)
}

// halfWidth returns how far east of the centre the circle reaches at a latitude.
// It solves the haversine formula for the difference in longitude.
func (c *circle) halfWidth(lat float64) float64 {
	rise := lat - c.center.Lat
	hav := sinDeg((c.radius+rise)/2) * sinDeg((c.radius-rise)/2) / (c.cosLat * cosDeg(lat))
	hav *= 1 + 1e-12 // near the antipode, tolerance alone is lost in rounding
	if hav >= 1 || c.radius == 180 {
		return 180
	}
	return 2 * math.Asin(math.Sqrt(max(hav, 0))) / sphere.Degree
}

// columns returns the grid's columns within a half width of the centre.
func (c *circle) columns(halfWidth float64) region.Box {
	if halfWidth > 180-lonStep {
		return columnsOf(-180, 180)
	}
	return columnsOf(sphere.Wrap(c.center.Lon-halfWidth), sphere.Wrap(c.center.Lon+halfWidth))
}

func sinDeg(degrees float64) float64 { return math.Sin(degrees * sphere.Degree) }
func cosDeg(degrees float64) float64 { return math.Cos(degrees * sphere.Degree) }
