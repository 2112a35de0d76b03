package consistentbench

import (
	"maps"
	"slices"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
)

func balance(s *measure.Session) {
	const nodes = 100
	fleets, keys := s.Size(10, 1), userKeys(s.Size(500_000, 1000))

	// peak returns the mean over the fleets of the busiest node's load over the mean load.
	peak := func(build func(names []string) (owner func(key string) string)) (mean float64) {
		for id := range fleets {
			owner, loads := build(fleet(id, nodes)), map[string]int{}
			for _, key := range keys {
				loads[owner(key)]++
			}
			mean += float64(slices.Max(slices.Collect(maps.Values(loads)))) * nodes / float64(len(keys)*fleets)
		}
		return mean
	}
	s.Figure(measure.Figure{
		Name: "Busiest/nodes=100", Unit: "times the mean", AtMost: 1.15, Brief: true,
		Note: "The mean of 10 fleets, counting 500,000 keys on each. Settings are the defaults; groupcache has none, and gets 160 points a node.",
		Ours: peak(func(names []string) func(string) string {
			ring := newRing(s, names)
			return func(key string) string { name, _ := ring.Get(key); return name }
		}),
		Others: []measure.Value{
			{Name: groupcacheName, Value: peak(func(names []string) func(string) string { return newGroupcache(names).Get })},
			{Name: burakName, Value: peak(func(names []string) func(string) string {
				bk := newBurak(names)
				return func(key string) string { return bk.LocateKey([]byte(key)).String() }
			})},
			{Name: rendezvousName, Value: peak(func(names []string) func(string) string { return newRendezvous(names).Lookup })},
		},
	})
}
