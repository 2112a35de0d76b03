package quadtree

import "github.com/sysalgo/sysalgo/internal/region"

// A guard stops a walk whose caller changes the tree meanwhile. A change moves
// items between leaves, so the walk would miss some and repeat others.
type guard struct {
	changes *uint64
	atStart uint64
}

func (x *index[T]) guard() guard { return guard{&x.changes, x.changes} }

// unchanged returns true, or panics.
func (g guard) unchanged() bool {
	if *g.changes != g.atStart {
		panic("quadtree: a Tree or Globe was changed during a loop or search over it: loop over a Clone, or make the changes afterwards")
	}
	return true
}

// An area is what a walk selects: the points in a rectangle, which is not empty,
// that are also in a shape if there is one. The rectangle steers the walk, and
// is tested with no call.
type area struct {
	Rect
	shape *region.Polygon
	guard guard
}

// relateShape says how much of a box lies in the shape.
func (a *area) relateShape(box *Rect) region.Relation {
	if a.shape == nil {
		return region.Inside
	}
	return a.shape.Relate(region.Box{South: box.Min.Y, West: box.Min.X, North: box.Max.Y, East: box.Max.X})
}

func (a *area) shapeHolds(p Point) bool {
	return a.shape == nil || a.shape.Contains(region.Point{Lat: p.Y, Lon: p.X})
}

// The walks report false once yield has.

func (n *node[T]) all(g guard, yield func(Point, T) bool) bool {
	if b := n.branch; b != nil {
		for i := range b.children {
			b.children[i].prefetch()
		}
		return b.children[0].all(g, yield) && b.children[1].all(g, yield) && b.children[2].all(g, yield) && b.children[3].all(g, yield)
	}
	for _, it := range n.items {
		if !yield(it.point, it.value) || !g.unchanged() {
			return false
		}
	}
	return true
}

// in yields the items in a.
func (n *node[T]) in(a *area, yield func(Point, T) bool) bool {
	relation := a.relateShape(&n.box)
	if relation == region.Outside {
		return true
	}
	if relation == region.Inside && a.covers(&n.box) {
		return n.all(a.guard, yield)
	}
	if b := n.branch; b != nil {
		var buf [4]*node[T]
		for _, child := range b.meeting(&a.Rect, &buf) {
			if !child.in(a, yield) {
				return false
			}
		}
		return true
	}
	if n.overflows() {
		return !a.holds(n.box.Min) || !a.shapeHolds(n.box.Min) || n.all(a.guard, yield)
	}
	// Choosing first and yielding after keeps unpredictable jumps out of both loops.
	var chosen [leafSize + 1]uint8
	items, count := n.items, 0
	for i := range items {
		chosen[count] = uint8(i)
		count += a.countPoint(items[i].point)
	}
	for _, i := range chosen[:count] {
		if it := &items[i]; (relation == region.Inside || a.shapeHolds(it.point)) && (!yield(it.point, it.value) || !a.guard.unchanged()) {
			return false
		}
	}
	return true
}

// countIn returns the number of items in r, which must not be empty.
func (n *node[T]) countIn(r *Rect) int {
	if r.covers(&n.box) {
		return n.len()
	}
	count := 0
	if b := n.branch; b != nil {
		for i := range b.children {
			if child := &b.children[i]; r.meets(&child.box) {
				count += child.countIn(r)
			}
		}
	} else if !n.overflows() {
		for i := range n.items {
			count += r.countPoint(n.items[i].point)
		}
	}
	return count
}

// meeting returns the children whose boxes meet r, and prefetches them.
func (b *branch[T]) meeting(r *Rect, buf *[4]*node[T]) []*node[T] {
	count := 0
	for i := range b.children {
		if child := &b.children[i]; r.meets(&child.box) {
			child.prefetch()
			buf[count] = child
			count++
		}
	}
	return buf[:count]
}

// countPoint is 1 if r holds p and 0 if not, without a jump.
func (r *Rect) countPoint(p Point) int {
	return bit(r.Min.X <= p.X) & bit(p.X <= r.Max.X) & bit(r.Min.Y <= p.Y) & bit(p.Y <= r.Max.Y)
}

// cells yields the cells that tile slot, with the empty ones that a branch skips.
func (n *node[T]) cells(slot Rect, g guard, yield func(Rect) bool) bool {
	b := n.branch
	if b == nil {
		return yield(slot) && g.unchanged()
	}
	mid := slot.center()
	for q := range b.children {
		child := &b.children[q]
		if slot != b.cell {
			if child = n; q != quadrant(mid, n.box.Min) {
				child = new(node[T])
			}
		}
		if !child.cells(slot.quarter(mid, q), g, yield) {
			return false
		}
	}
	return true
}
