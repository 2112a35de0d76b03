package quadtree

import (
	"math"

	"github.com/sysalgo/sysalgo/internal/sphere"
)

// A ground measures great circles from an origin, where X is longitude and Y is
// latitude. A rank is a [sphere.Rank]: for near points, the haversine.
type ground struct {
	origin         Point
	sinLat, cosLat float64
	radius         float64 // of the search, in meters
	innerRank      float64 // ranks up to this are surely within the radius
}

// newGround also returns a rank above that of every point within the radius.
func newGround(p Point, meters float64) (g ground, limit float64) {
	const micrometer = 1e-6
	return ground{p, sphere.Sin(p.Y), sphere.Cos(p.Y), meters, sphere.RankAt(meters - micrometer)}, sphere.RankAt(meters + micrometer)
}

func (g *ground) rank(p Point) float64 {
	return sphere.Rank(g.origin.Y, g.origin.X, g.cosLat, p.Y, p.X)
}

// beyondRadius lets the reported distance decide, within a micrometer of the radius.
func (g *ground) beyondRadius(rank float64) bool {
	return rank > g.innerRank && sphere.Meters(rank) > g.radius
}

func (*ground) cut(limit, scale float64) float64 { return float64(limit*scale) + tiny }

// fit shapes a prefilter to hold every point within the limit.
//
// With x and y half the differences in longitude and latitude, in radians, the
// haversine is h = sin²y + cos(lat₁)·cos(lat₂)·sin²x. The flat measure is
// y² + weight·x², in degrees, so two things must be bounded:
//
//   - The weight must not exceed cos(lat₁)·cos(lat₂). Within the limit
//     |2y| ≤ π√h, which puts a floor under cos(lat₂).
//   - An angle's square exceeds its sine's by some stretch. That is never over
//     π²/4, nor over 1/(1 - sin²), and sin² is at most limit/weight.
func (g *ground) fit(s *prefilter, limit float64) {
	s.weight = g.cosLat * max(0, g.cosLat-float64(math.Pi*math.Sqrt(limit)))
	stretch := math.Pi * math.Pi / 4
	if limit < s.weight/2 {
		stretch = s.weight / (s.weight - limit)
	}
	s.scale = stretch * (tolerance * 4 / (sphere.Degree * sphere.Degree))
	s.cut = g.cut(limit, s.scale)
	if s.flat(180-math.Abs(g.origin.X), 0) <= s.cut {
		s.weight = 0 // dx means nothing if the search reaches across the antimeridian
	}
	s.coarse = !(limit < s.weight/1024)
}

// rankBound returns a rank that no point in box is below.
func (g *ground) rankBound(box *Rect) float64 {
	dx := gap(g.origin.X, box.Min.X, box.Max.X)
	if dx > 0 {
		dx = min(sphere.LonGap(box.Min.X, g.origin.X), sphere.LonGap(box.Max.X, g.origin.X))
	}
	// The nearest point is on the nearest meridian: at one end, or at the foot
	// of the perpendicular if the distance is falling at the southern end and
	// rising at the northern.
	havLon := square(sphere.Sin(dx / 2))
	alongMeridian := g.cosLat * (1 - float64(2*havLon))
	var h, slope [2]float64
	for i, lat := range [2]float64{box.Min.Y, box.Max.Y} {
		cosEnd := sphere.Cos(lat)
		lonTerm := float64(g.cosLat * havLon)
		half := (lat - g.origin.Y) / 2
		sinHalf := sphere.Sin(half)
		h[i] = square(sinHalf) + float64(lonTerm*cosEnd)
		slope[i] = float64(sinHalf*sphere.Cos(half)) - float64(lonTerm*sphere.Sin(lat))
	}
	least := min(h[0], h[1])
	if slope[0] <= 0 && slope[1] >= 0 {
		// This is (1 - cos d)/2, written so that nothing cancels.
		cosD := math.Sqrt(square(g.sinLat) + square(alongMeridian))
		least = min(least, square(g.cosLat*sphere.Sin(min(dx, 180-dx)))/(2*(1+cosD)))
	}
	if least /= tolerance; least > 0.5 {
		return sphere.FarRank(1 - least)
	}
	return least
}
