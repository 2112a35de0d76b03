package geohash

import (
	"math"

	"github.com/sysalgo/sysalgo/internal/region"
	"github.com/sysalgo/sysalgo/internal/sphere"
)

// A disc is the points within an angle of a centre. All its angles are in degrees.
type disc struct {
	center  LatLon
	radius  float64
	cosLat  float64 // of the centre
	turning float64 // the latitude at which the width stops growing or shrinking

	// Cells are asked about a row at a time, from south to north. So the cells of a
	// row share their trigonometry, and a row shares half of it with the next.
	row row
	rim struct{ lat, halfWidth float64 } // at the top of the last row
}

// A row is a disc between two parallels.
type row struct {
	south, north    float64
	touched, filled region.Box // the grid squares in which it may have a point, and those that it fills
}

// nowhere is a box that meets no cell.
var nowhere = region.Box{South: 91, North: -91}

func newDisc(center LatLon, meters float64) *disc {
	radius := min((meters+slack)/(sphere.Radius*sphere.Degree), 180)
	// sin(turning) = sin(lat) / cos(radius), in a form that stays precise near
	// a pole. A disc over one pole has no such latitude, and gets that pole.
	sin := sinDeg(center.Lat)
	if radius > 90 {
		sin = -sin
	}
	cos := math.Sqrt(max(cosDeg(center.Lat+radius)*cosDeg(center.Lat-radius), 0))
	d := &disc{center: center, radius: radius, cosLat: cosDeg(center.Lat), turning: math.Atan2(sin, cos) / sphere.Degree}
	d.row.south, d.rim.lat = math.NaN(), math.NaN() // equal to no latitude
	return d
}

// Relate is for the boxes that childrenIn asks about.
func (d *disc) Relate(cell region.Box) region.Relation {
	r := &d.row
	if cell.South != r.south || cell.North != r.north {
		r.south, r.north = cell.South, cell.North
		r.touched, r.filled = d.band(cell.South, latAt(rowOf(cell.North)+1))
	}
	relation := r.touched.Relate(cell)
	if relation == region.Inside && r.filled.Relate(cell) != region.Inside {
		return region.Partly
	}
	return relation
}

func (d *disc) band(south, north float64) (touched, filled region.Box) {
	low, high := max(south, d.center.Lat-d.radius), min(north, d.center.Lat+d.radius)
	if low > high {
		return nowhere, nowhere
	}
	a, b := d.rim.halfWidth, d.halfWidth(high)
	if low != d.rim.lat {
		a = d.halfWidth(low)
	}
	d.rim.lat, d.rim.halfWidth = high, b
	widest, narrowest := max(a, b), min(a, b)
	if low < d.turning && d.turning < high {
		w := d.halfWidth(d.turning)
		widest, narrowest = max(widest, w), min(narrowest, w)
	}
	if low > south || high < north {
		return d.columns(widest), nowhere
	}
	return d.columns(widest), d.columns(narrowest)
}

// halfWidth returns how far east of the centre the disc reaches at a latitude.
// It solves the haversine formula for the difference in longitude.
func (d *disc) halfWidth(lat float64) float64 {
	rise := lat - d.center.Lat
	hav := sinDeg((d.radius+rise)/2) * sinDeg((d.radius-rise)/2) / (d.cosLat * cosDeg(lat))
	hav *= 1 + 1e-12 // near the antipode, slack alone is lost in rounding
	if hav >= 1 || d.radius == 180 {
		return 180
	}
	return 2 * math.Asin(math.Sqrt(max(hav, 0))) / sphere.Degree
}

// columns returns the grid's columns within a half width of the centre.
func (d *disc) columns(halfWidth float64) region.Box {
	if halfWidth > 180-lonStep {
		return columnsOf(-180, 180)
	}
	return columnsOf(wrap(d.center.Lon-halfWidth), wrap(d.center.Lon+halfWidth))
}

func sinDeg(degrees float64) float64 { return math.Sin(degrees * sphere.Degree) }
func cosDeg(degrees float64) float64 { return math.Cos(degrees * sphere.Degree) }
