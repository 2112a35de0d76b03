// Package btree holds the two halves of a bitmap in order: its loose [IDs] and
// its [Pages]. Each is a B+ tree.
//
// A node is a slice of items, or a pointer to an inner node:
//
//	Tree   items []T   the sorted items of a leaf
//	       inner ───►  children []Tree     the nodes below, by value
//	                   starts   []uint64   the first ID that each covers
//	                   childAt  [256]uint8 a guess at the child, from the ID
//
// The root is such a node too, so a small tree is just a sorted slice. Leaves are
// cut only between blocks, so the items of a block lie together. No leaf but the
// root is empty.
package btree

import (
	"math"
	"reflect"
	"slices"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// maxChildren is the most children of an inner node. Like a leaf, it is split when it
// has too many, and joined to a neighbour below a quarter of that.
const maxChildren = 128

// A Tree is what [IDs] and [Pages] have in common. It finds the leaf. They search
// and edit its items, and then call rebalance. The zero Tree is empty.
type Tree[T any] struct {
	items []T
	inner *inner[T] // nil in a leaf
}

type inner[T any] struct {
	children []Tree[T]
	index
}

// newInner returns a node with a copy of the children and of where they start.
func newInner[T any](starts []uint64, children []Tree[T]) Tree[T] {
	n := &inner[T]{slices.Clone(children), index{starts: slices.Clone(starts)}}
	n.reindex()
	return Tree[T]{inner: n}
}

// A kind is what a tree must know of its items.
type kind[T any] struct {
	maxLeaf int
	id      func(*T) uint64
}

// cut returns the index of the first item in the same block as items[i], and
// the start of that block.
func (k *kind[T]) cut(items []T, i int) (at int, base uint64) {
	base = page.BaseOf(k.id(&items[i]))
	for i > 0 && k.id(&items[i-1]) >= base {
		i--
	}
	return i, base
}

// leaf returns the leaf that covers id.
func (t *Tree[T]) leaf(id uint64) *Tree[T] {
	for t.inner != nil {
		t = &t.inner.children[t.inner.child(id)]
	}
	return t
}

// span returns the items of the leaf that covers id, and what else it covers.
func (t *Tree[T]) span(id uint64) (items []T, first, last uint64) {
	last = math.MaxUint64
	for t.inner != nil {
		starts := t.inner.starts
		i := t.inner.child(id)
		if first = starts[i]; i+1 < len(starts) {
			last = starts[i+1] - 1
		}
		t = &t.inner.children[i]
	}
	return t.items, first, last
}

// Empty reports whether t has no items.
func (t *Tree[T]) Empty() bool { return len(t.items) == 0 && t.inner == nil }

// Flat reports whether t is a single leaf.
func (t *Tree[T]) Flat() bool { return t.inner == nil }

// Leaf returns the items of a Flat tree.
func (t *Tree[T]) Leaf() []T { return t.items }

// Clone returns a tree of the same kind, with a shallow copy of each item.
func (t *Tree[T]) Clone() Tree[T] {
	if t.inner == nil {
		return Tree[T]{items: slices.Clone(t.items)}
	}
	n := &inner[T]{make([]Tree[T], len(t.inner.children)), t.inner.index}
	n.starts = slices.Clone(n.starts)
	for i := range n.children {
		n.children[i] = t.inner.children[i].Clone()
	}
	return Tree[T]{inner: n}
}

// Bytes returns the size of the nodes below t and of its items, but not of what
// the items point to.
func (t *Tree[T]) Bytes() int {
	if t.inner == nil {
		return cap(t.items) * sizeOf[T]()
	}
	n := sizeOf[inner[T]]() + cap(t.inner.starts)*sizeOf[uint64]() + cap(t.inner.children)*sizeOf[Tree[T]]()
	for i := range t.inner.children {
		n += t.inner.children[i].Bytes()
	}
	return n
}

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }

// ApproxLen returns the number of items, to within a factor of four a level.
func (t *Tree[T]) ApproxLen() int {
	leaves := 1
	for ; t.inner != nil; t = &t.inner.children[0] {
		leaves *= len(t.inner.children)
	}
	return leaves * len(t.items)
}

// fill returns how many entries the node has, and the most that it may have.
func (t *Tree[T]) fill(k *kind[T]) (n, most int) {
	if t.inner != nil {
		return len(t.inner.children), maxChildren
	}
	return len(t.items), k.maxLeaf
}

// rebalance splits and joins nodes as need be, after an edit of the leaf that
// covers id.
func (t *Tree[T]) rebalance(id uint64, k *kind[T]) {
	t.rebalanceChildren(id, k)
	if n, most := t.fill(k); n > most {
		*t = newInner([]uint64{0}, []Tree[T]{*t})
		t.inner.split(0, k)
	} else if n == 1 && t.inner != nil {
		*t = t.inner.children[0]
	}
}

func (t *Tree[T]) rebalanceChildren(id uint64, k *kind[T]) {
	if t.inner == nil {
		return
	}
	i := t.inner.child(id)
	t.inner.children[i].rebalanceChildren(id, k)
	if n, most := t.inner.children[i].fill(k); n < most/4 {
		i = max(i-1, 0)
		t.inner.join(i)
	}
	if n, most := t.inner.children[i].fill(k); n > most {
		t.inner.split(i, k)
	}
}

// split cuts children[i] in two.
func (n *inner[T]) split(i int, k *kind[T]) {
	var right Tree[T]
	var start uint64
	if left := &n.children[i]; left.inner != nil {
		starts, children, mid := left.inner.starts, left.inner.children, len(left.inner.children)/2
		*left, right, start = newInner(starts[:mid], children[:mid]), newInner(starts[mid:], children[mid:]), starts[mid]
	} else {
		var mid int
		mid, start = k.cut(left.items, len(left.items)/2)
		left.items, right.items = slices.Clone(left.items[:mid]), slices.Clone(left.items[mid:])
	}
	n.children, n.starts = sorted.Insert(n.children, i+1, right), sorted.Insert(n.starts, i+1, start)
	n.reindex()
}

// join makes one node of children[i] and children[i+1].
func (n *inner[T]) join(i int) {
	if left, right := &n.children[i], n.children[i+1]; left.inner != nil {
		*left = newInner(slices.Concat(left.inner.starts, right.inner.starts), slices.Concat(left.inner.children, right.inner.children))
	} else {
		left.items = slices.Concat(left.items, right.items)
	}
	n.children, n.starts = sorted.Delete(n.children, i+1, i+2), sorted.Delete(n.starts, i+1, i+2)
	n.reindex()
}
