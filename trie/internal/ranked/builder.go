package ranked

import (
	"errors"
	"iter"
	"sync"
)

// Build returns a Tree of the entries, or an error if a key is too long or comes
// twice. It is fastest if they come in the order of [Tree.All]. The loop over them
// runs in the caller's goroutine, while another makes the nodes.
func Build[V any](entries iter.Seq[Entry[V]]) (t Tree[V], err error) {
	const batchSize, batches = 1024, 4
	full, empty := make(chan []Entry[V], batches), make(chan []Entry[V], batches)
	for range batches {
		empty <- nil
	}
	var b builder[V]
	var building sync.WaitGroup
	building.Go(func() {
		for batch := range full {
			for _, e := range batch {
				b.add(e)
			}
			empty <- batch[:0]
		}
	})
	count := 0
	func() {
		defer close(full) // even if the loop panics
		batch := <-empty
		for e := range entries {
			if uint64(len(e.Key)) > maxKey {
				err = errLongKey
				return
			}
			if batch, count = append(batch, e), count+1; len(batch) == batchSize {
				full <- batch
				batch = <-empty
			}
		}
		full <- batch
	}()
	building.Wait()
	b.finish()
	if err == nil && b.tree.count != count {
		err = errors.New("a word occurs twice")
	}
	return b.tree, err
}

// A builder makes a Tree from entries. While they come in the order of
// [Tree.All], it makes each node once and searches for nothing. From the first
// that does not, it is no faster than [Set].
type builder[V any] struct {
	tree     Tree[V]
	finished bool // whether tree holds every entry so far

	// The nodes on the path to the last leaf are open: they may gain children.
	// Those of each lie together in nodes, and the last is not yet attached.
	open  []openNode
	nodes []node[V]
	last  string
}

type openNode struct {
	depth int
	first int // the place of its first child in nodes
}

func (b *builder[V]) add(e Entry[V]) {
	if !b.finished && b.extend(e) {
		b.tree.count++
		return
	}
	b.finish()
	Set(&b.tree, e.Key, e.Weight, e.Value)
}

// extend adds a leaf beside the path to the last one, if that is its place.
func (b *builder[V]) extend(e Entry[V]) bool {
	depth := commonPrefixLen(e.Key, b.last)
	if depth == len(e.Key) {
		return false
	}
	b.closeBelow(depth)
	top := len(b.open) - 1
	forks := top < 0 || b.open[top].depth < depth
	first := max(len(b.nodes)-1, 0)
	if !forks {
		first = b.open[top].first
	}
	if siblings := b.nodes[first:]; len(siblings) > 0 {
		previous := &siblings[len(siblings)-1]
		if !previous.outranks(&e) {
			return false
		}
		for i := range siblings[1:] {
			if siblings[i].label == e.Key[depth] {
				return false
			}
		}
		previous.attach(depth)
	}
	if forks {
		b.open = append(b.open, openNode{depth, first})
	}
	b.nodes, b.last = append(b.nodes, node[V]{}), e.Key
	b.nodes[len(b.nodes)-1].makeLeaf(e)
	return true
}

// closeBelow makes the open nodes that are deeper than depth.
func (b *builder[V]) closeBelow(depth int) {
	for top := len(b.open) - 1; top >= 0 && b.open[top].depth > depth; top-- {
		o := b.open[top]
		children := b.nodes[o.first:]
		children[len(children)-1].attach(o.depth)
		kept := make([]node[V], len(children))
		copy(kept, children)
		children[0].children, children[0].depth = kept, uint32(o.depth) // it has the best entry already
		b.open, b.nodes = b.open[:top], b.nodes[:o.first+1]
	}
}

func (b *builder[V]) finish() {
	if !b.finished && len(b.nodes) > 0 {
		b.closeBelow(-1)
		b.tree.root[0] = b.nodes[0]
		b.tree.root[0].attach(0)
	}
	b.finished = true
}
