package bloom

import (
	"fmt"
	"slices"
	"testing"
)

// Each operation is one key. The plain alternative is a Go map used as a set,
// which is exact but keeps every key.
const benchKeys = 1_000_000

// startPass calls reset, if there is one, with the timer stopped.
func startPass(b *testing.B, reset func()) {
	if reset != nil {
		b.StopTimer()
		reset()
		b.StartTimer()
	}
}

func benchEach(b *testing.B, impl string, keys [][]byte, call func([]byte) bool, reset func()) {
	b.Run(fmt.Sprintf("n=%d/impl=%s", len(keys), impl), func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			if i%benchKeys == 0 {
				startPass(b, reset)
			}
			call(keys[i%benchKeys])
		}
	})
}

func benchBatches(b *testing.B, keys [][]byte, call func([]bool, [][]byte) []bool, reset func()) {
	b.Run(fmt.Sprintf("n=%d/impl=sysalgo-batch", len(keys)), func(b *testing.B) {
		const size = 1000
		batches, answers := slices.Collect(slices.Chunk(keys, size)), make([]bool, size)
		for i := 0; b.Loop(); i++ {
			if i%len(batches) == 0 {
				startPass(b, reset)
			}
			call(answers[:0], batches[i%len(batches)])
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N)/size, "ns/op")
	})
}

// Each pass over the keys starts from empty, so every key that is timed is new.
func BenchmarkAdd(b *testing.B) {
	keys, f := urls(0, benchKeys), mustNew(b, benchKeys, 0.01)
	s, set := share(f.Clone()), make(map[string]struct{}, benchKeys)
	benchEach(b, "sysalgo", keys, f.Add, f.Clear)
	benchBatches(b, keys, f.AddBatch, f.Clear)
	benchEach(b, "sysalgo-sync", keys, s.Add, s.Clear)
	benchEach(b, "map", keys, func(key []byte) bool {
		_, found := set[string(key)]
		if !found {
			set[string(key)] = struct{}{}
		}
		return !found
	}, func() { clear(set) })
}

func BenchmarkContains(b *testing.B) {
	keys, f := urls(0, benchKeys), mustNew(b, benchKeys, 0.01)
	set := make(map[string]bool, benchKeys)
	for _, key := range keys {
		f.Add(key)
		set[string(key)] = true
	}
	benchEach(b, "sysalgo", keys, f.Contains, nil)
	benchBatches(b, keys, f.ContainsBatch, nil)
	benchEach(b, "sysalgo-sync", keys, share(f).Contains, nil)
	benchEach(b, "map", keys, func(key []byte) bool { return set[string(key)] }, nil)
}
