package btree

import (
	"slices"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
)

// A Builder makes a tree in linear time from items that come in order. Its
// user appends them to Items, and calls Flush when it is Full.
type Builder[T any] struct {
	Items  []T
	kind   *kind[T]
	leaves []Tree[T]
	starts []uint64 // of the leaves
}

// IDsBuilder returns a builder of the tree in an [IDs].
func IDsBuilder() Builder[uint64] { return Builder[uint64]{kind: idKind} }

// PagesBuilder returns a builder of the tree in a [Pages].
func PagesBuilder() Builder[page.Page] { return Builder[page.Page]{kind: pageKind} }

// Extend adds a zero item, and returns it. That is quicker than to append one.
func (b *Builder[T]) Extend() *T {
	n := len(b.Items)
	if n == cap(b.Items) {
		b.Items = slices.Grow(b.Items, 1)
	}
	b.Items = b.Items[:n+1] // Flush and Finish clear what they drop
	return &b.Items[n]
}

// Full reports whether Items holds enough for Flush to make a leaf.
func (b *Builder[T]) Full() bool { return len(b.Items) > b.kind.maxLeaf*3/2 }

// Flush moves items to leaves, until those that are left fit in one.
func (b *Builder[T]) Flush() {
	rest := b.Items
	for len(rest) > b.kind.maxLeaf {
		n, _ := b.kind.cut(rest, min(b.kind.maxLeaf, len(rest)-b.kind.maxLeaf/2))
		b.addLeaf(rest[:n])
		rest = rest[n:]
	}
	b.Items = slices.Delete(b.Items, 0, len(b.Items)-len(rest))
}

func (b *Builder[T]) addLeaf(items []T) {
	b.starts = append(b.starts, page.BaseOf(b.kind.id(&items[0])))
	b.leaves = append(b.leaves, Tree[T]{items: slices.Clone(items)})
}

// Finish returns the tree, and leaves b ready for another.
func (b *Builder[T]) Finish() (root Tree[T]) {
	switch {
	case len(b.Items) == 0:
		return root
	case len(b.Items) <= b.kind.maxLeaf && len(b.leaves) == 0:
		root.items = slices.Clone(b.Items)
	default:
		b.Flush()
		b.addLeaf(b.Items)
		b.starts[0] = 0
		root, b.starts, b.leaves = stack(b.starts, b.leaves), nil, nil
	}
	clear(b.Items)
	b.Items = b.Items[:0]
	return root
}

// stack returns a tree over any number of children, from two up.
func stack[T any](starts []uint64, children []Tree[T]) Tree[T] {
	if len(children) <= maxChildren {
		return newInner(starts, children)
	}
	var firsts []uint64
	var nodes []Tree[T]
	for left := (len(children) + maxChildren - 1) / maxChildren; left > 0; left-- {
		n := len(children) / left
		firsts, nodes = append(firsts, starts[0]), append(nodes, newInner(starts[:n], children[:n]))
		starts, children = starts[n:], children[n:]
	}
	return stack(firsts, nodes)
}
