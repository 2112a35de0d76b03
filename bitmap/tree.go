package bitmap

import (
	"math"
	"slices"
)

// maxKids is the most kids of an inner node. Like a leaf, it is split when it
// has too many, and joined to a neighbour below a quarter of that.
const maxKids = 128

// A tree is a B+ tree of loose IDs or of pages, and is its own root. A small
// one is just a sorted slice. Leaves are cut only between blocks, so the items
// of a block lie together. No leaf but the root is empty.
//
// The tree finds the leaf. Its user searches and edits the items, and then
// calls mend.
type tree[T any] struct {
	items []T
	inner *inner[T] // nil in a leaf
}

type inner[T any] struct {
	kids []tree[T]
	fence
}

// newInner returns a node with a copy of the kids and of where they start.
func newInner[T any](starts []uint64, kids []tree[T]) tree[T] {
	n := &inner[T]{slices.Clone(kids), fence{starts: slices.Clone(starts)}}
	n.survey()
	return tree[T]{inner: n}
}

// A shape is what a tree must know of its items.
type shape[T any] struct {
	maxLeaf int
	id      func(*T) uint64
}

// cut returns the index of the first item in the same block as items[i], and
// the start of that block.
func (s *shape[T]) cut(items []T, i int) (at int, base uint64) {
	base = baseOf(s.id(&items[i]))
	for i > 0 && s.id(&items[i-1]) >= base {
		i--
	}
	return i, base
}

// leaf returns the leaf that covers id.
func (t *tree[T]) leaf(id uint64) *tree[T] {
	for t.inner != nil {
		t = &t.inner.kids[t.inner.kid(id)]
	}
	return t
}

// span returns the items of the leaf that covers id, and what else it covers.
func (t *tree[T]) span(id uint64) (items []T, first, last uint64) {
	last = math.MaxUint64
	for t.inner != nil {
		starts := t.inner.starts
		i := t.inner.kid(id)
		if first = starts[i]; i+1 < len(starts) {
			last = starts[i+1] - 1
		}
		t = &t.inner.kids[i]
	}
	return t.items, first, last
}

func (t *tree[T]) empty() bool { return len(t.items) == 0 && t.inner == nil }

// clone returns a tree of the same shape, with a shallow copy of each item.
func (t *tree[T]) clone() tree[T] {
	if t.inner == nil {
		return tree[T]{items: slices.Clone(t.items)}
	}
	n := &inner[T]{make([]tree[T], len(t.inner.kids)), t.inner.fence}
	n.starts = slices.Clone(n.starts)
	for i := range n.kids {
		n.kids[i] = t.inner.kids[i].clone()
	}
	return tree[T]{inner: n}
}

// roughLen returns the number of items, to within a factor of four a level.
func (t *tree[T]) roughLen() int {
	leaves := 1
	for ; t.inner != nil; t = &t.inner.kids[0] {
		leaves *= len(t.inner.kids)
	}
	return leaves * len(t.items)
}

// fill returns how many entries the node has, and the most that it may have.
func (t *tree[T]) fill(s *shape[T]) (n, most int) {
	if t.inner != nil {
		return len(t.inner.kids), maxKids
	}
	return len(t.items), s.maxLeaf
}

// mend splits and joins nodes as need be, after an edit of the leaf that
// covers id.
func (t *tree[T]) mend(id uint64, s *shape[T]) {
	t.mendKids(id, s)
	if n, most := t.fill(s); n > most {
		*t = newInner([]uint64{0}, []tree[T]{*t})
		t.inner.split(0, s)
	} else if n == 1 && t.inner != nil {
		*t = t.inner.kids[0]
	}
}

func (t *tree[T]) mendKids(id uint64, s *shape[T]) {
	if t.inner == nil {
		return
	}
	i := t.inner.kid(id)
	t.inner.kids[i].mendKids(id, s)
	if n, most := t.inner.kids[i].fill(s); n < most/4 {
		i = max(i-1, 0)
		t.inner.join(i)
	}
	if n, most := t.inner.kids[i].fill(s); n > most {
		t.inner.split(i, s)
	}
}

// split cuts kids[i] in two.
func (n *inner[T]) split(i int, s *shape[T]) {
	var right tree[T]
	var start uint64
	if left := &n.kids[i]; left.inner != nil {
		starts, kids, mid := left.inner.starts, left.inner.kids, len(left.inner.kids)/2
		*left, right, start = newInner(starts[:mid], kids[:mid]), newInner(starts[mid:], kids[mid:]), starts[mid]
	} else {
		var mid int
		mid, start = s.cut(left.items, len(left.items)/2)
		left.items, right.items = slices.Clone(left.items[:mid]), slices.Clone(left.items[mid:])
	}
	n.kids, n.starts = insertAt(n.kids, i+1, right), insertAt(n.starts, i+1, start)
	n.survey()
}

// join makes one node of kids[i] and kids[i+1].
func (n *inner[T]) join(i int) {
	if left, right := &n.kids[i], n.kids[i+1]; left.inner != nil {
		*left = newInner(slices.Concat(left.inner.starts, right.inner.starts), slices.Concat(left.inner.kids, right.inner.kids))
	} else {
		left.items = slices.Concat(left.items, right.items)
	}
	n.kids, n.starts = deleteAt(n.kids, i+1, i+2), deleteAt(n.starts, i+1, i+2)
	n.survey()
}

// A stream reads a tree's items in order, a leaf at a time. It is good until
// the tree changes.
type stream[T any] struct {
	tree *tree[T]
	rest []T    // the unread part of a leaf; empty only at the end
	last uint64 // the greatest ID that the leaf covers
}

// start goes to the start of the leaf of t that covers id.
func (s *stream[T]) start(t *tree[T], id uint64) {
	s.tree = t
	s.rest, _, s.last = t.span(id)
}

// take reads n items, which must be in rest.
func (s *stream[T]) take(n int) []T {
	taken := s.rest[:n]
	if s.rest = s.rest[n:]; len(s.rest) == 0 && s.last != math.MaxUint64 {
		s.start(s.tree, s.last+1)
	}
	return taken
}
