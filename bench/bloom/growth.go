package bloombench

import (
	"fmt"
	"slices"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bloom"
)

// growth compares the usual filter with a larger one, and with hard input.
func growth(s *measure.Session) {
	n := s.Size(1_000_000, 2000)
	keys, answers := ids(0, n), make([]bool, batchSize)
	usual, usualBytes := measure.Heap(func() *bloom.Filter { return filled(s, n, rate) })
	large, largeBytes := measure.Heap(func() *bloom.Filter { return filled(s, 10*n, rate) })
	s.Figure(measure.Figure{
		Name: fmt.Sprintf("Heap/n=%d", 10*n), Unit: "bytes a key", Ours: largeBytes / float64(10*n),
		Others: []measure.Value{{Name: fmt.Sprintf("sysalgo at n=%d", n), Value: usualBytes / float64(n)}},
	})

	overfull := newFilter(s, n/10, rate)
	add(overfull, keys)
	for _, c := range []struct {
		name, note string
		filter     *bloom.Filter
		keys       [][]byte
	}{
		{fmt.Sprintf("n=%d", 10*n), "The work is the same, but less of the filter is in the cache.", large, keys},
		{"p=1e-9", "A key touches three lines, not one.", filled(s, n, 1e-9), keys},
		{"one-hot-key", "", usual, slices.Repeat(keys[:1], n)},
		{"ten-times-overfull", "", overfull, keys},
	} {
		for _, op := range []struct {
			name string
			run  func(*bloom.Filter, [][]byte) uint64
		}{
			{"Add", add},
			{"ContainsBatch", func(f *bloom.Filter, keys [][]byte) uint64 { return inChunks(f.ContainsBatch, answers, keys) }},
		} {
			s.Race(measure.Race{
				Name: op.name + "/" + c.name, Note: c.note, Ops: n, NoAlloc: true,
				Ours: measure.Entrant{Run: func() uint64 { return op.run(c.filter, c.keys) }},
				Others: []measure.Entrant{
					{Name: fmt.Sprintf("sysalgo at n=%d, p=%v", n, rate), Role: measure.Self, Run: func() uint64 { return op.run(usual, keys) }},
				},
			})
		}
	}
}
