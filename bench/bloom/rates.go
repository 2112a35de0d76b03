package bloombench

import (
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	classic "github.com/bits-and-blooms/bloom/v3"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bloom"
)

const perMillion = "per million"

// countPresent returns how many of the n IDs from first f reports present.
func countPresent(f *bloom.Filter, first uint64, n int) float64 {
	var found atomic.Uint64
	var wg sync.WaitGroup
	for i, parts := 0, runtime.GOMAXPROCS(0); i < parts; i++ {
		start, end := uint64(n)*uint64(i)/uint64(parts), uint64(n)*uint64(i+1)/uint64(parts)
		wg.Go(func() {
			var answers []bool
			inBatches(first+start, int(end-start), func(keys [][]byte) {
				answers = f.ContainsBatch(answers[:0], keys)
				found.Add(count(answers))
			})
		})
	}
	wg.Wait()
	return float64(found.Load())
}

// rates reports the size of a filter, and the errors that it makes.
func rates(s *measure.Session) {
	n := s.Size(1_000_000, 2000)
	for _, p := range []float64{1e-2, 1e-3, 1e-4, 1e-5, 1e-6} {
		formula := -math.Log(p) / (math.Ln2 * math.Ln2)
		s.Figure(measure.Figure{
			Name: fmt.Sprintf("Size/n=%d/p=%v", n, p), Unit: "bits a key", Note: "The target is 1.12 times the classic formula.",
			Ours: float64(newFilter(s, n, p).Stats().Bits) / float64(n), AtMost: 1.12 * formula,
			Others: []measure.Value{{Name: "classic formula", Value: formula}},
		})
	}
	for _, c := range []struct {
		n int
		p float64
	}{{n, 1e-2}, {n, 1e-3}, {n, 1e-4}, {1, 1e-7}, {10, 1e-7}, {100, 1e-7}} {
		trials := s.Size(5_000_000, 2000)
		peer := contenders{classic: classic.NewWithEstimates(uint(c.n), c.p)}
		peer.classicAdd(ids(0, c.n))
		var peerErrors uint64
		inBatches(uint64(c.n), trials, func(keys [][]byte) { peerErrors += peer.classicContains(keys) })
		ours := filled(s, c.n, c.p)
		s.Figure(measure.Figure{
			Name: fmt.Sprintf("FalsePositives/n=%d/p=%v", c.n, c.p), Unit: perMillion,
			Note: fmt.Sprintf("Counted over %d keys that were never added. The target is the rate asked for.", trials),
			Ours: 1e6 * countPresent(ours, uint64(c.n), trials) / float64(trials), AtMost: 1e6 * c.p,
			Others: []measure.Value{{Name: classicName, Value: 1e6 * float64(peerErrors) / float64(trials)}},
		})
	}
}

// billion measures the error rate at a billion keys, far past 2^32 bits. It
// needs 6 GB of memory.
func billion(s *measure.Session) {
	n := s.Size(1_000_000_000, 5000)
	for _, c := range []struct {
		p      float64
		trials int // 0 where errors are too rare to count
	}{{1e-2, n / 10}, {1e-4, n}, {1e-9, 0}} {
		s.Logf("adding %d keys at error rate %v", n, c.p)
		f := filled(s, n, c.p)
		if sample := n / 100; countPresent(f, uint64(n-sample), sample) != float64(sample) {
			s.Fatalf("a key that was added is absent")
		}
		computed := f.Stats().ErrorRate
		figure := measure.Figure{
			Name: fmt.Sprintf("FalsePositives/n=%d/p=%v", n, c.p), Unit: perMillion, AtMost: 1e6 * c.p,
			Note: "Too rare to count, so computed from the filter's bits by Stats.", Ours: 1e6 * computed,
		}
		if c.trials > 0 {
			figure.Note = fmt.Sprintf("Counted over %d keys that were never added. The target is the rate asked for.", c.trials)
			figure.Ours = 1e6 * countPresent(f, uint64(n), c.trials) / float64(c.trials)
			figure.Others = []measure.Value{{Name: "computed by Stats", Value: 1e6 * computed}}
		}
		s.Figure(figure)
		runtime.GC()
	}
}
