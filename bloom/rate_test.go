package bloom

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// A keyKind appends the i-th of a run of very similar keys.
type keyKind func(dst []byte, i uint64) []byte

var keyKinds = map[string]keyKind{
	"little-endian": binary.LittleEndian.AppendUint64,
	"big-endian":    binary.BigEndian.AppendUint64,
	"decimal":       func(dst []byte, i uint64) []byte { return strconv.AppendUint(dst, i, 10) },
	"URL": func(dst []byte, i uint64) []byte {
		return append(strconv.AppendUint(append(dst, "https://example.com/page/"...), i, 10), "/index.html"...)
	},
}

// count returns how many of the n keys from first get the answer true.
func (kind keyKind) count(first, n uint64, call func([]byte) bool) (count float64) {
	var key []byte
	for i := range n {
		if key = kind(key[:0], first+i); call(key) {
			count++
		}
	}
	return count
}

// The false positives that occur agree with the rate that Stats computes from
// the bits. The tests below rely on that for rates too low to count.
func TestCountedErrorRate(t *testing.T) {
	if testing.Short() {
		t.Skip("counts errors over millions of keys")
	}
	const trials = 100_000
	for name, kind := range keyKinds {
		for _, c := range []struct {
			n, keys uint64
			p       float64
		}{
			{1, 1, 1e-7}, {100, 100, 0.01}, {20_000, 20_000, 0.5}, {20_000, 20_000, 0.01}, {20_000, 20_000, 1e-3}, {20_000, 20_000, 1e-4},
			// Overfull, so that a link between a key's probes would show.
			{10, 100, 1e-9}, {100, 400, 1e-12}, {5000, 15_000, 1e-9},
		} {
			f := mustNew(t, c.n, c.p)
			kind.count(0, c.keys, f.Add)
			require.InDelta(t, c.keys, kind.count(0, c.keys, f.Contains), 0)
			want := trials * f.Stats().ErrorRate
			require.InDelta(t, want, kind.count(c.keys, trials, f.Contains), 4*math.Sqrt(want)+0.5, "%s %+v", name, c)
		}
	}
}

func TestPromisedRateIsDelivered(t *testing.T) {
	for name, kind := range keyKinds {
		for _, p := range []float64{0.5, 0.1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-7, 1e-9, 1e-15} {
			for _, n := range []uint64{1, 2, 3, 5, 10, 30, 100, 1000, 30_000} {
				if testing.Short() && n > 1000 {
					continue
				}
				f := mustNew(t, n, p)
				kind.count(0, n, f.Add)
				rate := f.Stats().ErrorRate
				require.LessOrEqual(t, rate, p, "%s, n=%d", name, n)
				if n > 1000 {
					require.Greater(t, rate, 0.7*p, "%s, n=%d: the filter is larger than it need be", name, n)
				}
			}
		}
	}
}

// A small filter's rate depends on how its keys fall, so few may be unlucky.
func TestFewSmallFiltersAreUnlucky(t *testing.T) {
	const filters = 1000
	for _, p := range []float64{1e-2, 1e-6} {
		for _, n := range []uint64{50, 140, 400} {
			f, unlucky := mustNew(t, n, p), 0
			for i := range uint64(filters) {
				f.Clear()
				keyKinds["little-endian"].count(i*n, n, f.Add)
				if f.Stats().ErrorRate > p {
					unlucky++
				}
			}
			require.LessOrEqual(t, unlucky, filters/250, "n=%d, p=%v", n, p)
		}
	}
}

func TestBitsAKey(t *testing.T) {
	if testing.Short() {
		t.Skip("makes many large filters")
	}
	for _, n := range []uint64{100_000, 1_000_000} {
		for p := 1e-2; p > 1e-6; p *= 0.8 {
			classic := -math.Log(p) / (math.Ln2 * math.Ln2)
			require.LessOrEqual(t, float64(mustNew(t, n, p).bits.Len())/float64(n), 1.12*classic, "n=%d, p=%v", n, p)
		}
	}
}

func TestMoreThan2To32Bits(t *testing.T) {
	if testing.Short() && strconv.IntSize == 64 {
		t.Skip("makes a filter of 600 MB")
	}
	f, err := New(500_000_000, 0.01)
	if strconv.IntSize == 32 {
		require.ErrorContains(t, err, "32-bit")
		return
	}
	require.NoError(t, err)
	m := newModel(f)
	beyond := 0
	for _, key := range urls(0, 100) {
		require.True(t, f.Add(key))
		for _, bit := range m.bitsOf(key) {
			require.True(t, f.bits.Test(uint(bit)))
			beyond += int(bit >> 32)
		}
	}
	require.Positive(t, beyond)
}

func TestStats(t *testing.T) {
	for _, p := range []float64{0.01, 1e-6} {
		bothTypes(t, 10_000, p, func(t *testing.T, f filter, plain *Filter) {
			require.Equal(t, Stats{Bits: uint64(plain.bits.Len()), Capacity: 10_000, TargetRate: p}, f.Stats())
			f.AddString("one")
			require.Equal(t, uint64(1), f.Stats().EstimatedKeys)
			for _, keys := range []int{100, 10_000, 12_000, 30_000} {
				f.AddBatch(nil, urls(0, keys))
				stats := f.Stats()
				require.InEpsilon(t, keys, stats.EstimatedKeys, 0.03)
				require.Equal(t, keys > 10_000, stats.ErrorRate > stats.TargetRate, fmt.Sprint(keys, stats))
				require.Equal(t, keys > 10_000, stats.Full)
			}
			plain.bits.SetAll()
			require.InDelta(t, 1, f.Stats().ErrorRate, 0)
			require.InDelta(t, 150_000, f.Stats().EstimatedKeys, 100_000)
		})
	}
}
