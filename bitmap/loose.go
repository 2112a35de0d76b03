package bitmap

const maxLeafIDs = 128

var looseShape = &shape[uint64]{maxLeafIDs, func(id *uint64) uint64 { return *id }}

// looseIDs holds whole IDs, no more than a few of any block: see maxLoose.
type looseIDs struct{ tree[uint64] }

// block returns the members of the block at base. The slice is good until the
// tree changes.
func (t *looseIDs) block(base uint64) []uint64 {
	ids := t.leaf(base).items
	ids = ids[countBelow(ids, base):]
	return ids[:blockLen(ids, base)]
}

// blockLen returns how many IDs at the front of ids are in the block at base.
func blockLen(ids []uint64, base uint64) int {
	for i, id := range ids {
		if baseOf(id) != base {
			return i
		}
	}
	return len(ids)
}

// insert adds id. It returns how many members id's block then has, or 0 if id
// was already there.
func (t *looseIDs) insert(id uint64) (inBlock int) {
	leaf := t.leaf(id)
	i := countBelow(leaf.items, id)
	if i < len(leaf.items) && leaf.items[i] == id {
		return 0
	}
	ids := insertAt(leaf.items, i, id)
	if leaf.items = ids; len(ids) > maxLeafIDs {
		t.mend(id, looseShape)
	}
	for i > 0 && ids[i-1] >= baseOf(id) {
		i--
	}
	return blockLen(ids[i:], baseOf(id))
}

// delete removes the members from lo to hi, and returns how many there were.
func (t *looseIDs) delete(lo, hi uint64) (removed uint64) {
	for {
		ids, _, last := t.span(lo)
		if i, j := countBelow(ids, lo), countUpTo(ids, hi); i < j {
			t.leaf(lo).items = deleteAt(ids, i, j)
			if len(ids)-(j-i) < maxLeafIDs/4 {
				t.mend(lo, looseShape)
			}
			removed += uint64(j - i)
		}
		if last >= hi {
			return removed
		}
		lo = last + 1
	}
}

// upTo returns the greatest members that are at most id, as far back as their
// leaf goes.
func (t *looseIDs) upTo(id uint64) []uint64 {
	ids, first, _ := t.span(id)
	if n := countUpTo(ids, id); n > 0 || first == 0 {
		return ids[:n]
	}
	return t.leaf(first - 1).items
}
