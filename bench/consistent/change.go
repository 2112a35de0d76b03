package consistentbench

import (
	"slices"

	burak "github.com/buraksezer/consistent"
	"github.com/golang/groupcache/consistenthash"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/consistent"
)

// probes are the keys by which a change of the fleet is seen.
var probes = userKeys(input.Indexes(100_000))

// owned returns the number of probes that belong to one of the nodes.
func owned(get owner, nodes []string) uint64 {
	return measure.Count("", probes, func(key string) bool { return slices.Contains(nodes, get(key)) }).Answer()
}

// changing returns an entrant that makes a change for each name. Its answer is the
// number of probes that those names then own, which must be near their share.
func changing(name string, names []string, share float64, change func(name string), get func() owner) measure.Entrant {
	fair := uint64(share * float64(len(probes)))
	return measure.Each(name, names, func(name string) uint64 {
		change(name)
		return 0
	}).Then(func() uint64 { return owned(get(), names) }).Between(fair/4, fair*3)
}

func adding(name string, nodes, more []string) measure.Entrant {
	var ring *consistent.Ring
	start, share := newRing(nodes), float64(len(more))/float64(len(nodes)+len(more))
	add := func(name string) { _ = ring.Add(consistent.Node{Name: name}) } // a failure shows in the answer
	return changing(name, more, share, add, func() owner { return ringOwner(ring) }).Before(func() { ring = start.Clone() })
}

// change has a quarter of the fleet come or go, one node at a time.
func change(s *measure.Session) {
	nodes := fleet(0, s.Size(100, 8))
	more, leaving := fleet(1, len(nodes)/4), nodes[:len(nodes)/4]

	all := uint64(len(probes))
	s.Race("New/nodes=100",
		measure.Build(measure.Ours, 1, func() *consistent.Ring { return newRing(nodes) },
			func(r *consistent.Ring) uint64 { return owned(ringOwner(r), nodes) }).Want(all),
		measure.Build(groupcacheName, 1, func() *consistenthash.Map { return newGroupcache(nodes) },
			func(m *consistenthash.Map) uint64 { return owned(m.Get, nodes) }))

	var peer *burak.Consistent
	peerOwner, newPeer := func() owner { return burakOwner(peer) }, func() { peer = newBurak(nodes) }
	s.Race("Add/nodes=100",
		adding(measure.Ours, nodes, more),
		changing(burakName, more, 0.2, func(name string) { peer.Add(member(name)) }, peerOwner).Before(newPeer))

	var ring *consistent.Ring
	start := newRing(nodes)
	s.Race("Remove/nodes=100",
		changing(measure.Ours, leaving, 0, func(name string) { ring.Remove(name) }, func() owner { return ringOwner(ring) }).
			Before(func() { ring = start.Clone() }),
		changing(burakName, leaving, 0, func(name string) { peer.Remove(name) }, peerOwner).Before(newPeer))
}
