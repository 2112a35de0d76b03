package bloombench

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bloom"
)

const goroutines = 2

// together returns an entrant's Run, in which each goroutine takes a share of
// the keys. The digest is the number of true answers.
func together(keys [][]byte, call func([]byte) bool) func() uint64 {
	return func() uint64 {
		var total atomic.Uint64
		var wg sync.WaitGroup
		for share := range slices.Chunk(keys, len(keys)/goroutines) {
			wg.Go(func() {
				var n uint64
				for _, key := range share {
					n += one(call(key))
				}
				total.Add(n)
			})
		}
		wg.Wait()
		return total.Load()
	}
}

// shared races a SyncFilter against a classic filter behind a lock.
func shared(s *measure.Session) {
	n := s.Size(1_000_000, 2000)
	keys, peer := ids(0, n), newContenders(s, n).classic
	ours, err := bloom.NewSync(uint64(n), rate)
	s.Check(err)
	var mu sync.RWMutex
	size := fmt.Sprintf("/n=%d/goroutines=%d", n, goroutines)

	s.Race(measure.Race{
		Name: "SyncAdd" + size, Note: "Both report whether the key was new. " + absentNote, Ops: n, Procs: goroutines,
		Ours: measure.Entrant{Reset: ours.Clear, Run: together(keys, ours.Add)},
		Others: []measure.Entrant{{
			Name: classicName + " with a lock", Differs: true, Reset: func() { peer.ClearAll() },
			Run: together(keys, func(key []byte) bool {
				mu.Lock()
				defer mu.Unlock()
				return !peer.TestAndAdd(key)
			}),
		}},
	})

	for _, key := range keys {
		ours.Add(key)
		peer.Add(key)
	}
	s.Race(measure.Race{
		Name: "SyncContains" + size, Ops: n, Procs: goroutines,
		Ours: measure.Entrant{Run: together(keys, ours.Contains)},
		Others: []measure.Entrant{{
			Name: classicName + " with a read lock",
			Run: together(keys, func(key []byte) bool {
				mu.RLock()
				defer mu.RUnlock()
				return peer.Test(key)
			}),
		}},
	})
}
