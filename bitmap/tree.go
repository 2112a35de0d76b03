package bitmap

import (
	"iter"
	"math"
	"slices"
)

const (
	maxNode = 128 // a node with more entries is split
	minNode = 32  // a node with fewer is joined to a neighbour
)

// A tree is a B+ tree of whole IDs. It holds only a few IDs of any one
// block (see maxLoose), and its leaves are cut only between blocks, so the IDs
// of one block are always one run of one leaf.
type tree struct {
	root node
	len  int
}

// In a leaf, ids are the members and kids is nil. In an inner node, kids[i]
// covers the IDs from ids[i], which starts a block, to just below ids[i+1].
// ids[0] is the start of what the node itself covers.
type node struct {
	ids  []uint64
	kids []node
}

func (n *node) kidFor(id uint64) int { return floor(n.ids, id) }

// leaf returns the members of the leaf that covers id, and the greatest ID
// that it covers.
func (t *tree) leaf(id uint64) (ids []uint64, last uint64) {
	n, last := &t.root, uint64(math.MaxUint64)
	for n.kids != nil {
		i := n.kidFor(id)
		if i+1 < len(n.ids) {
			last = n.ids[i+1] - 1
		}
		n = &n.kids[i]
	}
	return n.ids, last
}

func (t *tree) contains(id uint64) bool {
	ids, _ := t.leaf(id)
	return has(ids, id)
}

// last returns the greatest member, or 0 if there is none.
func (t *tree) last() uint64 {
	ids, _ := t.leaf(math.MaxUint64)
	if len(ids) == 0 {
		return 0
	}
	return ids[len(ids)-1]
}

// block returns the members of the block that starts at base. The slice is
// good until the tree changes.
func (t *tree) block(base uint64) []uint64 {
	ids, _ := t.leaf(base)
	ids = ids[countBelow(ids, base):]
	return ids[:runLen(ids, base)]
}

// runLen returns how many IDs at the front of ids are in the block at base.
func runLen(ids []uint64, base uint64) int {
	for i, id := range ids {
		if baseOf(id) != base {
			return i
		}
	}
	return len(ids)
}

// between yields the members from lo to hi, in order, as non-empty slices.
func (t *tree) between(lo, hi uint64) iter.Seq[[]uint64] {
	return func(yield func([]uint64) bool) {
		for from := lo; from <= hi; {
			ids, last := t.leaf(from)
			ids = ids[countBelow(ids, from):countUpTo(ids, hi)]
			if len(ids) > 0 && !yield(ids) || last >= hi {
				return
			}
			from = last + 1
		}
	}
}

// flatten returns a copy of the members, in order.
func (t *tree) flatten() []uint64 {
	all := make([]uint64, 0, t.len)
	for ids := range t.between(0, math.MaxUint64) {
		all = append(all, ids...)
	}
	return all
}

// insert adds id. It returns how many members id's block then has, or 0 if id
// was already there.
func (t *tree) insert(id uint64) (inBlock int) {
	inBlock = t.root.insert(id)
	t.len += one(inBlock > 0)
	if len(t.root.ids) > maxNode {
		t.root = node{ids: []uint64{0}, kids: []node{t.root}}
		t.root.split(0)
	}
	return inBlock
}

func (n *node) insert(id uint64) (inBlock int) {
	if n.kids != nil {
		i := n.kidFor(id)
		inBlock = n.kids[i].insert(id)
		if len(n.kids[i].ids) > maxNode {
			n.split(i)
		}
		return inBlock
	}
	i := countBelow(n.ids, id)
	if i < len(n.ids) && n.ids[i] == id {
		return 0
	}
	n.ids = insertAt(n.ids, i, id)
	return runLen(n.ids[runStart(n.ids, i):], baseOf(id))
}

// runStart returns the index of the first ID in the same block as ids[i].
func runStart(ids []uint64, i int) int {
	for i > 0 && baseOf(ids[i-1]) == baseOf(ids[i]) {
		i--
	}
	return i
}

// split cuts kids[i] in two, at the start of the block in its middle.
func (n *node) split(i int) {
	kid := n.kids[i]
	mid := runStart(kid.ids, len(kid.ids)/2)
	n.kids[i] = kid.copyOf(0, mid)
	n.kids = insertAt(n.kids, i+1, kid.copyOf(mid, len(kid.ids)))
	n.ids = insertAt(n.ids, i+1, baseOf(kid.ids[mid]))
}

// copyOf returns a node with n's entries from i to just below j.
func (n *node) copyOf(i, j int) node {
	part := node{ids: slices.Clone(n.ids[i:j])}
	if n.kids != nil {
		part.kids = slices.Clone(n.kids[i:j])
	}
	return part
}

// delete removes the members from lo to hi, which are in one block, and
// returns how many there were.
func (t *tree) delete(lo, hi uint64) int {
	removed := t.root.delete(lo, hi)
	t.len -= removed
	if len(t.root.kids) == 1 {
		t.root = t.root.kids[0]
	}
	return removed
}

func (n *node) delete(lo, hi uint64) (removed int) {
	if n.kids != nil {
		i := n.kidFor(lo)
		removed = n.kids[i].delete(lo, hi)
		if len(n.kids[i].ids) < minNode {
			n.join(max(i-1, 0))
		}
		return removed
	}
	i := countBelow(n.ids, lo)
	for i+removed < len(n.ids) && n.ids[i+removed] <= hi {
		removed++
	}
	n.ids = trim(slices.Delete(n.ids, i, i+removed))
	return removed
}

// join makes one node of kids[i] and kids[i+1], or two even ones if that
// would be too large.
func (n *node) join(i int) {
	left, right := n.kids[i], n.kids[i+1]
	n.kids[i] = node{slices.Concat(left.ids, right.ids), slices.Concat(left.kids, right.kids)}
	n.kids = trim(slices.Delete(n.kids, i+1, i+2))
	n.ids = trim(slices.Delete(n.ids, i+1, i+2))
	if len(n.kids[i].ids) > maxNode {
		n.split(i)
	}
}

// buildTree returns a tree with a copy of the sorted ids, in linear time.
func buildTree(ids []uint64) tree {
	if len(ids) == 0 {
		return tree{}
	}
	level := node{ids: ids}
	for len(level.ids) > maxNode {
		var above node
		for i, end := 0, len(level.ids); i < end; {
			j := end
			if end-i > maxNode {
				j = runStart(level.ids, i+min(maxNode, (end-i)/2))
			}
			above.ids = append(above.ids, baseOf(level.ids[i]))
			above.kids = append(above.kids, level.copyOf(i, j))
			i = j
		}
		above.ids[0] = 0
		level = above
	}
	return tree{level.copyOf(0, len(level.ids)), len(ids)}
}

func (t *tree) clone() tree { return tree{t.root.clone(), t.len} }

func (n *node) clone() node {
	c := n.copyOf(0, len(n.ids))
	for i := range c.kids {
		c.kids[i] = c.kids[i].clone()
	}
	return c
}
