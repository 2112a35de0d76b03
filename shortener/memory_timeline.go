package shortener

import (
	"iter"
	"slices"
	"sort"
)

// blockSize is the most positions in a block, and so the most that one change moves.
const blockSize = 64

// A timeline is a sorted set of positions, kept in blocks so that adding to its
// middle is cheap. No block is empty.
type timeline struct {
	blocks [][]position
}

// find returns where p is or would go. There must be a block.
func (t *timeline) find(p position) (block, i int) {
	block = sort.Search(len(t.blocks)-1, func(b int) bool { return p.compare(t.blocks[b+1][0]) < 0 })
	in := t.blocks[block]
	return block, sort.Search(len(in), func(i int) bool { return p.compare(in[i]) <= 0 })
}

func (t *timeline) add(p position) {
	if len(t.blocks) == 0 {
		t.blocks = [][]position{{p}}
		return
	}
	b, i := t.find(p)
	block := slices.Insert(t.blocks[b], i, p)
	if len(block) == blockSize {
		t.blocks = slices.Insert(t.blocks, b+1, append(make([]position, 0, blockSize), block[blockSize/2:]...))
		block = slices.Delete(block, blockSize/2, blockSize)
	}
	t.blocks[b] = block
}

// remove takes out p, which must be there.
func (t *timeline) remove(p position) {
	b, i := t.find(p)
	switch block := slices.Delete(t.blocks[b], i, i+1); {
	case len(block) == 0:
		t.blocks = slices.Delete(t.blocks, b, b+1)
	case len(block) < cap(block)/4:
		t.blocks[b] = slices.Clone(block)
	default:
		t.blocks[b] = block
	}
}

// before yields the positions below p, the greatest first.
func (t *timeline) before(p position) iter.Seq[position] {
	return func(yield func(position) bool) {
		first, end := t.find(p)
		for b := first; b >= 0; b-- {
			block := t.blocks[b]
			if b == first {
				block = block[:end]
			}
			for _, p := range slices.Backward(block) {
				if !yield(p) {
					return
				}
			}
		}
	}
}
