package bloombench

import (
	"encoding/binary"
	"slices"
	"sync"

	parquet "github.com/parquet-go/parquet-go/bloom"
	"github.com/parquet-go/parquet-go/bloom/xxhash"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bloom"
)

const parquetName = "parquet-go"

// newPair returns our filter for n keys, and the peer's. Its blocks are half the
// size of ours, so it gets the 4% more memory that it needs for the same error rate.
func newPair(n int) (*bloom.Filter, parquet.SplitBlockFilter) {
	f := measure.Must(bloom.New(uint64(n), rate))
	return f, make(parquet.SplitBlockFilter, f.Stats().Bits*104/100/8/parquet.BlockSize)
}

// newFilters is not inlined, because the compiler inlines nothing in a closure that it has copied.
//
//go:noinline
func newFilters(f *bloom.Filter, p parquet.SplitBlockFilter) (ours, peer filter) {
	return filter{measure.Ours, f.Clear, f.Add, f.Contains}, filter{
		name: parquetName, clear: p.Reset,
		add:      func(key []byte) bool { p.Insert(xxhash.Sum64(key)); return true },
		contains: func(key []byte) bool { return p.Check(xxhash.Sum64(key)) },
	}
}

// keyByKey races single calls on a filter that fits in the processor's cache.
func keyByKey(s *measure.Session) {
	n := s.Size(1_000_000, 2000)
	ours, peer := newFilters(newPair(n))
	race := func(row string, present, absent [][]byte) {
		s.Race("Add"+row, ours.adding(1, present).NoAlloc(), peer.adding(1, present))
		raceLookups(s, "Contains"+row, ours, peer, present, absent)
	}
	race("/n=1M/key=16B", ids(0, n), ids(n, n))
	race("/n=1M/key=URL", urls(0, n), urls(n, n))
}

// batches races filters that are larger than the processor's cache. The peer adds
// in bulk, but has no such lookup.
func batches(s *measure.Session) {
	const size = 1024
	n, ops := s.Size(50_000_000, 20_000), s.Size(500_000, 1000)
	f, p := newPair(n)
	ours, peer := newFilters(f, p)
	keys, answers, sums := ids(0, ops), make([]bool, 0, size), make([]uint64, 0, size)
	chunks := slices.Collect(slices.Chunk(keys, size))
	inChunks := func(name string, call func(chunk [][]byte) []bool) measure.Entrant {
		return measure.Loop(name, ops, func() (yes uint64) {
			for _, chunk := range chunks {
				for _, answer := range call(chunk) {
					yes += measure.One(answer)
				}
			}
			return yes
		})
	}
	add := inChunks(measure.Ours, func(chunk [][]byte) []bool { return f.AddBatch(answers, chunk) })
	peerAdd := inChunks(parquetName, func(chunk [][]byte) []bool {
		sums = sums[:0]
		for _, key := range chunk {
			sums = append(sums, xxhash.Sum64(key))
		}
		p.InsertBulk(sums)
		return nil
	})
	next := uint64(0)
	newKeys := func() {
		for _, key := range keys {
			binary.BigEndian.PutUint64(key[8:], next)
			next++
		}
	}
	for range n / ops {
		newKeys()
		add.Answer()
		peerAdd.Answer()
	}

	contains := inChunks(measure.Ours, func(chunk [][]byte) []bool { return f.ContainsBatch(answers, chunk) }).NoAlloc()
	s.Race("ContainsBatch/n=50M/present", contains.WantAll(), peer.present(1, keys))
	newKeys()
	s.Race("ContainsBatch/n=50M/absent", contains.Between(0, uint64(2*rate*float64(ops))), peer.absent(keys))
	s.Race("AddBatch/n=50M",
		add.Before(newKeys).Then(ours.present(1, keys).Answer).WantAll().NoAlloc(),
		peerAdd.Before(newKeys).Then(peer.present(1, keys).Answer))

	tenth, _ := newFilters(newPair(n / 10))
	ours.name, tenth.name = "50M keys", "5M keys"
	ours.fill(keys)
	tenth.fill(keys)
	s.Growth("Contains/present", ours.present(1, keys), tenth.present(1, keys))
}

// shared races a SyncFilter against the peer behind a lock.
func shared(s *measure.Session) {
	n := s.Size(1_000_000, 2000)
	keys, f := ids(0, n), measure.Must(bloom.NewSync(uint64(n), rate))
	_, unlocked := newFilters(newPair(n))
	var mu sync.RWMutex
	ours, peer := filter{measure.Ours, f.Clear, f.Add, f.Contains}, filter{
		name: parquetName + " with a lock", clear: unlocked.clear,
		add: func(key []byte) bool {
			mu.Lock()
			defer mu.Unlock()
			return unlocked.add(key)
		},
		contains: func(key []byte) bool {
			mu.RLock()
			defer mu.RUnlock()
			return unlocked.contains(key)
		},
	}
	s.Race("SyncFilter/Add/goroutines=2", ours.adding(2, keys), peer.adding(2, keys))
	ours.fill(keys)
	peer.fill(keys)
	s.Race("SyncFilter/Contains/goroutines=2", ours.present(2, keys), peer.present(2, keys))
}
