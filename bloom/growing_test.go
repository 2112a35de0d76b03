package bloom

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// layered is what Growing and Window share.
type layered interface {
	Add([]byte) bool
	Contains([]byte) bool
	Stats() Stats
}

// each calls do with the keys numbered from first to end-1, and counts its yeses.
func each(first, end int, do func([]byte) bool) (yes int) {
	key := make([]byte, 8)
	for i := first; i < end; i++ {
		binary.BigEndian.PutUint64(key, uint64(i))
		if do(key) {
			yes++
		}
	}
	return yes
}

// requireRate counts false positives, and checks that Stats foretells them.
func requireRate(t *testing.T, f layered, p float64) {
	t.Helper()
	const never = 1 << 30
	trials := int(100 / p)
	measured := float64(each(never, never+trials, f.Contains)) / float64(trials)
	require.LessOrEqual(t, f.Stats().ErrorRate, p)
	require.LessOrEqual(t, measured, min(p, f.Stats().ErrorRate+p/4))
}

func mustGrow(tb testing.TB, n uint64, p float64) *Growing {
	g, err := NewGrowing(n, p)
	require.NoError(tb, err)
	return g
}

func TestGrowingKeepsItsRate(t *testing.T) {
	const p = 0.02
	g, added := mustGrow(t, 1, p), 0
	for size := 1; size <= 100_000; size *= 10 {
		each(added, size, g.Add)
		added = size
		requireRate(t, g, p)
	}
	require.Equal(t, added, each(0, added, g.Contains))
	require.InEpsilon(t, added, g.Stats().EstimatedKeys, p+0.02)
}

func TestTheSharesOfTheRateAddUp(t *testing.T) {
	sum := 0.0
	for i := range maxLayers {
		sum += rateShare(i)
	}
	require.True(t, sum > 0.999 && sum <= 1, sum)
	require.Greater(t, minLayeredRate*rateShare(maxLayers/2), MinRate)
}

func TestAHundredTimesTheGuessTakesAtMostTwiceTheBits(t *testing.T) {
	for _, n := range []int{3, 10, 37, 300} {
		for _, p := range []float64{0.05, 0.01, 1e-6} {
			g := mustGrow(t, uint64(n), p)
			each(0, 100*n, g.Add)
			require.LessOrEqual(t, g.Stats().Bits, 2*mustNew(t, uint64(100*n), p).Stats().Bits, "n=%d, p=%v", n, p)
		}
	}
}

func TestRepeatedKeysDoNotMakeItGrow(t *testing.T) {
	g := mustGrow(t, 100, 1e-6)
	require.Equal(t, 1000, each(0, 1000, g.Add))
	before := g.Stats()
	for range 10 {
		require.Zero(t, each(0, 1000, g.Add))
	}
	require.Equal(t, before, g.Stats())
}

func TestGrowingStopsAtItsCeiling(t *testing.T) {
	g := mustGrow(t, 100, 0.01)
	defer func(was uint64) { maxStackBytes = was }(maxStackBytes)
	maxStackBytes = 4096
	empty := g.Stats()
	each(0, 1000, g.Add)
	require.False(t, g.Stats().Full)
	each(0, 5000, g.Add)
	require.True(t, g.Stats().Full)
	require.LessOrEqual(t, g.Stats().Bits, uint64(8*4096))
	require.Equal(t, 5000, each(0, 5000, g.Contains))
	g.Clear()
	require.Equal(t, empty, g.Stats())
	require.Zero(t, each(0, 5000, g.Contains))
}

// requireOneIsToldNew has several goroutines add the same keys.
func requireOneIsToldNew(t *testing.T, f layered, keys int, between func()) {
	told := make([]atomic.Int32, keys)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			each(0, keys, func(key []byte) bool {
				if f.Add(key) {
					told[binary.BigEndian.Uint64(key)].Add(1)
				}
				between()
				return true
			})
		})
	}
	wg.Wait()
	for i := range told {
		if n := told[i].Load(); n != 1 {
			t.Fatalf("%d goroutines were told that key %d is new", n, i)
		}
	}
}

func TestOneGoroutineIsToldNewWhileItGrows(t *testing.T) {
	for range 10 {
		requireOneIsToldNew(t, mustGrow(t, 1, 1e-12), 2000, func() {})
	}
}

func TestBadLayeredFilters(t *testing.T) {
	for want, c := range map[string]struct {
		n uint64
		p float64
	}{"rate 1 ": {1, 1}, "rate 1e-21": {1, 1e-21}, "limit": {1 << 63, 0.1}} {
		_, err := NewGrowing(c.n, c.p)
		require.ErrorContains(t, err, want)
		_, err = NewWindow(c.n, c.p, maxSpan)
		require.ErrorContains(t, err, want)
	}
	_, err := NewWindow(1, 0.1, 0)
	require.ErrorContains(t, err, "span 0s")

	for _, zero := range []interface {
		layered
		Clear()
	}{new(Growing), new(Window)} {
		zero.Clear()
		require.False(t, zero.Contains(nil))
		require.Zero(t, zero.Stats())
		require.PanicsWithValue(t, errZero, func() { zero.Add(nil) })
	}
}

func TestLayeredFiltersDoNotAllocate(t *testing.T) {
	g, w, key := mustGrow(t, 1000, 0.01), mustWindow(t, 1000, 0.01, maxSpan), []byte{0}
	require.Zero(t, testing.AllocsPerRun(100, func() {
		key[0]++
		_, _, _, _ = g.Add(key), g.Contains(key), w.Add(key), w.Contains(key)
	}))
}
