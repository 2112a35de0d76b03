package quadtree

import "slices"

// The layout, which Tree, Globe and Tracker share.
//
// A node is a leaf, with its items in one slice, or points to a branch, which
// holds its four children side by side. On 64-bit machines a node is one cache
// line and a branch is five.
//
// Every node has a box around its points, which is usually much smaller than
// its cell. Searches prune by boxes and updates steer by cells. A box does not
// shrink on every delete, but it never reaches outside its cell.
//
// A branch always has points in two or more quarters. Its cell is the smallest
// that holds its box, and may lie many halvings below its slot, the quarter of
// the parent in which it hangs. So there are fewer branches than points,
// however close the points are.
//
// No split can part items at one point. A leaf of those grows without limit,
// and is called a pile once it is over leafSize.

const (
	leafSize  = 48           // a leaf splits above this
	mergeSize = leafSize / 2 // a branch becomes a leaf at this; the gap prevents thrashing
)

type item[T comparable] struct {
	point Point
	value T
}

type node[T comparable] struct {
	box    Rect // meaningless in an empty leaf
	branch *branch[T]
	items  []item[T]
}

type branch[T comparable] struct {
	mid   Point
	count int
	cell  Rect
	_     int // keeps the children on cache lines
	kids  [4]node[T]
}

// An index is the tree itself. Its methods trust that points are in bounds.
type index[T comparable] struct {
	root  node[T]
	piles map[Point]*pileIndex[T]
}

func newBranch[T comparable](cell Rect, count int) *branch[T] {
	return &branch[T]{mid: cell.center(), count: count, cell: cell}
}

func (b *branch[T]) child(p Point) *node[T] {
	return &b.kids[quadrant(b.mid, p)&3]
}

// slot returns the quarter of b in which p lies, or bounds above the root.
func (b *branch[T]) slot(bounds *Rect, p Point) Rect {
	if b == nil {
		return *bounds
	}
	return b.cell.quarter(b.mid, quadrant(b.mid, p))
}

func (n *node[T]) len() int {
	if n.branch != nil {
		return n.branch.count
	}
	return len(n.items)
}

func (n *node[T]) empty() bool { return n.branch == nil && len(n.items) == 0 }

func (n *node[T]) isPile() bool { return len(n.items) > leafSize }

func (x *index[T]) insert(bounds *Rect, p Point, v T) {
	var parent *branch[T]
	n := &x.root
	for n.branch != nil {
		if !n.box.holds(p) {
			n.stretch(parent, bounds, p)
		}
		parent = n.branch
		parent.count++
		n = parent.child(p)
	}
	switch {
	case len(n.items) == 0:
		n.box = Rect{p, p}
	case len(n.items) < leafSize:
		n.box = n.box.with(p)
	case !n.isPile():
		var buf [leafSize + 1]item[T]
		*n = build(parent.slot(bounds, p), append(append(buf[:0], n.items...), item[T]{p, v}))
		return
	case p == n.box.Min:
		if pile := x.piles[p]; pile != nil {
			pile.add(v)
		}
	default:
		n.fork(parent.slot(bounds, p).narrow(n.box.with(p)), p)
		n.branch.count++
		n = n.branch.child(p)
		n.box = Rect{p, p}
	}
	n.push(item[T]{p, v})
}

// stretch makes room for p in a branch whose box does not hold it.
func (n *node[T]) stretch(parent *branch[T], bounds *Rect, p Point) {
	box := n.box.with(p)
	if !n.branch.cell.owns(p) {
		if cell := parent.slot(bounds, p).narrow(box); cell != n.branch.cell {
			n.fork(cell, p)
		}
	}
	n.box = box
}

// fork moves n under a new branch, whose cell parts it from p.
func (n *node[T]) fork(cell Rect, p Point) {
	b := newBranch[T](cell, n.len())
	*b.child(n.box.Min) = *n
	*n = node[T]{box: n.box.with(p), branch: b}
}

// push appends to a leaf. It grows the slice by less than append would, because
// spare room in leaves is most of a tree's overhead.
func (n *node[T]) push(it item[T]) {
	if size := len(n.items); size == cap(n.items) {
		n.items = append(slices.Grow([]item[T](nil), size+size/3+4), n.items...)
	}
	n.items = append(n.items, it)
}

// remove deletes one item from under n, and merges the nodes that this leaves
// nearly empty.
func (x *index[T]) remove(n *node[T], p Point, v T) bool {
	b := n.branch
	if b == nil {
		return x.removeFromLeaf(n, p, v)
	}
	child := b.child(p)
	if !x.remove(child, p, v) {
		return false
	}
	b.count--
	if b.count <= mergeSize {
		items := n.appendItems(make([]item[T], 0, b.count))
		*n = node[T]{box: boxAround(items), items: items}
	} else if child.empty() {
		for i := range b.kids {
			if b.kids[i].len() == b.count {
				*n = b.kids[i]
			}
		}
	}
	return true
}

func (x *index[T]) removeFromLeaf(n *node[T], p Point, v T) bool {
	var i int
	if n.isPile() {
		i = x.takeFromPile(n, p, v)
	} else {
		i = n.find(p, v)
	}
	if i < 0 {
		return false
	}
	last := len(n.items) - 1
	n.items[i] = n.items[last]
	n.items[last] = item[T]{} // let the value be collected
	n.items = n.items[:last]
	shrink := last <= cap(n.items)/4
	if shrink {
		n.items = append([]item[T](nil), n.items...)
	}
	if last >= leafSize && (shrink || !n.isPile()) {
		x.dropPileIndex(p)
	}
	return true
}

// find returns the position of an item in a leaf, or -1.
func (n *node[T]) find(p Point, v T) int {
	for i := range n.items {
		if it := &n.items[i]; it.point == p && it.value == v {
			return i
		}
	}
	return -1
}

// moveInPlace changes the point of an item, which must exist. It reports false,
// with the item still at from, if the two points belong in different leaves.
func (x *index[T]) moveInPlace(from, to Point, v T) bool {
	n := &x.root
	for b := n.branch; b != nil; b = n.branch {
		if !n.box.holds(to) {
			if !b.cell.owns(to) {
				return false
			}
			n.box = n.box.with(to)
		}
		if n = b.child(from); n != b.child(to) {
			return false
		}
	}
	if n.isPile() {
		return false
	}
	n.items[n.find(from, v)].point = to
	n.box = n.box.with(to)
	return true
}

func (n *node[T]) appendItems(dst []item[T]) []item[T] {
	if b := n.branch; b != nil {
		for i := range b.kids {
			dst = b.kids[i].appendItems(dst)
		}
	}
	return append(dst, n.items...)
}

func (n *node[T]) clone() node[T] {
	c := node[T]{box: n.box, items: slices.Clone(n.items)}
	if b := n.branch; b != nil {
		c.branch = newBranch[T](b.cell, b.count)
		for i := range b.kids {
			c.branch.kids[i] = b.kids[i].clone()
		}
	}
	return c
}
