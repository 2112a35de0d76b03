package ranked

import (
	"errors"
	"iter"
	"slices"
	"sync"
)

// Build returns a Tree of the entries, or an error if a key is too long or comes
// twice. It sorts them by one byte of the key at a time, as a radix sort does, so
// it makes each node once and searches for nothing. The loop over the entries runs
// in the caller's goroutine, and then the children of the root are built in parallel.
func Build[V any](entries iter.Seq[Entry[V]]) (t Tree[V], err error) {
	var groups [256][]Entry[V] // by first byte
	for e := range entries {
		if uint64(len(e.Key)) > maxKey {
			return Tree[V]{}, errLongKey
		}
		g := &groups[e.Key[0]]
		if len(*g) == cap(*g) {
			*g = slices.Grow(*g, len(*g)) // append would copy a large slice many more times
		}
		*g = append(*g, e)
		t.count++
	}
	used := slices.DeleteFunc(groups[:], func(g []Entry[V]) bool { return g == nil })
	children, sound := make([]node[V], len(used)), make([]bool, len(used))
	var building sync.WaitGroup
	for i, g := range used {
		building.Go(func() { sound[i] = children[i].build(g, make([]byte, len(g)), 1) })
	}
	if building.Wait(); slices.Contains(sound, false) {
		return Tree[V]{}, errors.New("a word occurs twice")
	}
	t.root[0].setChildren(children, 0)
	return t, nil
}

// build makes n from entries whose keys agree before the given depth, and reports
// whether those keys all differ. It uses labels as room for one byte of each.
func (n *node[V]) build(entries []Entry[V], labels []byte, depth int) bool {
	if len(entries) == 1 {
		n.makeLeaf(entries[0])
		return true
	}
	groups := 1
	for ; groups == 1; depth++ {
		if depth == len(entries[0].Key) {
			return false
		}
		groups = partition(entries, labels, depth)
	}
	children := make([]node[V], groups)
	for i := range children {
		size := 1
		for size < len(labels) && labels[size] == labels[0] {
			size++
		}
		if !children[i].build(entries[:size], labels[:size], depth) {
			return false
		}
		entries, labels = entries[size:], labels[size:]
	}
	n.setChildren(children, depth-1)
	return true
}

// partition brings together the entries whose keys have the same byte at depth.
// It leaves those bytes in labels, and returns the number of groups.
func partition[V any](entries []Entry[V], labels []byte, depth int) (groups int) {
	for i := range entries {
		labels[i] = entries[i].Key[depth]
	}
	for end := 0; end < len(labels); groups++ {
		label := labels[end]
		for i := end; i < len(labels); i++ {
			if labels[i] != label {
				continue
			}
			if i > end {
				entries[i], entries[end] = entries[end], entries[i]
				labels[i], labels[end] = labels[end], label
			}
			end++
		}
	}
	return groups
}

// setChildren gives a new node its depth and its children, and puts those in rank order.
func (n *node[V]) setChildren(children []node[V], depth int) {
	n.depth = uint32(depth)
	for i := range children {
		n.children = children[:i+1]
		children[i].attach(depth)
		n.include(&children[i])
		n.rerank(i, rose)
	}
}
