package consistent

import (
	"iter"
	"slices"
)

// A ReplicaMove is a range of key positions whose replicas change. A key is in
// the range if First <= [Snapshot.Position] <= Last. Before and After are what
// [Snapshot.AppendReplicas] gives for it, and are the caller's to keep.
type ReplicaMove struct {
	First, Last   uint64
	Before, After []string
}

// DiffReplicas yields the ranges whose list of n replicas differs between two
// snapshots, if only in its order. A node that is in After and not in Before
// needs a copy of the range. In all else it is like [Diff].
//
// It takes time in proportion to n times the points of both, whatever their
// weights and zones, and memory in proportion to the points.
func DiffReplicas(before, after *Snapshot, n int) iter.Seq[ReplicaMove] {
	before, after = sides(before, after)
	return func(yield func(ReplicaMove) bool) {
		old, now := newReplicaLists(before, n), newReplicaLists(after, n)
		var run ReplicaMove // grows while the pair of lists stays the same
		open := false
		for a := range arcs(before, after) {
			from, to := old.at(a.before), now.at(a.after)
			if open && (!slices.Equal(from, run.Before) || !slices.Equal(to, run.After)) {
				if open = false; !yield(run) {
					return
				}
			}
			if !open && !slices.Equal(from, to) {
				run, open = ReplicaMove{First: a.first, Before: slices.Clone(from), After: slices.Clone(to)}, true
			}
			run.Last = a.last
		}
		if open {
			yield(run)
		}
	}
}

// replicaLists gives the replicas of slot after slot.
//
// To walk from each slot would cross much of the circle every time, if a replica
// has to be a rare node. But a slot's replicas are among its owner and the next
// slot's replicas. So the lists are worked out backwards, a batch at a time.
type replicaLists struct {
	s     *Snapshot
	n     int
	first int      // the slot that starts the batch
	names []string // n for each slot of the batch
}

func newReplicaLists(s *Snapshot, n int) *replicaLists {
	return &replicaLists{s: s, n: max(min(n, s.zones.withPoints()), 0)}
}

// at returns the replicas of a slot, which is no less than the last one asked
// for. They are good until the next call.
func (l *replicaLists) at(slot int) []string {
	if l.n == 0 {
		return nil
	}
	if (slot-l.first)*l.n >= len(l.names) {
		l.fill(slot)
	}
	return l.names[(slot-l.first)*l.n:][:l.n]
}

// fill starts a batch at a slot. Each takes one long walk, so there are few.
func (l *replicaLists) fill(first int) {
	c, z := &l.s.circle, &l.s.zones
	slots := min(len(c.slots)/(8*l.n)+1, len(c.slots)-first)
	l.first, l.names = first, slices.Grow(l.names[:0], slots*l.n)[:slots*l.n]

	w := startWalk(len(l.s.nodes))
	defer w.finish(z)
	w.find(l.s, first+slots, l.n)
	// Nodes in clockwise order: ahead includes the next slot's replicas, and kept gets this one's.
	ahead, kept := slices.Clone(w.visited), make([]int, 0, l.n+1)
	for i := slots - 1; i >= 0; i-- {
		w.reset(z)
		kept = kept[:0]
		for _, node := range slices.Insert(ahead, 0, c.owner(first+i)) {
			if w.seen[node] {
				continue
			}
			if place := w.visit(node, z); place < l.n {
				l.names[i*l.n+place], kept = l.s.nodes[node].Name, append(kept, node)
			}
		}
		ahead, kept = kept, ahead
	}
}
