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
// on the plane it is the distance itself, and on the globe [sphere.Rank]. The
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
	m.sinLat, m.cosLat = sphere.Sin(p.Y), sphere.Cos(p.Y)
	m.radius, m.rim, m.limit = meters, sphere.RankAt(meters-1e-6), sphere.RankAt(meters+1e-6)
	m.focus()
}

// pastRim reports whether a rank that is within the limit is outside the radius
// after all. Within a micrometer of the rim, the reported distance decides.
func (m *metric) pastRim(rank float64) bool {
	return rank > m.rim && sphere.Meters(rank) > m.radius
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
	return sphere.Rank(m.origin.Y, m.origin.X, m.cosLat, p.Y, p.X)
}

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
		dx = min(sphere.LonGap(box.Min.X, m.origin.X), sphere.LonGap(box.Max.X, m.origin.X))
	}
	// The nearest point is on the nearest meridian: at one end, or at the foot
	// of the perpendicular if the distance is falling at the southern end and
	// rising at the northern.
	across := square(sphere.Sin(dx / 2))
	lean := m.cosLat * (1 - float64(2*across))
	var h, slope [2]float64
	for i, lat := range [2]float64{box.Min.Y, box.Max.Y} {
		cosEnd := sphere.Cos(lat)
		bulge := float64(m.cosLat * across)
		half := (lat - m.origin.Y) / 2
		sinHalf := sphere.Sin(half)
		h[i] = square(sinHalf) + float64(bulge*cosEnd)
		slope[i] = float64(sinHalf*sphere.Cos(half)) - float64(bulge*sphere.Sin(lat))
	}
	least := min(h[0], h[1])
	if slope[0] <= 0 && slope[1] >= 0 {
		// This is (1 - cos d)/2, written so that nothing cancels.
		cosD := math.Sqrt(square(m.sinLat) + square(lean))
		least = min(least, square(m.cosLat*sphere.Sin(min(dx, 180-dx)))/(2*(1+cosD)))
	}
	if least /= slack; least > 0.5 {
		return sphere.FarRank(1 - least)
	}
	return least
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
