package trie

import "slices"

// A dictNode is a node of a radix tree in which every word is a leaf.
//
// Each node carries the key and weight of the best word below it, and
// children are kept best first. So the best word is always down the first
// children, and the runner-up is next to that path. The borrowed key also
// spells the node's own path, which needs no storage of its own.
//
// Every node but the root has two or more children, or none. A node is the
// size of a cache line.
type dictNode struct {
	children []dictNode
	depth    int       // the path to the node is key[:depth]
	firsts   byteSet   // the first byte of every child
	edge     edgeStart // how the path goes on from the parent's
	weight   uint64
	key      string
}

// An edgeStart is the first bytes of an edge. Most walks end among them, and
// so need not wait for the key to be fetched.
type edgeStart [4]byte

func edgeStartOf(rest string) (e edgeStart) {
	copy(e[:], rest)
	return e
}

// A byteSet is a set of bytes that cannot tell apart those 32 apart. That is
// enough for the letters of most alphabets to be ruled out one by one.
type byteSet uint32

const everyByte = ^byteSet(0)

func byteSetOf(c byte) byteSet { return 1 << (c % 32) }

// outranks reports whether the best word of n comes before that of o.
func (n *dictNode) outranks(o *dictNode) bool {
	return n.weight > o.weight || n.weight == o.weight && wordIn(n.key) < wordIn(o.key)
}

// index returns the place of the child whose edge starts with c, or -1.
func (n *dictNode) index(c byte) int {
	if n.firsts&byteSetOf(c) != 0 {
		for i := range n.children {
			if n.children[i].edge[0] == c {
				return i
			}
		}
	}
	return -1
}

// find returns the leaf with the given key, or nil.
func (n *dictNode) find(key []byte) *dictNode {
	for n.depth < len(key) {
		i := n.index(key[n.depth])
		if i < 0 {
			return nil
		}
		n = &n.children[i]
	}
	if n.key != string(key) {
		return nil
	}
	return n
}

// put sets the weight of a key that starts with the path to n.
// It reports whether the key is new.
func (n *dictNode) put(key []byte, weight uint64) (isNew bool) {
	first := key[n.depth]
	i := n.index(first)
	if i < 0 {
		own := string(key)
		n.children = append(n.children, dictNode{depth: len(key), edge: edgeStartOf(own[n.depth:]), weight: weight, key: own})
		n.firsts |= byteSetOf(first)
		n.rerank(len(n.children) - 1)
		return true
	}
	c := &n.children[i]
	if from := n.depth + 1; from < c.depth { // else leave the child's key unread: it is a cache miss
		if shared := from + commonPrefixLen(key[from:], c.key[from:c.depth]); shared < c.depth {
			c.fork(shared)
		}
	}
	if len(c.children) == 0 {
		c.weight = weight
	} else {
		isNew = c.put(key, weight)
	}
	n.rerank(i)
	return isNew
}

// fork puts a new node part of the way along the edge to n.
func (n *dictNode) fork(depth int) {
	below := *n
	below.edge = edgeStartOf(n.key[depth:])
	n.children = append(make([]dictNode, 0, 2), below)
	n.depth, n.firsts = depth, byteSetOf(below.edge[0])
}

// remove deletes a key that is below n.
func (n *dictNode) remove(key []byte) {
	i := n.index(key[n.depth])
	c := &n.children[i]
	if len(c.children) > 0 {
		c.remove(key)
		if len(c.children) == 1 {
			only := c.children[0]
			only.edge = edgeStartOf(only.key[n.depth:])
			*c = only
		}
		n.rerank(i)
		return
	}
	if len(n.children) == 1 { // the root, losing its last word
		*n = dictNode{}
		return
	}
	n.children = shrunk(slices.Delete(n.children, i, i+1))
	n.firsts = 0
	for j := range n.children {
		n.firsts |= byteSetOf(n.children[j].edge[0])
	}
	n.rerank(0)
}

// rerank moves child i to its place in the order, and takes up the best word.
func (n *dictNode) rerank(i int) {
	c, to := n.children, i
	for to > 0 && c[i].outranks(&c[to-1]) {
		to--
	}
	for to >= i && to+1 < len(c) && c[to+1].outranks(&c[i]) {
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
	n.key, n.weight = c[0].key, c[0].weight
}

// appendWords appends every word at or below the nodes.
func appendWords(dst []Suggestion, nodes []dictNode) []Suggestion {
	for i := range nodes {
		if n := &nodes[i]; len(n.children) > 0 {
			dst = appendWords(dst, n.children)
		} else {
			dst = append(dst, Suggestion{Word: wordIn(n.key), Weight: n.weight})
		}
	}
	return dst
}

// cloneNodes copies the nodes and all below them. Keys never change, so they are shared.
func cloneNodes(nodes []dictNode) []dictNode {
	nodes = slices.Clone(nodes)
	for i := range nodes {
		nodes[i].children = cloneNodes(nodes[i].children)
	}
	return nodes
}
