package geohash

import (
	"math"

	"github.com/sysalgo/sysalgo/internal/sphere"
)

// tolerance, in meters, widens bounds by far more than rounding can move a distance.
const tolerance = 1e-6

// Distance returns the great-circle distance in meters, on a sphere of radius
// 6,371,008.8 m. That is within 0.6% of the distance on the real, flattened
// Earth. It returns NaN if either point is invalid.
func Distance(a, b LatLon) float64 {
	if !onGlobe(a) || !onGlobe(b) {
		return math.NaN()
	}
	return sphere.Distance(a.Lat, a.Lon, b.Lat, b.Lon)
}

// DistanceRange returns the least and the greatest [Distance] between a point in
// h and a point in o, each moved outwards by a micrometer to allow for rounding.
// Two people who reveal only their cells are surely within d meters if hi <= d,
// and surely not if lo > d. Cells that touch have a lo of 0.
func (h Hash) DistanceRange(o Hash) (lo, hi float64) {
	a, b := h.Box(), o.Box()

	// At any two latitudes, distance grows with the difference in longitude.
	apart := math.Abs(sphere.Wrap(h.Center().Lon - o.Center().Lon))
	halfWidths := (a.East - a.West + b.East - b.West) / 2
	nearLon, farLon := max(apart-halfWidths, 0), min(apart+halfWidths, 180)

	// That leaves two stretches of meridian. Their nearest pair of points, and
	// their furthest, include an end of one of them.
	lo = math.Inf(1)
	for _, end := range [...]struct {
		lat   float64
		other Box
	}{{a.South, b}, {a.North, b}, {b.South, a}, {b.North, a}} {
		south, north := end.other.South, end.other.North
		nearLat := nearestLat(end.lat, nearLon, south, north)
		farLat := nearestLat(-end.lat, 180-farLon, south, north) // nearest to the antipode
		lo = min(lo, sphere.Distance(end.lat, 0, nearLat, nearLon))
		hi = max(hi, sphere.Distance(end.lat, 0, farLat, farLon))
	}
	return max(lo-tolerance, 0), hi + tolerance
}

// nearestLat returns the latitude in [south, north] at which the meridian lon
// comes nearest to the point (lat, 0).
func nearestLat(lat, lon, south, north float64) float64 {
	sin, cos := math.Sincos(lat * sphere.Degree)
	// The foot of the perpendicular is beyond a pole if lon is over 90.
	foot := math.Atan2(sin, cos*math.Cos(lon*sphere.Degree)) / sphere.Degree
	switch {
	case south <= foot && foot <= north:
		return foot
	case math.Abs(sphere.Wrap(foot-south)) < math.Abs(sphere.Wrap(foot-north)):
		return south
	}
	return north
}

// CharsFor returns the length of the longest hash whose cell is at least the
// given number of meters tall and wide, with the width measured along latitude
// lat. Use it to blur a position to a chosen size.
//
// Cells narrow towards the poles. It returns 0 if even one character is too fine,
// if meters is NaN or if lat is invalid. [Encode] refuses that length and
// [Hash.Truncate] turns it into the whole world, so neither reveals the position.
func CharsFor(meters, lat float64) int {
	if !onGlobe(LatLon{Lat: lat}) {
		return 0
	}
	narrowing := math.Cos(lat * sphere.Degree)
	for chars := MaxChars; chars > 0; chars-- {
		height, width := cellSize(chars)
		if min(height, width*narrowing)*(sphere.Degree*sphere.Radius) >= meters {
			return chars
		}
	}
	return 0
}
