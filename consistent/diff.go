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
// From and To are joined. It compares owners, not replicas. A nil snapshot has
// no nodes. It takes time in proportion to the points of both.
//
// Murmur3 gives keys other positions than Ketama and Libmemcached do. Across
// that divide any key may go anywhere, so Diff yields all the ranges of before,
// with an empty To.
func Diff(before, after *Snapshot) iter.Seq[Move] {
	if before == nil {
		before = &empty
	}
	if after == nil || before.Len() > 0 && (before.config.Placement == Murmur3) != (after.config.Placement == Murmur3) {
		after = &empty
	}
	return func(yield func(Move) bool) {
		var run Move // grows while the pair of owners stays the same
		for first := uint64(0); run.Last < math.MaxUint64; first = run.Last + 1 {
			from, lastBefore := before.arc(first)
			to, lastAfter := after.arc(first)
			if from != run.From || to != run.To {
				if run.From != run.To && !yield(run) {
					return
				}
				run = Move{First: first, From: from, To: to}
			}
			run.Last = min(lastBefore, lastAfter)
		}
		if run.From != run.To {
			yield(run)
		}
	}
}

// arc returns the owner of a position, and the last position of its arc.
func (s *Snapshot) arc(position uint64) (name string, last uint64) {
	if len(s.nodes) == 0 {
		return "", math.MaxUint64
	}
	slot := s.circle.find(position)
	return s.nodes[s.circle.owner(slot)].Name, uint64(s.circle.positions[slot])<<32 | math.MaxUint32
}
