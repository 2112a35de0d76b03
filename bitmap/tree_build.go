package bitmap

import "slices"

// A treeBuilder makes a tree in linear time from items that come in order. Its
// user appends them to items, and calls spill when they are crowded.
type treeBuilder[T any] struct {
	items  []T
	leaves []tree[T]
	starts []uint64 // of the leaves
}

func (b *treeBuilder[T]) crowded(s *shape[T]) bool { return len(b.items) > s.maxLeaf*3/2 }

// spill moves items to leaves, until those that are left fit in one.
func (b *treeBuilder[T]) spill(s *shape[T]) {
	rest := b.items
	for len(rest) > s.maxLeaf {
		n, _ := s.cut(rest, min(s.maxLeaf, len(rest)-s.maxLeaf/2))
		b.addLeaf(rest[:n], s)
		rest = rest[n:]
	}
	b.items = slices.Delete(b.items, 0, len(b.items)-len(rest))
}

func (b *treeBuilder[T]) addLeaf(items []T, s *shape[T]) {
	b.starts = append(b.starts, baseOf(s.id(&items[0])))
	b.leaves = append(b.leaves, tree[T]{items: slices.Clone(items)})
}

// finish returns the tree, and leaves b ready for another.
func (b *treeBuilder[T]) finish(s *shape[T]) (root tree[T]) {
	switch {
	case len(b.items) == 0:
		return root
	case len(b.items) <= s.maxLeaf && len(b.leaves) == 0:
		root.items = slices.Clone(b.items)
	default:
		b.spill(s)
		b.addLeaf(b.items, s)
		b.starts[0] = 0
		root, b.starts, b.leaves = stack(b.starts, b.leaves), nil, nil
	}
	clear(b.items)
	b.items = b.items[:0]
	return root
}

// stack returns a tree over any number of kids, from two up.
func stack[T any](starts []uint64, kids []tree[T]) tree[T] {
	if len(kids) <= maxKids {
		return newInner(starts, kids)
	}
	var firsts []uint64
	var nodes []tree[T]
	for left := (len(kids) + maxKids - 1) / maxKids; left > 0; left-- {
		n := len(kids) / left
		firsts, nodes = append(firsts, starts[0]), append(nodes, newInner(starts[:n], kids[:n]))
		starts, kids = starts[n:], kids[n:]
	}
	return stack(firsts, nodes)
}
