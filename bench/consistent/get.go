package consistentbench

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/dgryski/go-rendezvous"
	"github.com/golang/groupcache/consistenthash"
	stathat "stathat.com/c/consistent"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/consistent"
)

// placing returns an entrant that finds the owner of each key, by its index. The
// answer counts the keys that went to one of the nodes, and to the same one each
// time. It is 0 if most nodes got no key.
func placing(name string, goroutines int, nodes, keys []string, get func(i int) string) measure.Entrant {
	owners := make([]string, len(keys))
	return measure.Parallel(name, goroutines, input.Indexes(len(keys)), func(i int) uint64 {
		owners[i] = get(i)
		return 0
	}).Then(func() (placed uint64) {
		last, used, sorted := map[string]string{}, map[string]bool{}, slices.Sorted(slices.Values(nodes))
		for i, key := range keys {
			last[key], used[owners[i]] = owners[i], true
		}
		for i, key := range keys {
			_, known := slices.BinarySearch(sorted, owners[i])
			placed += measure.One(known && owners[i] == last[key] && len(used) > len(nodes)/2)
		}
		return placed
	}).WantAll()
}

// getting is not inlined, because the compiler inlines nothing in a closure that it has copied.
//
//go:noinline
func getting(name string, goroutines int, nodes, keys []string) measure.Entrant {
	ring := newRing(nodes)
	return placing(name, goroutines, nodes, keys, func(i int) string {
		owner, _ := ring.Get(keys[i])
		return owner
	}).NoAlloc()
}

func get(s *measure.Session) {
	const users = 1 << 20
	n := s.Size(1<<17, 1000)
	for _, traffic := range []struct {
		name  string
		users []int
	}{{"skewed", input.Skewed(n, users)}, {"even", input.Even(n, users)}} {
		keys := userKeys(traffic.users)
		raw := input.Convert(keys, func(key string) []byte { return []byte(key) }) // for the peer, which takes bytes
		for _, c := range []struct{ nodes, goroutines int }{{100, 1}, {100, 2}, {1000, 1}} {
			nodes := fleet(0, s.Size(c.nodes, 10))
			peer := newBurak(nodes)
			s.Race(fmt.Sprintf("Get/nodes=%d/keys=%s/goroutines=%d", c.nodes, traffic.name, c.goroutines),
				getting(measure.Ours, c.goroutines, nodes, keys),
				placing(burakName, c.goroutines, nodes, keys, func(i int) string { return string(peer.LocateKey(raw[i]).(member)) }))
		}
	}
}

func replicas(s *measure.Session) {
	nodes, keys := fleet(0, s.Size(100, 10)), userKeys(input.Indexes(s.Size(1<<16, 1000)))
	ring, peer, found := newRing(nodes), stathat.New(), make([]string, 0, 3)
	peer.Set(nodes)
	third := func(three []string) string {
		if three[0] == three[1] || three[0] == three[2] || three[1] == three[2] {
			return "a node twice"
		}
		return three[2]
	}
	s.Race("AppendReplicas/n=3/nodes=100",
		placing(measure.Ours, 1, nodes, keys, func(i int) string { return third(ring.AppendReplicas(found, keys[i], 3)) }).NoAlloc(),
		placing("stathat/consistent", 1, nodes, keys, func(i int) string { return third(measure.Must(peer.GetN(keys[i], 3))) }))
}

// balance counts the keys of the busiest of 100 nodes, as a mean over several fleets.
func balance(s *measure.Session) {
	const nodes = 100
	fleets, keys := s.Size(5, 1), userKeys(input.Indexes(s.Size(500_000, 1000)))
	busiest := func(build func(names []string) owner) (mean float64) {
		for id := range fleets {
			get, loads := build(fleet(id, nodes)), map[string]int{}
			for _, key := range keys {
				loads[get(key)]++
			}
			mean += float64(slices.Max(slices.Collect(maps.Values(loads)))) * nodes / float64(len(keys)*fleets)
		}
		return mean
	}
	s.Figure("Busiest/nodes=100", "times the mean", busiest(func(names []string) owner { return ringOwner(newRing(names)) }), measure.Others{
		groupcacheName:          busiest(func(names []string) owner { return newGroupcache(names).Get }),
		burakName:               busiest(func(names []string) owner { return burakOwner(newBurak(names)) }),
		"dgryski/go-rendezvous": busiest(func(names []string) owner { return rendezvous.New(names, xxhash.Sum64String).Lookup }),
	})

	names := fleet(0, nodes)
	_, ours := measure.Heap(nodes, func() *consistent.Ring { return newRing(names) })
	_, groupcache := measure.Heap(nodes, func() *consistenthash.Map { return newGroupcache(names) })
	s.Figure("Memory/nodes=100", "bytes a node", ours, measure.Others{groupcacheName: groupcache})
}

func growth(s *measure.Session) {
	keys := userKeys(input.Indexes(s.Size(1<<17, 1000)))
	large, tenth := fleet(0, s.Size(10_000, 20)), fleet(0, s.Size(1000, 2))
	s.Growth("Get", getting("10,000 nodes", 1, large, keys), getting("1,000 nodes", 1, tenth, keys))
	s.Growth("Add", adding("10,000 nodes", large, fleet(1, 1)), adding("1,000 nodes", tenth, fleet(1, 1)))
}
