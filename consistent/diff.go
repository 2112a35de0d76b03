package consistent

import (
	"iter"
	"math"
)

// A Move is a range of key positions that changes owner. A key is in the range
// if First <= [Snapshot.Position] <= Last. From or To is empty if that side has
// no nodes.
type Move struct {
	First, Last uint64
	From, To    string
}

// Diff yields the ranges whose owner differs between two snapshots, in
// increasing order. Ranges never wrap round, and adjacent ranges with the same
// From and To are joined. It compares owners; [DiffReplicas] compares all the
// copies. A nil snapshot has no nodes. It takes time in proportion to the points
// of both.
//
// If the two snapshots hash keys differently, any key may go to any node, so Diff
// yields all the ranges of before, with an empty To. Of different placements, only
// Ketama and Libmemcached hash keys alike.
func Diff(before, after *Snapshot) iter.Seq[Move] {
	before, after = sides(before, after)
	return func(yield func(Move) bool) {
		var run Move // grows while the pair of owners stays the same
		for a := range arcs(before, after) {
			if from, to := before.ownerAt(a.before), after.ownerAt(a.after); from != run.From || to != run.To {
				if run.From != run.To && !yield(run) {
					return
				}
				run = Move{First: a.first, From: from, To: to}
			}
			run.Last = a.last
		}
		if run.From != run.To {
			yield(run)
		}
	}
}

// sides returns the snapshots to compare in place of before and after.
func sides(before, after *Snapshot) (_, _ *Snapshot) {
	if before == nil {
		before = &empty
	}
	if after == nil {
		after = &empty
	}
	if p, q := before.config.Placement, after.config.Placement; before.Len() > 0 && p != q && (!p.isKetama() || !q.isKetama()) {
		after = &empty
	}
	return before, after
}

// An arc is a range of positions that one slot of each circle answers for.
type arc struct {
	first, last   uint64
	before, after int // the slots
}

// arcs cuts the circle at the points of both snapshots.
func arcs(before, after *Snapshot) iter.Seq[arc] {
	return func(yield func(arc) bool) {
		for a := (arc{}); ; a.first = a.last + 1 {
			var lastBefore, lastAfter uint64
			a.before, lastBefore = before.slotAndEnd(a.first)
			a.after, lastAfter = after.slotAndEnd(a.first)
			a.last = min(lastBefore, lastAfter)
			if !yield(a) || a.last == math.MaxUint64 {
				return
			}
		}
	}
}

// slotAndEnd returns the slot that answers for a position, and the last position
// that it answers for.
func (s *Snapshot) slotAndEnd(position uint64) (slot int, last uint64) {
	if s.Len() == 0 {
		return 0, math.MaxUint64
	}
	sector, _ := s.circle.split(uint32(position >> 32))
	slot = s.circle.find(position)
	return slot, uint64(s.circle.position(sector, slot))<<32 | math.MaxUint32
}

func (s *Snapshot) ownerAt(slot int) string {
	if s.Len() == 0 {
		return ""
	}
	return s.nodes[s.circle.owner(slot)].Name
}
