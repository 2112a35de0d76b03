package ranked

import (
	"errors"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
)

// Build returns a Tree of the entries, or an error if a key is too long or comes
// twice. It sorts them by one byte of the key at a time, as a radix sort does,
// so it makes each node once and searches for nothing.
func Build[V any](entries iter.Seq[Entry[V]]) (t Tree[V], err error) {
	var all []Entry[V]
	for e := range entries {
		if uint64(len(e.Key)) > maxKey {
			return t, errLongKey
		}
		if len(all) == cap(all) {
			all = slices.Grow(all, len(all)) // append would copy a large slice many more times
		}
		all = append(all, e)
	}
	if len(all) == 0 {
		return t, nil
	}
	b := builder[V]{entries: all, labels: make([]byte, len(all))}
	b.branch(&t.root[0], 0, len(all), 0)
	if b.repeats.Load() {
		return Tree[V]{}, errors.New("a word occurs twice")
	}
	t.root[0].attach(0)
	t.count = len(all)
	return t, nil
}

// A builder makes each node from a range of entries whose keys start alike.
type builder[V any] struct {
	entries []Entry[V]
	labels  []byte      // for each entry, the byte by which it was last sorted
	repeats atomic.Bool // whether a key came twice
	running sync.WaitGroup
}

// build makes n from entries[lo:hi], whose keys agree before the given depth.
func (b *builder[V]) build(n *node[V], lo, hi, depth int) {
	for first := b.entries[lo].Key; hi-lo > 1; depth++ {
		if depth == len(first) {
			b.repeats.Store(true)
			break
		}
		for _, e := range b.entries[lo+1 : hi] {
			if e.Key[depth] != first[depth] {
				b.branch(n, lo, hi, depth)
				return
			}
		}
	}
	n.makeLeaf(b.entries[lo])
}

// branch makes n a node of the given depth, with a child for each byte that the
// keys have there. The children of the root are built in parallel.
func (b *builder[V]) branch(n *node[V], lo, hi, depth int) {
	children := make([]node[V], b.partition(lo, hi, depth))
	for i := range children {
		from := lo
		for lo < hi && b.labels[lo] == b.labels[from] {
			lo++
		}
		if to := lo; depth == 0 {
			b.running.Go(func() { b.build(&children[i], from, to, 1) })
		} else {
			b.build(&children[i], from, to, depth+1)
		}
	}
	if depth == 0 {
		b.running.Wait()
	}
	n.depth = uint32(depth)
	for i := range children {
		n.children = children[:i+1]
		children[i].attach(depth)
		n.rerank(i, rose)
	}
}

// partition brings together the entries whose keys have the same byte at depth,
// and returns the number of groups.
func (b *builder[V]) partition(lo, hi, depth int) (groups int) {
	entries, labels := b.entries[lo:hi], b.labels[lo:hi]
	for i := range entries {
		labels[i] = entries[i].Key[depth]
	}
	for end := 0; end < len(labels); groups++ {
		label := labels[end]
		for i := end; i < len(labels); i++ {
			if labels[i] == label {
				entries[i], entries[end] = entries[end], entries[i]
				labels[i], labels[end] = labels[end], label
				end++
			}
		}
	}
	return groups
}
