package btree

import (
	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// MaxLeafIDs is the most loose IDs in a leaf.
const MaxLeafIDs = 128

var idKind = &kind[uint64]{MaxLeafIDs, func(id *uint64) uint64 { return *id }}

// IDs holds whole IDs, no more than a few of any block.
type IDs struct{ Tree[uint64] }

// LeafOf returns a tree that keeps the sorted ids, which must fit in one leaf.
func LeafOf(ids []uint64) IDs { return IDs{Tree[uint64]{items: ids}} }

// Has reports whether id is in t.
func (t *IDs) Has(id uint64) bool { return sorted.Has(t.leaf(id).items, id) }

// Block returns the members of the block at base. The slice is valid until the
// tree changes.
func (t *IDs) Block(base uint64) []uint64 {
	ids := t.leaf(base).items
	ids = ids[sorted.CountBelow(ids, base):]
	return ids[:BlockLen(ids, base)]
}

// BlockLen returns how many IDs at the front of ids are in the block at base.
func BlockLen(ids []uint64, base uint64) int {
	for i, id := range ids {
		if page.BaseOf(id) != base {
			return i
		}
	}
	return len(ids)
}

// Insert adds id. It returns how many members id's block then has, or 0 if id
// was already there.
func (t *IDs) Insert(id uint64) (inBlock int) {
	leaf := t.leaf(id)
	i := sorted.CountBelow(leaf.items, id)
	if i < len(leaf.items) && leaf.items[i] == id {
		return 0
	}
	ids := sorted.Insert(leaf.items, i, id)
	if leaf.items = ids; len(ids) > MaxLeafIDs {
		t.rebalance(id, idKind)
	}
	for i > 0 && ids[i-1] >= page.BaseOf(id) {
		i--
	}
	return BlockLen(ids[i:], page.BaseOf(id))
}

// Delete removes the members from lo to hi, and returns how many there were.
func (t *IDs) Delete(lo, hi uint64) (removed uint64) {
	for {
		ids, _, last := t.span(lo)
		if i, j := sorted.CountBelow(ids, lo), sorted.CountUpTo(ids, hi); i < j {
			t.leaf(lo).items = sorted.Delete(ids, i, j)
			if len(ids)-(j-i) < MaxLeafIDs/4 {
				t.rebalance(lo, idKind)
			}
			removed += uint64(j - i)
		}
		if last >= hi {
			return removed
		}
		lo = last + 1
	}
}

// UpTo returns the greatest members that are at most id, as far back as their
// leaf goes.
func (t *IDs) UpTo(id uint64) []uint64 {
	ids, first, _ := t.span(id)
	if n := sorted.CountUpTo(ids, id); n > 0 || first == 0 {
		return ids[:n]
	}
	return t.leaf(first - 1).items
}
