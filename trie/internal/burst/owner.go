package burst

import (
	"slices"
	"sync/atomic"
)

// An owner marks the nodes that one Tree may change in place. After a snapshot
// both Trees get a new one, so each copies a node the first time that it changes
// it. A Tree that never had a snapshot shares nothing, and its owner is 0.
type owner uint64

var owners atomic.Uint64

func newOwner() owner { return owner(owners.Add(1)) }

// Snapshot returns a copy of t that shares its nodes until they change. It leaves
// the change of owner to t's next writer, so that readers may call it together.
func (t *Tree[V]) Snapshot() Tree[V] {
	t.shared.Store(true)
	return Tree[V]{root: t.root, owner: newOwner()}
}

// ownRoot starts every change to a Tree that is not empty.
func (t *Tree[V]) ownRoot() {
	if t.shared.Load() {
		t.shared.Store(false)
		t.owner = newOwner()
	}
	ownBranch(&t.root, t.owner)
}

// ownBranch and ownLeaf make a node safe for o to change. They are the
// copy-on-write gate: every change passes it at each node on its way down.
func ownBranch[V any](b **branch[V], o owner) {
	if (*b).owner != o {
		*b = (*b).copyFor(o)
	}
}

func ownLeaf[V any](l **leaf[V], o owner) {
	if (*l).owner != o {
		*l = (*l).copyFor(o)
	}
}

// copyFor returns a copy of b that shares its children.
func (b *branch[V]) copyFor(o owner) *branch[V] {
	dup := *b
	dup.owner, dup.children = o, append(dup.inline[:0], b.children...)
	return &dup
}

// copyFor returns a copy of l that shares its keys, but no room for more.
func (l *leaf[V]) copyFor(o owner) *leaf[V] {
	dup := *l
	dup.owner, dup.long = o, slices.Clip(l.long)
	dup.values = append(make([]V, 0, min(l.len()+1, leafKeys)), l.values...)
	dup.buf.Reset()
	return &dup
}

// clone returns a copy of b that shares no node with it.
func (b *branch[V]) clone() *branch[V] {
	dup := b.copyFor(0)
	for i, c := range dup.children {
		switch {
		case c.leaf != nil:
			dup.children[i].leaf = dup.joinLeaves(c)
		case c.branch != nil:
			dup.children[i].branch = c.branch.clone()
		}
	}
	return dup
}
