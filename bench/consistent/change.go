package consistentbench

import (
	burak "github.com/buraksezer/consistent"
	"github.com/golang/groupcache/consistenthash"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/consistent"
)

const changeNote = "The two rings have 160 points a node, and buraksezer/consistent has its default of 20. " +
	"The peers change in place, which holds up their readers; we copy every point to a new snapshot. go-rendezvous is left out: it has no ring to build."

// change times changes of membership.
func change(s *measure.Session) {
	names := fleet(0, s.Size(100, 10))
	s.Race(measure.Race{
		Name: "New/nodes=100", Note: changeNote, Ops: 1,
		Ours: measure.Entrant{Run: func() uint64 { return uint64(newRing(s, comparedPoints, names).Len()) }},
		Others: []measure.Entrant{
			{Name: groupcacheName, Differs: true, Run: func() uint64 { return uint64(len(newGroupcache(names).Get("key"))) }},
			{Name: burakName, Differs: true, Run: func() uint64 { return uint64(len(newBurak(names).LocateKey(nil).String())) }},
		},
	})

	var gc *consistenthash.Map
	var bk *burak.Consistent
	s.Race(measure.Race{
		Name: "Add/nodes=100", Note: changeNote, Ops: 1,
		Ours: measure.Entrant{Run: addOne(s, newRing(s, comparedPoints, names))},
		Others: []measure.Entrant{
			{Name: groupcacheName, Differs: true, Reset: func() { gc = newGroupcache(names) }, Run: func() uint64 {
				gc.Add("new")
				return uint64(len(gc.Get("key")))
			}},
			{Name: burakName, Differs: true, Reset: func() { bk = newBurak(names) }, Run: func() uint64 {
				bk.Add(member("new"))
				return uint64(len(bk.LocateKey(nil).String()))
			}},
		},
	})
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
