package quadtree

import "math"

// Products here and in metric_ground.go are wrapped in float64 wherever a sum
// follows. That forbids fused multiply-add, so every machine ranks near ties alike.

const (
	// tolerance covers the rounding in any one measure.
	tolerance = 1 + 1e-12
	// Squares from tiny to huge have neither underflowed nor overflowed.
	tiny, huge = 1e-290, 1e290
)

// A metric measures from a search's origin, on the plane or on the ground.
//
// A point's rank is accurate and grows with its distance; on the plane it is the
// distance itself. The search wants only ranks within a limit, which falls as it
// finds nearer points. Ranks are costly, so a prefilter first throws out most of
// the points that are past the limit.
//
// The surface is chosen by a flag, since an interface would allocate and its
// calls would not be inlined.
type metric struct {
	onGround bool
	ground   ground // fixed; used if onGround

	limit     float64 // the greatest rank still wanted
	prefilter         // lets through every point whose rank is within the limit
}

// A prefilter is an ellipse around the origin: the offsets whose flat measure is at
// most the cut.
type prefilter struct {
	origin Point
	weight float64 // of dx² in the flat measure
	cut    float64
	scale  float64 // on the ground, the cut for each unit of rank
	coarse bool    // it lets through too much to prune boxes by
}

// flat returns the flat measure of an offset from the origin.
func (s *prefilter) flat(dx, dy float64) float64 {
	return float64(s.weight*dx*dx) + square(dy)
}

// gaps returns how far box is from the origin along each axis, without wrapping.
func (s *prefilter) gaps(box *Rect) (dx, dy float64) {
	return gap(s.origin.X, box.Min.X, box.Max.X), gap(s.origin.Y, box.Min.Y, box.Max.Y)
}

func (m *metric) startOnPlane(p Point, radius float64) {
	m.origin, m.weight = p, 1 // the prefilter is a circle
	m.setLimit(radius)
	m.refit()
}

func (m *metric) startOnGround(p Point, meters float64) {
	m.onGround, m.origin = true, p
	m.ground, m.limit = newGround(p, meters)
	m.refit()
}

// setLimit lowers the limit, and shrinks the prefilter without changing its shape.
func (m *metric) setLimit(rank float64) {
	m.limit = rank
	if m.onGround {
		m.cut = m.ground.cut(rank, m.scale)
	} else {
		m.cut = float64(rank*rank*tolerance) + tiny
	}
}

// refit fits the prefilter's shape to the limit. It need not follow every setLimit,
// because a shape stays valid for any lower limit.
func (m *metric) refit() {
	if m.onGround {
		m.ground.fit(&m.prefilter, m.limit)
	} else {
		m.coarse = !(2*tiny < m.cut && m.cut < huge)
	}
}

// rank returns a number that grows with the distance to p.
func (m *metric) rank(p Point) float64 {
	if m.onGround {
		return m.ground.rank(p)
	}
	return hypot(p.X-m.origin.X, p.Y-m.origin.Y)
}

// rankBound returns a rank that no point in box is below.
func (m *metric) rankBound(box *Rect) float64 {
	if m.onGround {
		return m.ground.rankBound(box)
	}
	return hypot(m.gaps(box)) / tolerance
}

// beyondRadius reports whether a rank that is within the limit is outside the radius
// after all.
func (m *metric) beyondRadius(rank float64) bool { return m.onGround && m.ground.beyondRadius(rank) }

// narrowing returns the length of a unit of X at the origin, in units of Y.
func (m *metric) narrowing() float64 {
	if m.onGround {
		return m.ground.cosLat
	}
	return 1
}

func gap(x, lo, hi float64) float64 { return max(lo-x, x-hi, 0) }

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
