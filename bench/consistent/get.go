package consistentbench

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/consistent"
	"github.com/sysalgo/sysalgo/internal/murmur"
)

const getNote = "Each library places keys by its own rule, so the owners differ. Ours has its default of 512 points a node, and groupcache 160. " +
	"groupcache hashes with its default CRC-32, and the other peers with xxHash. " +
	"buraksezer/consistent looks up one of a few fixed partitions (271, or 2,711 for 1,000 nodes)."

func get(s *measure.Session) {
	even := userKeys(s.Size(1<<17, 100))
	zipf := skewed(userKeys(s.Size(1<<20, 100)), len(even))
	for _, c := range []struct {
		nodes, cores int
		kind         string
		keys         []string
	}{{100, 1, "zipf", zipf}, {100, 2, "zipf", zipf}, {100, 1, "even", even}, {1000, 1, "zipf", zipf}, {1000, 1, "even", even}} {
		names, keys, raw, cores := fleet(0, s.Size(c.nodes, 10)), c.keys, asBytes(c.keys), c.cores
		ring, gc, bk, rv := newRing(s, names), newGroupcache(names), newBurak(names), newRendezvous(names)
		s.Race(measure.Race{
			Name: fmt.Sprintf("Get/nodes=%d/keys=%s/cores=%d", c.nodes, c.kind, cores), Note: getNote,
			Ops: cores * len(keys), Procs: cores, NoAlloc: true, Headline: cores == 1 && c.kind == "zipf", Brief: true,
			Lost: "The peer's few partitions stay in the cache, and half a million points do not.",
			Ours: measure.Entrant{Run: onCores(cores, getAll(ring, keys))},
			Others: []measure.Entrant{
				{Name: groupcacheName, Differs: true, Run: onCores(cores, func() (sum uint64) {
					for _, key := range keys {
						sum += uint64(len(gc.Get(key)))
					}
					return sum
				})},
				{Name: burakName, Lesser: burakLesser, Differs: true, Run: onCores(cores, func() (sum uint64) {
					for _, key := range raw {
						sum += uint64(len(bk.LocateKey(key).(member)))
					}
					return sum
				})},
				{Name: rendezvousName, Differs: true, Run: onCores(cores, func() (sum uint64) {
					for _, key := range keys {
						sum += uint64(len(rv.Lookup(key)))
					}
					return sum
				})},
				{Name: "one hash", Role: measure.Floor, Run: onCores(cores, hashAll(keys))},
			},
		})
	}
}

// getAll returns a loop over Get. If it were inlined, the compiler would
// inline nothing inside its copy of the closure.
//
//go:noinline
func getAll(ring *consistent.Ring, keys []string) func() uint64 {
	return func() (sum uint64) {
		for _, key := range keys {
			name, _ := ring.Get(key)
			sum += uint64(len(name))
		}
		return sum
	}
}

// hashAll returns a loop over the hash alone.
//
//go:noinline
func hashAll(keys []string) func() uint64 {
	return func() (sum uint64) {
		for _, key := range keys {
			h, _ := murmur.SumString(key)
			sum += h
		}
		return sum
	}
}

// onCores does the whole of run in each of several goroutines at once.
func onCores(cores int, run func() uint64) func() uint64 {
	if cores == 1 {
		return run
	}
	return func() uint64 {
		var sum atomic.Uint64
		var wg sync.WaitGroup
		for range cores {
			wg.Go(func() { sum.Add(run()) })
		}
		wg.Wait()
		return sum.Load()
	}
}

func replicas(s *measure.Session) {
	names, keys := fleet(0, 100), userKeys(s.Size(1<<16, 100))
	ring, bk := newRing(s, names), newBurak(names)
	few := asBytes(keys[:min(len(keys), 1000)])
	floor := measure.Entrant{Name: "one hash", Role: measure.Floor, Run: hashAll(keys)}

	found := make([]string, 0, 3)
	s.Race(measure.Race{
		Name: "AppendReplicas/n=3/nodes=100", Ops: len(keys), NoAlloc: true, Brief: true,
		Note: "The nodes differ. The peer sorts its members on each call, and is timed on fewer keys.",
		Ours: measure.Entrant{Run: func() (sum uint64) {
			for _, key := range keys {
				found = ring.AppendReplicas(found[:0], key, 3)
				sum += uint64(len(found[2]))
			}
			return sum
		}},
		Others: []measure.Entrant{{Name: burakName, Differs: true, Ops: len(few), Run: func() (sum uint64) {
			for _, key := range few {
				members, err := bk.GetClosestN(key, 3)
				s.Check(err)
				sum += uint64(len(members[2].(member)))
			}
			return sum
		}}, floor},
	})

	s.Race(measure.Race{
		Name: "Candidates/first/nodes=100", Ops: len(keys), NoAlloc: true, Brief: true,
		Ours:   measure.Entrant{Run: firstCandidates(ring.Snapshot(), keys)},
		Others: []measure.Entrant{{Name: "Get", Role: measure.Floor, Run: getAll(ring, keys)}},
	})

	s.Race(measure.Race{
		Name: "Acquire+Release/nodes=100", Ops: len(keys), NoAlloc: true,
		Ours: measure.Entrant{Run: serve(s, ring, keys)}, Others: []measure.Entrant{floor},
	})
	s.Race(measure.Race{
		Name: "Acquire+Release/one-hot-key", Ops: len(keys), NoAlloc: true,
		Note:   "One key fills most nodes, and the walk passes them all.",
		Ours:   measure.Entrant{Run: serve(s, ring, slices.Repeat(keys[:1], len(keys)))},
		Others: []measure.Entrant{{Name: "distinct keys", Role: measure.Self, Run: serve(s, ring, keys)}},
	})
}

//go:noinline
func firstCandidates(s *consistent.Snapshot, keys []string) func() uint64 {
	return func() (sum uint64) {
		for _, key := range keys {
			for name := range s.Candidates(key) {
				sum += uint64(len(name))
				break
			}
		}
		return sum
	}
}

// serve keeps a thousand requests in progress, ending the oldest for each new one.
func serve(s *measure.Session, ring *consistent.Ring, keys []string) func() uint64 {
	bounded, err := consistent.NewBounded(ring, 1.25)
	s.Check(err)
	var held [1000]string
	return func() (sum uint64) {
		for i, key := range keys {
			slot := &held[i%len(held)]
			bounded.Release(*slot)
			*slot, _ = bounded.Acquire(key)
			sum += uint64(len(*slot))
		}
		return sum
	}
}
