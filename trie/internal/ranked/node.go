package ranked

import (
	"slices"
	"unicode/utf8"
)

// A node is a node of a radix tree in which every word is a leaf.
//
// Each node carries the entry of the best word below it, and children are kept
// best first. So the best word is always down the first children, and the
// runner-up is next to that path. The borrowed key also spells the node's own
// path, which needs no storage of its own.
//
// Every node but the root has two or more children, or none. Without a value,
// a node is the size of a cache line, and its three sets let a search for typos
// turn back without fetching another.
type node[V any] struct {
	Entry[V]
	children []node[V]
	depth    uint32    // the path to the node is Key[:depth]
	firsts   byteSet   // the label of every child
	letters  byteSet   // at least the bytes of every form below, from the label on
	lengths  lengthSet // of every form below
	label    byte      // how the path goes on from the parent's
	shared   bool      // whether another Tree may be reading children
}

// A byteSet is a set of bytes that cannot tell apart those 32 apart. That is
// enough for the letters of most alphabets to be ruled out one by one.
type byteSet uint32

const everyByte = ^byteSet(0)

func byteSetOf(c byte) byteSet { return 1 << (c % 32) }

// lettersOf returns at least the bytes of an edge, as far as the end of the form.
func lettersOf(edge string) (set byteSet) {
	const enough = 64 // so that to fork a long edge does not cost its length
	for i := 0; i < len(edge) && edge[i] != endOfForm; i++ {
		if i == enough {
			return everyByte
		}
		set |= byteSetOf(edge[i])
	}
	return set
}

// A lengthSet is a set of lengths in runes, which cannot tell apart those 16
// apart. Each further rune is one bit lower, as it is in an automaton's row.
type lengthSet uint16

const everyLength = ^lengthSet(0)

// makeLeaf turns a zero node into the leaf for e, which is yet to be attached.
func (n *node[V]) makeLeaf(e Entry[V]) {
	runes := uint(0)
	for i := 0; e.Key[i] != endOfForm; i++ {
		if utf8.RuneStart(e.Key[i]) {
			runes++
		}
	}
	n.Entry, n.depth, n.lengths = e, uint32(len(e.Key)), 1<<(-runes%16)
}

func (n *node[V]) isLeaf() bool { return n.firsts == 0 }

// edge returns the bytes that lead to n after its label, from a parent of the given depth.
func (n *node[V]) edge(from uint32) string { return n.Key[from+1 : n.depth] }

// index returns the place of the child whose label is c, or -1.
func (n *node[V]) index(c byte) int {
	if n.firsts&byteSetOf(c) != 0 {
		for i := range n.children {
			if n.children[i].label == c {
				return i
			}
		}
	}
	return -1
}

// own makes the children safe to change. It is the copy-on-write gate: every
// change passes it at each node on its way down.
func (n *node[V]) own() {
	if n.shared {
		n.children, n.shared = slices.Clone(n.children), false
		for i := range n.children {
			n.children[i].shared = true
		}
	}
}

// A shift is what a change did to the best word of a node. Once that stays, the
// nodes above have nothing to compare.
type shift int8

const (
	stayed shift = iota
	rose
	fell
)

// put sets the weight of a key that starts with the path to n, and adds it with
// the value v if it is new. If the weight falls, it starts d.
func put[V any, K Key](n *node[V], key K, weight uint64, v V, d *demotion[V]) (s shift, isNew bool) {
	n.own()
	from := int(n.depth)
	i := n.index(key[from])
	if i < 0 {
		n.addLeaf(Entry[V]{v, string(key), weight})
		return n.rerank(len(n.children)-1, rose), true
	}
	c := &n.children[i]
	if next, end := from+1, int(c.depth); next < end { // else leave the child's key unread: it is a cache miss
		if shared := next + commonPrefixLen(key[next:], c.Key[next:end]); shared < end {
			c.fork(shared)
		}
	}
	switch {
	case !c.isLeaf():
		s, isNew = put(c, key, weight, v, d)
		n.include(c)
	case weight > c.Weight:
		s, c.Weight = rose, weight
	case weight < c.Weight:
		d.start(&c.Entry)
		s, c.Weight = fell, weight
	}
	switch s {
	case rose:
		s = n.rerank(i, s)
	case fell:
		s = d.rerank(n, i)
	}
	return s, isNew
}

// addLeaf appends a leaf. Most nodes have few children, so room for them grows slowly.
func (n *node[V]) addLeaf(e Entry[V]) {
	size := len(n.children)
	if size == cap(n.children) {
		n.children = append(make([]node[V], 0, size+1+size/4), n.children...)
	}
	n.children = append(n.children, node[V]{})
	c := &n.children[size]
	c.makeLeaf(e)
	c.attach(int(n.depth))
	n.include(c)
}

// include adds a child to the sets of n.
func (n *node[V]) include(c *node[V]) {
	n.firsts |= byteSetOf(c.label)
	n.letters |= c.letters
	n.lengths |= c.lengths
}

// attach works out the label and sets of n, under a parent of the given depth.
func (n *node[V]) attach(from int) {
	n.label, n.letters = n.Key[from], lettersOf(n.Key[from:n.depth])
	if len(n.children) > 0 {
		n.firsts, n.lengths = 0, 0
		for i := range n.children {
			n.include(&n.children[i])
		}
	}
}

// fork puts a new node part of the way along the edge to n.
func (n *node[V]) fork(depth int) {
	n.children = append(make([]node[V], 0, 2), *n)
	below := &n.children[0]
	below.attach(depth)
	n.depth, n.firsts, n.shared = uint32(depth), byteSetOf(below.label), false
}

// rerank moves child i, whose best word rose or fell, to its place in the order.
func (n *node[V]) rerank(i int, s shift) shift {
	c, to := n.children, i
	for s == rose && to > 0 && c[i].outranks(&c[to-1].Entry) {
		to--
	}
	for s == fell && to+1 < len(c) && c[to+1].outranks(&c[i].Entry) {
		to++
	}
	if to != i {
		moved := c[i]
		if to < i {
			copy(c[to+1:], c[to:i])
		} else {
			copy(c[i:to], c[i+1:])
		}
		c[to] = moved
	}
	if i > 0 && to > 0 {
		return stayed
	}
	n.Entry = c[0].Entry
	return s
}

// walk visits every entry at or below the nodes, until visit returns false.
func walk[V any](nodes []node[V], visit func(*Entry[V]) bool) bool {
	for i := range nodes {
		if n := &nodes[i]; n.isLeaf() && !visit(&n.Entry) || !walk(n.children, visit) {
			return false
		}
	}
	return true
}

// cloneNodes copies the nodes and all below them. Keys never change, so they are shared.
func cloneNodes[V any](nodes []node[V]) []node[V] {
	nodes = slices.Clone(nodes)
	for i := range nodes {
		nodes[i].children, nodes[i].shared = cloneNodes(nodes[i].children), false
	}
	return nodes
}
