package region

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
)

// The sweep, which finds the faces that some rings cut the plane into.
//
// A line moves east across the plane and stops at each vertex. It keeps a list of
// the segments that it crosses, from south to north, and splits and merges them
// until they meet only at their ends. The gap above a segment is named by that
// segment, and has a winding number: how many times the rings go round it.
//
// Every decision is exact, but a point at which two segments cross must be rounded,
// which bends them a little and may make new crossings. So the sweep is repeated
// until it finds none. Rings that only touch take one sweep, and are not changed.

// The most crossings, and sweeps to settle them, in one set of rings.
const maxCrossings, maxSweeps = 1 << 16, 100

var errTangled = fmt.Errorf("its edges cross each other too often, or at points too close to tell apart: the limit is %d cuts", maxCrossings)

// A segment is a piece of one or more edges.
type segment struct {
	from, to Point // in the order that the line meets them
	weight   int   // the edges that run that way, less those that run the other way
	order    int   // of its edge in the rings

	below   *segment // names the gap below it
	winding int      // of the gap above it
	parent  *segment // names another gap of the same face, or is nil
}

// face returns the one segment that names all the gaps of the face above s.
func (s *segment) face() *segment {
	for ; s.parent != nil; s = s.parent {
		s.parent = cmp.Or(s.parent.parent, s.parent)
	}
	return s
}

func (s *segment) joinFace(o *segment) {
	if s, o = s.face(), o.face(); s != o {
		s.parent = o
	}
}

// side returns 1 if p is above the segment's line, -1 if below, and 0 if on it.
func (s *segment) side(p Point) int {
	if p == s.from || p == s.to { // common, and slow to prove by arithmetic
		return 0
	}
	return cmp.Compare(side(s.from, s.to, probe{Point: p}), 0)
}

// sweepOrder runs from west to east, and north along each meridian.
func sweepOrder(a, b Point) int {
	if a.Lon != b.Lon {
		return cmp.Compare(a.Lon, b.Lon)
	}
	return cmp.Compare(a.Lat, b.Lat)
}

// An event is a point at which the line stops, with a segment that starts there or nil.
type event struct {
	at     Point
	starts *segment
}

type sweep struct {
	inside    func(winding int) bool
	at        Point
	events    *treap[event]
	crossed   *treap[*segment] // by the line
	passed    []*segment       // those that start behind the line
	ground    segment          // names the gap below all the others
	crossings int
}

// boundary returns the segments that have the inside on one side alone.
func boundary(rings [][]Point, inside func(winding int) bool) ([]*segment, error) {
	var segments []*segment
	for _, ring := range rings {
		for i, from := range ring {
			segments = append(segments, &segment{from: from, to: ring[(i+1)%len(ring)], weight: 1, order: len(segments)})
		}
	}
	for sweeps, crossings := 0, 0; sweeps < maxSweeps && crossings <= maxCrossings; sweeps++ {
		w := &sweep{inside: inside, at: Point{Lon: math.Inf(-1)}, crossings: crossings}
		for _, s := range segments {
			w.add(s.from, s.to, s)
		}
		for w.events != nil && w.crossings <= maxCrossings {
			w.step()
		}
		if w.crossings == crossings {
			return slices.DeleteFunc(w.passed, func(s *segment) bool { return inside(s.winding) == inside(s.below.winding) }), nil
		}
		segments, crossings = w.passed, w.crossings
	}
	return nil, errTangled
}

// add adds a piece of s. If it starts behind the line, it waits for the next sweep.
func (w *sweep) add(from, to Point, s *segment) {
	piece := &segment{from: from, to: to, weight: s.weight, order: s.order}
	if sweepOrder(from, to) > 0 {
		piece.from, piece.to, piece.weight = to, from, -s.weight
	}
	switch {
	case from == to:
	case sweepOrder(piece.from, w.at) > 0:
		w.schedule(event{piece.from, piece})
	default:
		w.passed = append(w.passed, piece)
	}
}

func (w *sweep) schedule(e event) {
	earlier, later := w.events.split(func(t *treap[event]) bool { return sweepOrder(t.item.at, e.at) <= 0 })
	w.events = earlier.join(newTreap(e)).join(later)
}

// step moves the line to the next vertex.
func (w *sweep) step() {
	w.at = w.events.first().item.at
	var starting []*segment
	for w.events != nil && w.events.first().item.at == w.at {
		var e event
		if e, w.events = w.events.pop(); e.starts != nil {
			starting = append(starting, e.starts)
		}
	}
	lower, rest := w.crossed.split(func(t *treap[*segment]) bool { return t.item.side(w.at) > 0 })
	ending, upper := rest.split(func(t *treap[*segment]) bool { return t.item.side(w.at) == 0 })

	gap := &w.ground
	if lower != nil {
		gap = lower.last().item
	}
	top := gap
	for ending != nil {
		if top, ending = ending.pop(); top.to != w.at { // the vertex lies on it, and splits it
			starting = append(starting, &segment{from: w.at, to: top.to, weight: top.weight, order: top.order})
			top.to = w.at
		}
	}
	for _, s := range w.merge(starting) {
		s.below, s.winding = gap, gap.winding+s.weight
		if w.inside(s.winding) == w.inside(gap.winding) {
			s.joinFace(gap)
		}
		gap, w.passed = s, append(w.passed, s)
		w.schedule(event{at: s.to})
		if lower != nil && w.splitAtCrossing(lower.last().item, s) {
			lower = lower.dropLast()
		} else {
			lower = lower.join(newTreap(s))
		}
	}
	gap.joinFace(top)
	for lower != nil && upper != nil && w.splitAtCrossing(lower.last().item, upper.first().item) {
		lower = lower.dropLast()
		_, upper = upper.pop()
	}
	w.crossed = lower.join(upper)
}

// merge sorts the segments that start at one vertex from south to north. Where some
// run the same way, the shortest takes all their weight, and the others start later.
func (w *sweep) merge(starting []*segment) []*segment {
	slices.SortFunc(starting, func(a, b *segment) int { return cmp.Or(b.side(a.to), sweepOrder(b.to, a.to)) })
	merged := starting[:0]
	for i, s := range starting {
		if i+1 < len(starting) && s.side(starting[i+1].to) == 0 {
			w.add(starting[i+1].to, s.to, s)
			starting[i+1].weight += s.weight
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// splitAtCrossing reports whether two segments cross. If so it ends both there,
// and the caller must take them off the line, since they have been bent.
func (w *sweep) splitAtCrossing(a, b *segment) bool {
	if a.side(b.from)*a.side(b.to) >= 0 || b.side(a.from)*b.side(a.to) >= 0 {
		return false
	}
	at := cutPoint(a, b)
	w.add(at, a.to, a)
	w.add(at, b.to, b)
	a.to, b.to = at, at
	w.crossings++
	return true
}

// cutPoint returns where to cut two segments that cross. It prefers an end that is
// within rounding of both, because a new point there could make crossings for ever.
func cutPoint(a, b *segment) Point {
	apart := func(p, q Point) float64 { return max(math.Abs(p.Lat-q.Lat), math.Abs(p.Lon-q.Lon)) }
	var origin Point
	tolerance := 0x1p-46 * max(apart(a.from, origin), apart(a.to, origin), apart(b.from, origin), apart(b.to, origin))
	for _, ends := range [...][]Point{{a.from, b.from}, {a.from, b.to}, {a.to, b.from}, {a.to, b.to}} {
		if apart(ends[0], ends[1]) <= tolerance {
			return slices.MinFunc(ends, sweepOrder) // always the same one, so that no later cut undoes this
		}
	}
	for _, c := range [...][3]Point{{a.from, b.from, b.to}, {a.to, b.from, b.to}, {b.from, a.from, a.to}, {b.to, a.from, a.to}} {
		end, from, to := c[0], c[1], c[2]
		length := apart(from, to)
		aside := (to.Lon-from.Lon)/length*(end.Lat-from.Lat) - (to.Lat-from.Lat)/length*(end.Lon-from.Lon)
		if math.Abs(aside) <= tolerance && max(apart(from, end), apart(end, to)) < length {
			return end
		}
	}
	return crossing(a.from, a.to, b.from, b.to)
}

// crossing returns the point nearest to where the line through a and b meets that
// through c and d. They must not be parallel.
func crossing(a, b, c, d Point) Point {
	const bits = 4096 // enough for any sum of products of three coordinates
	exact := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(bits) }
	sub := func(x, y float64) *big.Float { return exact(0).Sub(exact(x), exact(y)) }
	area := func(p Point) *big.Float {
		left, right := sub(d.Lon, c.Lon), sub(d.Lat, c.Lat)
		return left.Sub(left.Mul(left, sub(p.Lat, c.Lat)), right.Mul(right, sub(p.Lon, c.Lon)))
	}
	atA, atB := area(a), area(b)
	between := func(from, to float64) float64 {
		x, y := exact(to), exact(from)
		x.Sub(x.Mul(x, atA), y.Mul(y, atB))
		nearest, _ := big.NewFloat(0).Quo(x, y.Sub(atA, atB)).Float64()
		return cmp.Or(nearest, 0) // never -0
	}
	return Point{between(a.Lat, b.Lat), between(a.Lon, b.Lon)}
}
