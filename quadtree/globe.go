package quadtree

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/sysalgo/sysalgo/internal/region"
	"github.com/sysalgo/sysalgo/internal/sphere"
)

// A Globe holds values at positions on the Earth. Distances are in meters along
// great circles, on a sphere of radius 6,371,008.8 m, and equal those of
// geohash.Distance. Many values may share a position, and the same pair may be
// held more than once.
//
// The zero Globe is empty and ready to use. Goroutines may read a Globe
// together, but a writer needs it to itself. A loop over a Globe panics if it
// goes on after its body has changed the Globe. To delete as you go, loop over a
// [Globe.Clone].
//
// If T is an interface type, its values must be valid map keys.
type Globe[T comparable] struct {
	noJSON
	index index[T]
}

// Insert adds v at p, in O(depth) time. It returns an error if p is off the globe.
func (g *Globe[T]) Insert(p LatLon, v T) error {
	at, err := checkLatLon(p)
	if err != nil {
		return fmt.Errorf("quadtree: %w", err)
	}
	g.index.insert(&world, at, v)
	return nil
}

// Load adds many items, in O(depth) time for each. If they outnumber those already
// held, it is faster than Insert and leaves a smaller tree. If any position is off the
// globe it adds none, and the error gives that item's index. While it runs it needs two
// to three times the memory of the items.
func (g *Globe[T]) Load(items iter.Seq2[LatLon, T]) error {
	return load(&g.index, &world, items, checkLatLon)
}

// Delete removes one item with exactly the coordinates p and a value equal to v,
// and reports whether there was one. It takes amortised O(depth) time, however
// many values share p. Cells that become nearly empty merge and free their memory.
func (g *Globe[T]) Delete(p LatLon, v T) bool {
	return g.index.remove(&g.index.root, toPoint(p), v)
}

// Len returns the number of items, in constant time.
func (g *Globe[T]) Len() int { return g.index.root.len() }

// Clear removes every item, in constant time.
func (g *Globe[T]) Clear() { g.index.reset(node[T]{}) }

// Clone returns a copy that changes independently of g, in O(n) time.
func (g *Globe[T]) Clone() *Globe[T] {
	return &Globe[T]{index: index[T]{root: g.index.root.clone()}}
}

// All yields every item, in no promised order and in O(n) time.
func (g *Globe[T]) All() iter.Seq2[LatLon, T] {
	return g.InBox(Box{-90, -180, 90, 180})
}

// InBox yields the items in b, in no promised order. The time is that of Count
// plus the number of items.
func (g *Globe[T]) InBox(b Box) iter.Seq2[LatLon, T] {
	return func(yield func(LatLon, T) bool) { g.walk(b, nil, yield) }
}

// InPolygon yields the items that p contains, in no promised order. It tests
// points only in the cells that the edges of p cross, so its time follows the
// number of those plus the number of items.
func (g *Globe[T]) InPolygon(p *Polygon) iter.Seq2[LatLon, T] {
	return func(yield func(LatLon, T) bool) { g.walk(Box(p.region().Bounds()), p.region(), yield) }
}

// walk yields the items in b that are also in the shape, if there is one.
func (g *Globe[T]) walk(b Box, shape *region.Polygon, yield func(LatLon, T) bool) {
	emit := func(p Point, v T) bool { return yield(toLatLon(p), v) }
	for _, r := range b.rects() {
		if !r.empty() && !g.index.root.in(&area{r, shape, g.index.guard()}, emit) {
			return
		}
	}
}

// Count returns the number of items that InBox would yield. Its time follows the
// number of cells that the edges of b cross, not the number of items inside.
func (g *Globe[T]) Count(b Box) int {
	count := 0
	for _, r := range b.rects() {
		if !r.empty() {
			count += g.index.root.countIn(&r)
		}
	}
	return count
}

// Cells yields the boxes into which the tree has cut the globe, empty ones too,
// in constant time for each. They are for drawing: their order and sizes may
// differ between releases.
func (g *Globe[T]) Cells() iter.Seq[Box] {
	return func(yield func(Box) bool) {
		g.index.root.cells(world, g.index.guard(), func(r Rect) bool {
			return yield(Box{South: r.Min.Y, West: r.Min.X, North: r.Max.Y, East: r.Max.X})
		})
	}
}

// Nearest returns the k items nearest to p, nearest first, or all the items if
// there are fewer. It is [Globe.AppendNearest] with no radius and no filter.
func (g *Globe[T]) Nearest(p LatLon, k int) ([]Hit[LatLon, T], error) {
	return g.AppendNearest(make([]Hit[LatLon, T], 0, max(0, min(k, g.Len()))), p, k, math.Inf(1), nil)
}

// AppendNearest appends to dst the k items nearest to p, nearest first, out of
// those at most radius meters away whose values keep accepts. The radius may be
// math.Inf(1) and keep may be nil. Ties come in no promised order, and distances
// that differ only by rounding, under a micrometer, may count as ties. Keep must
// not change g.
//
// It returns dst and an error if p is off the globe, k is negative, or radius is
// negative or NaN.
//
// It typically takes O(depth + k log k) time, plus a step for each nearer item
// that keep refuses and for each that ties with the last hit. It allocates
// nothing if dst has room.
func (g *Globe[T]) AppendNearest(dst []Hit[LatLon, T], p LatLon, k int, radius float64, keep func(T) bool) ([]Hit[LatLon, T], error) {
	origin, err := checkLatLon(p)
	if err != nil {
		return dst, fmt.Errorf("quadtree: %w", err)
	}
	if err := checkSearch(k, radius); err != nil {
		return dst, err
	}
	s := search[LatLon, T]{k: k, keep: keep, convert: toLatLon}
	s.startOnGround(origin, radius)
	start := len(dst)
	dst = s.run(dst, &g.index)

	// Only the results pay for an arcsine, whose rounding may swap two near ties.
	hits, sorted := dst[start:], true
	for i := range hits {
		hit := &hits[i]
		hit.Distance = sphere.Meters(hit.Distance)
		sorted = sorted && (i == 0 || hits[i-1].Distance <= hit.Distance)
	}
	if !sorted {
		slices.SortFunc(hits, nearerFirst)
	}
	return dst, nil
}

// AppendWithin appends to dst every item at most radius meters from p, nearest
// first. It is [Globe.AppendNearest] with no limit on k and no filter.
func (g *Globe[T]) AppendWithin(dst []Hit[LatLon, T], p LatLon, radius float64) ([]Hit[LatLon, T], error) {
	return g.AppendNearest(dst, p, math.MaxInt, radius, nil)
}
