package consistent

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSharesPredictTheKeys(t *testing.T) {
	const n = 100_000
	sample := keys(n)
	for _, c := range []Config{{Points: 2}, {}, {Placement: Ketama}} {
		s := mustNew(t, c, Node{Name: "a"}, Node{Name: "b", Weight: 2}, Node{Name: "c", Weight: 5}).Snapshot()
		counted := map[string]float64{}
		for _, key := range sample {
			counted[owner(s, key)] += 1.0 / n
		}
		shares := s.Shares()
		require.InDeltaMapValues(t, counted, shares, 0.006)
		require.Equal(t, 1.0, shares["a"]+shares["b"]+shares["c"]) // the sum is exact
		if c.Points == 0 {
			require.InDeltaMapValues(t, map[string]float64{"a": 1.0 / 8, "b": 2.0 / 8, "c": 5.0 / 8}, shares, 0.05)
		}
	}
}

func TestDefaultsAreBalanced(t *testing.T) {
	if testing.Short() {
		t.Skip("builds 2,000 nodes")
	}
	const fleets, size = 20, 100
	peak := 0.0
	for f := range fleets {
		nodes := make([]Node, size)
		for i := range nodes {
			nodes[i].Name = fmt.Sprintf("10.0.%d.%d:6379", f, i)
		}
		shares := mustNew(t, Config{}, nodes...).Snapshot().Shares()
		peak += slices.Max(slices.Collect(maps.Values(shares))) * size / fleets
	}
	require.LessOrEqual(t, peak, 1.15)
}

func TestFingerprintSeesEveryDifference(t *testing.T) {
	fingerprint := func(c Config, nodes ...Node) uint64 { return mustNew(t, c, nodes...).Snapshot().Fingerprint() }
	all := []uint64{
		fingerprint(Config{}),
		fingerprint(Config{}, Node{Name: "ab"}),
		fingerprint(Config{}, Node{Name: "a"}, Node{Name: "b"}),
		fingerprint(Config{}, Node{Name: "a", Zone: "b"}),
		fingerprint(Config{}, Node{Name: "ab", Zone: "b"}),
		fingerprint(Config{}, Node{Name: "ab", Weight: 2}),
		fingerprint(Config{Points: 160}, Node{Name: "ab"}),
		fingerprint(Config{Placement: Ketama}, Node{Name: "ab"}),
		fingerprint(Config{Placement: Libmemcached}, Node{Name: "ab"}),
	}
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(all))), len(all))
	require.Equal(t, all[0], new(Snapshot).Fingerprint())
	require.Equal(t, all[1], fingerprint(Config{Points: 512}, Node{Name: "ab", Weight: 1}))
}
