package quadtree

import "math"

// A plane measures straight lines from an origin. A rank is the distance itself,
// and the prefilter is a circle.
type plane struct{ origin Point }

func (pl *plane) rank(p Point) float64 { return hypot(p.X-pl.origin.X, p.Y-pl.origin.Y) }

func (*plane) cut(limit float64) float64 { return float64(limit*limit*tolerance) + tiny }

func (pl *plane) fit(s *prefilter, limit float64) {
	s.weight, s.cut = 1, pl.cut(limit)
	s.coarse = !(2*tiny < s.cut && s.cut < huge)
}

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
