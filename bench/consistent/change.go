package consistentbench

import (
	burak "github.com/buraksezer/consistent"
	"github.com/golang/groupcache/consistenthash"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/consistent"
)

const changeNote = "Ours has its default of 512 points a node unless the row says, buraksezer/consistent its default of 20, and groupcache 160. " +
	"The peers change in place, which holds up their readers; we copy every point to a new snapshot. go-rendezvous is left out: it has no ring to build."

// change times changes of membership.
func change(s *measure.Session) {
	names := fleet(0, s.Size(100, 10))
	s.Race(measure.Race{
		Name: "New/nodes=100", Note: changeNote, Ops: 1, Brief: true,
		Lost: "It hashes and sorts over three times as many points, which is what evens the load.",
		Ours: measure.Entrant{Run: func() uint64 { return uint64(newRing(s, names).Len()) }},
		Others: []measure.Entrant{
			{Name: groupcacheName, Differs: true, Run: func() uint64 { return uint64(len(newGroupcache(names).Get("key"))) }},
			{Name: burakName, Differs: true, Run: func() uint64 { return uint64(len(newBurak(names).LocateKey(nil).String())) }},
		},
	})

	// A quarter of the fleet comes or goes, so that the time includes a new layout.
	more := fleet(1, len(names)/4)
	var start, ring *consistent.Ring
	var gc *consistenthash.Map
	var bk *burak.Consistent
	resetRing, resetBurak := func() { ring = start.Clone() }, func() { bk = newBurak(names) }
	for _, c := range []struct {
		points int
		suffix string
	}{{groupcachePoints, "/points=160"}, {0, ""}} {
		start = ringWith(s, consistent.Config{Points: c.points}, names)
		s.Race(measure.Race{
			Name: "Add/nodes=100" + c.suffix, Note: changeNote, Ops: len(more), Headline: c.points == 0, Brief: true, Lost: copyReason,
			Ours: measure.Entrant{Reset: resetRing, Run: each(more, func(name string) { s.Check(ring.Add(consistent.Node{Name: name})) })},
			Others: []measure.Entrant{
				{Name: groupcacheName, Reset: func() { gc = newGroupcache(names) }, Run: each(more, func(name string) { gc.Add(name) })},
				{Name: burakName, Lesser: burakLesser, Target: 1, Reset: resetBurak, Run: each(more, func(name string) { bk.Add(member(name)) })},
			},
		})
	}
	leaving := names[:len(more)]
	s.Race(measure.Race{
		Name: "Remove/nodes=100", Note: changeNote, Ops: len(leaving), Brief: true, Lost: copyReason,
		Ours: measure.Entrant{Reset: resetRing, Run: each(leaving, func(name string) { ring.Remove(name) })},
		Others: []measure.Entrant{
			{Name: burakName, Lesser: burakLesser, Reset: resetBurak, Run: each(leaving, func(name string) { bk.Remove(name) })},
		},
	})
}

const copyReason = "A change copies all the points, 512 a node by default, so that readers need no lock; the peer edits 20 a node in place."

// each returns a loop that makes one change for each name.
func each(names []string, change func(name string)) func() uint64 {
	return func() uint64 {
		for _, name := range names {
			change(name)
		}
		return uint64(len(names))
	}
}

func addOne(s *measure.Session, ring *consistent.Ring) func() uint64 {
	return func() uint64 {
		clone := ring.Clone()
		s.Check(clone.Add(consistent.Node{Name: "new"}))
		return uint64(clone.Len())
	}
}

func diffOne(s *measure.Session, ring *consistent.Ring) func() uint64 {
	larger := ring.Clone()
	s.Check(larger.Add(consistent.Node{Name: "new"}))
	return func() (moves uint64) {
		for range consistent.Diff(ring.Snapshot(), larger.Snapshot()) {
			moves++
		}
		return moves
	}
}
