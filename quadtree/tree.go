package quadtree

import (
	"fmt"
	"iter"
	"math"
)

// A Tree holds values at points on a plane. Many values may share a point, and
// the same pair may be held more than once.
//
// Make a Tree with [New]: the bounds of the zero Tree admit only (0, 0).
// Goroutines may read a Tree together, but a writer needs it to itself. A loop
// over a Tree panics if it goes on after its body has changed the Tree. To delete
// as you go, loop over a [Tree.Clone].
//
// If T is an interface type, its values must be valid map keys.
type Tree[T comparable] struct {
	noJSON
	bounds Rect
	index  index[T]
}

// New returns an empty tree for points within bounds, edges included. The bounds must
// be finite. Bounds that are larger than you need cost no memory and do not slow
// searches.
func New[T comparable](bounds Rect) (*Tree[T], error) {
	if !bounds.Min.finite() || !bounds.Max.finite() {
		return nil, fmt.Errorf("quadtree: bounds %v are not finite", bounds)
	}
	if bounds.empty() {
		return nil, fmt.Errorf("quadtree: bounds %v have Min above Max", bounds)
	}
	return &Tree[T]{bounds: bounds}, nil
}

func (t *Tree[T]) check(p Point) (Point, error) {
	if !t.bounds.holds(p) {
		return p, fmt.Errorf("point %v is outside the bounds %v", p, t.bounds)
	}
	return p, nil
}

// Insert adds v at p, in O(depth) time. It returns an error if p is outside the
// bounds.
func (t *Tree[T]) Insert(p Point, v T) error {
	if _, err := t.check(p); err != nil {
		return fmt.Errorf("quadtree: %w", err)
	}
	t.index.insert(&t.bounds, p, v)
	return nil
}

// Load adds many items, in O(depth) time for each. If they outnumber those already
// held, it is faster than Insert and leaves a smaller tree. If any point is outside the
// bounds it adds none, and the error gives that item's index. While it runs it needs
// two to three times the memory of the items.
func (t *Tree[T]) Load(items iter.Seq2[Point, T]) error {
	return load(&t.index, &t.bounds, items, t.check)
}

// Delete removes one item at exactly p whose value equals v, and reports
// whether there was one. It takes amortised O(depth) time, however many values
// share p. Cells that become nearly empty merge and free their memory.
func (t *Tree[T]) Delete(p Point, v T) bool {
	return t.index.remove(&t.index.root, p, v)
}

// Len returns the number of items, in constant time.
func (t *Tree[T]) Len() int { return t.index.root.len() }

// Clear removes every item and keeps the bounds, in constant time.
func (t *Tree[T]) Clear() { t.index.reset(node[T]{}) }

// Clone returns a copy that changes independently of t, in O(n) time.
func (t *Tree[T]) Clone() *Tree[T] {
	return &Tree[T]{bounds: t.bounds, index: index[T]{root: t.index.root.clone()}}
}

// All yields every item, in no promised order and in O(n) time.
func (t *Tree[T]) All() iter.Seq2[Point, T] {
	return func(yield func(Point, T) bool) { t.index.root.all(t.index.guard(), yield) }
}

// InRect yields the items in r, edges included, in no promised order. The edges
// may be infinite. The time is that of Count plus the number of items.
func (t *Tree[T]) InRect(r Rect) iter.Seq2[Point, T] {
	return func(yield func(Point, T) bool) {
		if !r.empty() {
			t.index.root.in(&area{Rect: r, guard: t.index.guard()}, yield)
		}
	}
}

// Count returns the number of items that InRect would yield. Its time follows
// the number of cells that the edges of r cross, not the number of items inside.
func (t *Tree[T]) Count(r Rect) int {
	if r.empty() {
		return 0
	}
	return t.index.root.countIn(&r)
}

// Cells yields the rectangles into which the tree has cut its bounds, empty ones
// too, in constant time for each. They are for drawing: their order and sizes
// may differ between releases.
func (t *Tree[T]) Cells() iter.Seq[Rect] {
	return func(yield func(Rect) bool) { t.index.root.cells(t.bounds, t.index.guard(), yield) }
}

// Nearest returns the k items nearest to p, nearest first, or all the items if
// there are fewer. It is [Tree.AppendNearest] with no radius and no filter.
func (t *Tree[T]) Nearest(p Point, k int) ([]Hit[Point, T], error) {
	return t.AppendNearest(make([]Hit[Point, T], 0, max(0, min(k, t.Len()))), p, k, math.Inf(1), nil)
}

// AppendNearest appends to dst the k items nearest to p, nearest first, out of
// those at most radius away whose values keep accepts. The radius may be
// math.Inf(1), keep may be nil, and p may be outside the bounds. Ties come in no
// promised order. Keep must not change t.
//
// It returns dst and an error if p is not finite, k is negative, or radius is
// negative or NaN.
//
// It typically takes O(depth + k log k) time, plus a step for each nearer item
// that keep refuses and for each that ties with the last hit. It allocates
// nothing if dst has room.
func (t *Tree[T]) AppendNearest(dst []Hit[Point, T], p Point, k int, radius float64, keep func(T) bool) ([]Hit[Point, T], error) {
	if !p.finite() {
		return dst, fmt.Errorf("quadtree: point %v is not finite", p)
	}
	if err := checkSearch(k, radius); err != nil {
		return dst, err
	}
	s := search[Point, T]{k: k, keep: keep, convert: samePoint}
	s.startOnPlane(p, radius)
	return s.run(dst, &t.index), nil
}

func samePoint(p Point) Point { return p }

// AppendWithin appends to dst every item at most radius from p, nearest first.
// It is [Tree.AppendNearest] with no limit on k and no filter.
func (t *Tree[T]) AppendWithin(dst []Hit[Point, T], p Point, radius float64) ([]Hit[Point, T], error) {
	return t.AppendNearest(dst, p, math.MaxInt, radius, nil)
}
