package quadtree

import "slices"

// The layout, which Tree, Globe, Tracker and Fences share.
//
// A node is a leaf, with its items in one slice, or points to a branch, which
// holds its four children side by side. The node, not the branch, has the point
// that picks a child, so each step down waits for memory only once.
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
// and is called an overflow leaf once it is over leafSize.

const (
	leafSize  = 96           // a leaf splits above this; a position in it must fit a byte
	mergeSize = leafSize / 2 // a branch becomes a leaf at this; the gap prevents thrashing
	keptRoom  = 8            // a leaf keeps this much room, so an item can come and go with no allocation
)

type item[T comparable] struct {
	point Point
	value T
}

type node[T comparable] struct {
	mid    Point // the centre of the branch's cell
	branch *branch[T]
	count  int  // of the items under the branch
	box    Rect // meaningless in an empty leaf
	items  []item[T]
}

type branch[T comparable] struct {
	children [4]node[T]
	cell     Rect
}

// An index is the tree itself. Its methods trust that points are in bounds.
type index[T comparable] struct {
	root     node[T]
	overflow map[Point]*overflowIndex[T]
	changes  uint64 // how often items have been added or removed, which a guard watches
}

// reset replaces all the items with those under root.
func (x *index[T]) reset(root node[T]) { *x = index[T]{root: root, changes: x.changes + 1} }

func newBranch[T comparable](cell Rect) node[T] {
	return node[T]{mid: cell.center(), branch: &branch[T]{cell: cell}}
}

func (n *node[T]) child(p Point) *node[T] {
	return &n.branch.children[quadrant(n.mid, p)&3]
}

// slot returns the quarter of n in which p lies. Above the root n is nil, and
// the slot is the bounds.
func (n *node[T]) slot(bounds *Rect, p Point) Rect {
	if n == nil {
		return *bounds
	}
	return n.branch.cell.quarter(n.mid, quadrant(n.mid, p))
}

func (n *node[T]) len() int { return n.count + len(n.items) }

func (n *node[T]) empty() bool { return n.len() == 0 }

func (n *node[T]) overflows() bool { return len(n.items) > leafSize }

func (x *index[T]) insert(bounds *Rect, p Point, v T) {
	x.changes++
	var parent *node[T]
	n := &x.root
	for n.branch != nil {
		if !n.box.holds(p) {
			n.expand(parent, bounds, p)
		}
		n.count++
		parent, n = n, n.child(p)
	}
	switch {
	case len(n.items) == 0:
		n.box = Rect{p, p}
	case len(n.items) < leafSize:
		n.box = n.box.with(p)
	case !n.overflows():
		var buf [leafSize + 1]item[T]
		*n = build(parent.slot(bounds, p), append(append(buf[:0], n.items...), item[T]{p, v}))
		return
	case p == n.box.Min:
		if values := x.overflow[p]; values != nil {
			values.add(v)
		}
	default:
		n.insertParent(parent.slot(bounds, p).narrow(n.box.with(p)), p)
		n.count++
		n = n.child(p)
		n.box = Rect{p, p}
	}
	n.push(item[T]{p, v})
}

// expand makes room for p in a branch whose box does not hold it.
func (n *node[T]) expand(parent *node[T], bounds *Rect, p Point) {
	box := n.box.with(p)
	if !n.branch.cell.owns(p) {
		if cell := parent.slot(bounds, p).narrow(box); cell != n.branch.cell {
			n.insertParent(cell, p)
		}
	}
	n.box = box
}

// insertParent moves n under a new branch, whose cell parts it from p.
func (n *node[T]) insertParent(cell Rect, p Point) {
	old := *n
	*n = newBranch[T](cell)
	n.box, n.count = old.box.with(p), old.len()
	*n.child(old.box.Min) = old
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
	child := n.child(p)
	if !x.remove(child, p, v) {
		return false
	}
	n.count--
	if n.count <= mergeSize {
		items := n.appendItems(make([]item[T], 0, n.count))
		*n = node[T]{box: boxAround(items), items: items}
	} else if child.empty() {
		for i := range b.children {
			if b.children[i].len() == n.count {
				*n = b.children[i]
				break
			}
		}
	}
	return true
}

func (x *index[T]) removeFromLeaf(n *node[T], p Point, v T) bool {
	var i int
	if n.overflows() {
		i = x.takeFromOverflow(n, p, v)
	} else {
		i = n.find(p, v)
	}
	if i < 0 {
		return false
	}
	x.changes++
	last := len(n.items) - 1
	n.items[i] = n.items[last]
	n.items[last] = item[T]{} // let the value be collected
	n.items = n.items[:last]
	shrink := last <= cap(n.items)/4 && (cap(n.items) > keptRoom || x.root.empty())
	if shrink {
		n.items = append([]item[T](nil), n.items...)
	}
	if last >= leafSize && (shrink || !n.overflows()) {
		x.dropOverflowIndex(p)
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

// move changes the point of an item, which must exist.
func (x *index[T]) move(bounds *Rect, from, to Point, v T) {
	if from != to && !x.moveInPlace(from, to, v) {
		x.remove(&x.root, from, v)
		x.insert(bounds, to, v)
	}
}

// moveInPlace is move within one leaf. It reports false, with the item still at
// from, if the two points belong in different leaves.
func (x *index[T]) moveInPlace(from, to Point, v T) bool {
	n := &x.root
	for b := n.branch; b != nil; b = n.branch {
		if !n.box.holds(to) {
			if !b.cell.owns(to) {
				return false
			}
			n.box = n.box.with(to)
		}
		child := n.child(from)
		if child != n.child(to) {
			return false
		}
		n = child
	}
	if n.overflows() {
		return false
	}
	n.items[n.find(from, v)].point = to
	n.box = n.box.with(to)
	return true
}

func (n *node[T]) appendItems(dst []item[T]) []item[T] {
	if b := n.branch; b != nil {
		for i := range b.children {
			dst = b.children[i].appendItems(dst)
		}
	}
	return append(dst, n.items...)
}

func (n *node[T]) clone() node[T] {
	c := *n
	c.items = slices.Clone(n.items)
	if b := n.branch; b != nil {
		c.branch = &branch[T]{cell: b.cell}
		for i := range b.children {
			c.branch.children[i] = b.children[i].clone()
		}
	}
	return c
}
