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

const getNote = "Each library places keys by its own rule, so the owners differ. The two rings have 160 points a node. " +
	"groupcache hashes with its default CRC-32, and the other peers with xxHash. " +
	"buraksezer/consistent looks up one of a few fixed partitions (271, or 2,711 for 1,000 nodes)."

func get(s *measure.Session) {
	keys := userKeys(s.Size(1<<17, 100))
	raw := asBytes(keys)
	for _, c := range []struct {
		nodes                         int
		groupcache, burak, rendezvous float64 // targets
	}{{100, 6, 1.3, 6}, {s.Size(1000, 10), 4, 0, 10}} {
		names := fleet(0, c.nodes)
		ring, gc, bk, rv := newRing(s, comparedPoints, names), newGroupcache(names), newBurak(names), newRendezvous(names)
		for _, cores := range []int{1, 2} {
			s.Race(measure.Race{
				Name: fmt.Sprintf("Get/nodes=%d/cores=%d", c.nodes, cores), Note: getNote,
				Ops: cores * len(keys), Procs: cores, NoAlloc: true, Headline: cores == 1,
				Ours: measure.Entrant{Run: onCores(cores, getAll(ring, keys))},
				Others: []measure.Entrant{
					{Name: groupcacheName, Target: c.groupcache, Differs: true, Run: onCores(cores, func() (sum uint64) {
						for _, key := range keys {
							sum += uint64(len(gc.Get(key)))
						}
						return sum
					})},
					{Name: burakName, Target: c.burak, Differs: true, Run: onCores(cores, func() (sum uint64) {
						for _, key := range raw {
							sum += uint64(len(bk.LocateKey(key).(member)))
						}
						return sum
					})},
					{Name: rendezvousName, Target: c.rendezvous, Differs: true, Run: onCores(cores, func() (sum uint64) {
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
	ring, bk := newRing(s, 0, names), newBurak(names)
	few := asBytes(keys[:min(len(keys), 1000)])
	floor := measure.Entrant{Name: "one hash", Role: measure.Floor, Run: hashAll(keys)}

	found := make([]string, 0, 3)
	s.Race(measure.Race{
		Name: "AppendReplicas/n=3/nodes=100", Ops: len(keys), NoAlloc: true,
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
