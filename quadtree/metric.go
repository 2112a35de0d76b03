package quadtree

import (
	"math"

	"github.com/sysalgo/sysalgo/internal/sphere"
)

// Products here are wrapped in float64 wherever a sum follows. That forbids
// fused multiply-add, so every machine ranks near ties alike.

// A metric measures from one origin, on the plane or on the globe, for a search
// whose limit keeps falling.
//
// It has two measures. The rank of a point is accurate and grows with distance:
// on the plane it is the distance itself, and on the globe the haversine. The
// flat measure is a weighted dx² + dy². It costs much less, and every point
// whose rank is within the limit has a flat measure within the cut. On the
// globe X is longitude and Y is latitude.
type metric struct {
	origin         Point
	globe          bool
	sinLat, cosLat float64
	radius         float64 // in meters
	rim            float64 // ranks up to this are surely within the radius

	limit  float64 // the greatest rank still wanted
	cut    float64
	weight float64 // of dx²
	scale  float64 // cut for each unit of haversine
	wide   bool    // the flat measure is too crude to prune boxes by
}

const (
	// slack covers the rounding in any one measure.
	slack = 1 + 1e-12
	// Squares from tiny to huge have neither underflowed nor overflowed.
	tiny, huge = 1e-290, 1e290
)

func (m *metric) startOnPlane(p Point, radius float64) {
	m.origin, m.cosLat, m.weight, m.rim = p, 1, 1, radius
	m.setLimit(radius)
	m.focus()
}

func (m *metric) startOnGlobe(p Point, meters float64) {
	m.origin, m.globe = p, true
	m.sinLat, m.cosLat = sin(p.Y), cos(p.Y)
	m.radius, m.rim, m.limit = meters, rankAt(meters-1e-6), rankAt(meters+1e-6)
	m.focus()
}

// rankAt returns the rank of a point that is so many meters away.
func rankAt(meters float64) float64 {
	switch half := meters / (2 * sphere.Radius * sphere.Degree); {
	case half < 0:
		return -1
	case half <= 45:
		return square(sin(half))
	case half < 90:
		return farRank(square(cos(half)))
	}
	return math.Inf(1)
}

// pastRim reports whether a point that is within the limit is outside the radius
// after all. Within a micrometer of the rim, the reported distance decides.
func (m *metric) pastRim(p Point, rank float64) bool {
	return rank > m.rim && m.meters(p) > m.radius
}

func (m *metric) meters(p Point) float64 {
	return sphere.Distance(m.origin.Y, m.origin.X, p.Y, p.X)
}

// setLimit lowers the limit.
func (m *metric) setLimit(rank float64) {
	m.limit = rank
	if m.globe {
		m.cut = float64(rank*m.scale) + tiny
	} else {
		m.cut = float64(rank*rank*slack) + tiny
	}
}

// focus fits the flat measure to the limit. It need not follow every setLimit,
// because a fit stays valid for any lower limit.
func (m *metric) focus() {
	if !m.globe {
		m.wide = !(2*tiny < m.cut && m.cut < huge)
		return
	}
	// With x and y half the differences in longitude and latitude, in radians,
	// the haversine is h = sin²y + cos(lat₁)·cos(lat₂)·sin²x. Within the limit,
	// |2y| ≤ π√h, which puts a floor under cos(lat₂) and so a ceiling on sin²x
	// and sin²y. And a² ≤ sin²a / (1 - sin²a), as well as a² ≤ sin²a · π²/4.
	m.weight = m.cosLat * max(0, m.cosLat-float64(math.Pi*math.Sqrt(m.limit)))
	stretch := math.Pi * math.Pi / 4
	if m.limit < m.weight/2 {
		stretch = m.weight / (m.weight - m.limit)
	}
	m.scale = stretch * (slack * 4 / (sphere.Degree * sphere.Degree))
	m.setLimit(m.limit)
	if m.flat(180-math.Abs(m.origin.X), 0) <= m.cut {
		m.weight = 0 // dx means nothing if the search reaches across the antimeridian
	}
	m.wide = !(m.limit < m.weight/1024)
}

// flat returns the flat measure of an offset from the origin.
func (m *metric) flat(dx, dy float64) float64 {
	return float64(m.weight*dx*dx) + square(dy)
}

// rank returns a number that grows with the distance to p.
func (m *metric) rank(p Point) float64 {
	if !m.globe {
		return hypot(p.X-m.origin.X, p.Y-m.origin.Y)
	}
	x, both := lonGap(p.X, m.origin.X)/2, m.cosLat*cos(p.Y)
	if h := square(sin((p.Y-m.origin.Y)/2)) + float64(both*square(sin(x))); h <= 0.5 {
		return h
	}
	return farRank(square(sin((p.Y+m.origin.Y)/2)) + float64(both*square(cos(x))))
}

// farRank ranks a point on the far half of the globe by its haversine from the
// antipode. There the plain haversine is too close to 1 to tell points apart.
func farRank(h float64) float64 { return 1 / (4 * h) }

// gaps returns how far box is from the origin along each axis, without wrapping.
func (m *metric) gaps(box *Rect) (dx, dy float64) {
	return gap(m.origin.X, box.Min.X, box.Max.X), gap(m.origin.Y, box.Min.Y, box.Max.Y)
}

func gap(x, lo, hi float64) float64 { return max(lo-x, x-hi, 0) }

// rankBound returns a rank that no point in box is below.
func (m *metric) rankBound(box *Rect) float64 {
	dx, dy := m.gaps(box)
	if !m.globe {
		return hypot(dx, dy) / slack
	}
	if dx > 0 {
		dx = min(lonGap(box.Min.X, m.origin.X), lonGap(box.Max.X, m.origin.X))
	}
	// The nearest point is on the nearest meridian: at one end, or at the foot
	// of the perpendicular if the distance is falling at the southern end and
	// rising at the northern.
	across := square(sin(dx / 2))
	lean := m.cosLat * (1 - float64(2*across))
	var h, slope [2]float64
	for i, lat := range [2]float64{box.Min.Y, box.Max.Y} {
		cosEnd := cos(lat)
		bulge := float64(m.cosLat * across)
		half := (lat - m.origin.Y) / 2
		sinHalf := sin(half)
		h[i] = square(sinHalf) + float64(bulge*cosEnd)
		slope[i] = float64(sinHalf*cos(half)) - float64(bulge*sin(lat))
	}
	least := min(h[0], h[1])
	if slope[0] <= 0 && slope[1] >= 0 {
		// This is (1 - cos d)/2, written so that nothing cancels.
		cosD := math.Sqrt(square(m.sinLat) + square(lean))
		least = min(least, square(m.cosLat*sin(min(dx, 180-dx)))/(2*(1+cosD)))
	}
	if least /= slack; least > 0.5 {
		return farRank(1 - least)
	}
	return least
}

// lonGap returns the angle between two longitudes, from 0 to 180. Measuring
// each from the antimeridian keeps the precision of a small gap across it.
func lonGap(a, b float64) float64 {
	if d := math.Abs(a - b); d <= 180 {
		return d
	}
	return (180 - math.Abs(a)) + (180 - math.Abs(b))
}

func square(x float64) float64 { return float64(x * x) }

// hypot is math.Hypot, but faster and the same on every machine.
func hypot(x, y float64) float64 {
	sum := square(x) + square(y)
	switch {
	case sum < tiny:
		return math.Sqrt(square(x*0x1p600)+square(y*0x1p600)) * 0x1p-600
	case sum > huge:
		return math.Sqrt(square(x*0x1p-600)+square(y*0x1p-600)) * 0x1p600
	}
	return math.Sqrt(sum)
}

// sin returns the sine of an angle from -90 to 90 degrees, by its Taylor series.
// The small angles between near points need only the first four terms.
func sin(degrees float64) float64 {
	x := degrees * sphere.Degree
	z := float64(x * x)
	z2 := float64(z * z)
	sum := (1 - float64(z*(1.0/6))) + float64(z2*(1.0/120-float64(z*(1.0/5040))))
	if z < 1e-3 {
		return x * sum
	}
	z4 := float64(z2 * z2)
	middle := (1.0/362880 - float64(z*(1.0/39916800))) +
		float64(z2*(1.0/6227020800-float64(z*(1.0/1307674368000))))
	tail := (1.0/355687428096000 - float64(z*(1.0/121645100408832000))) +
		float64(z2*(1.0/51090942171709440000))
	return x * (sum + float64(z4*(middle+float64(z4*tail))))
}

// cos returns the cosine of an angle from -90 to 90 degrees.
func cos(degrees float64) float64 { return sin(90 - math.Abs(degrees)) }
