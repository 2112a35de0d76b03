package bloom

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/frame"
)

func mustDeletable(tb testing.TB, n int, p float64) *Deletable {
	d, err := NewDeletable(uint64(n), p)
	require.NoError(tb, err)
	return d
}

func takes(d *Deletable) func([]byte) bool {
	return func(key []byte) bool { return d.Add(key) == nil }
}

// The model is a list of the keys held. With few different keys, each is added many times.
func TestDeletableMatchesAList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for width := minWidth; width <= maxWidth; width++ {
		for _, different := range []int{1, 7, 1 << 30} {
			n := 1 + random.IntN(60)
			d := mustDeletable(t, n, max(7.3/math.Exp2(float64(width)), minDeletableRate))
			var held []string
			for step := range max(101, rounds(300)) {
				if len(held) > 0 && random.IntN(3) == 0 {
					i := random.IntN(len(held))
					require.True(t, d.RemoveString(held[i]))
					held[i], held = held[len(held)-1], held[:len(held)-1]
				} else if key := strconv.Itoa(random.IntN(different)); len(held) < n {
					require.NoError(t, d.AddString(key))
					held = append(held, key)
				} else {
					require.ErrorIs(t, d.AddString(key), ErrFull)
				}
				if step%100 == 0 {
					require.NoError(t, d.UnmarshalBinary(mustSave(t, d)))
				}
				for _, key := range held {
					if !d.ContainsString(key) || d.Len() != len(held) {
						t.Fatalf("%d bits, step %d: %q is lost, or Len is %d and not %d", width, step, key, d.Len(), len(held))
					}
				}
			}
			for _, key := range held {
				require.True(t, d.RemoveString(key))
			}
			require.Equal(t, mustSave(t, mustDeletable(t, n, d.rate)), mustSave(t, d))
		}
	}
}

func TestAFullDeletableKeepsItsRateAndSize(t *testing.T) {
	const n, trials = 5000, 100_000
	for _, p := range []float64{0.5, 0.01, 0.001, 1.1e-4, 5e-5} {
		d := mustDeletable(t, n, p)
		empty := d.Stats()
		require.Equal(t, n, each(0, n+10, takes(d)))
		for i := 0; i < 3*n; i += 10 { // the keys are replaced three times over
			if each(i, i+10, d.Remove) != 10 || each(n+i, n+i+10, takes(d)) != 10 {
				t.Fatalf("p=%v: key %d was lost or refused", p, i)
			}
		}
		require.Equal(t, n, each(3*n, 4*n, d.Contains))
		stats := d.Stats()
		require.Equal(t, Stats{empty.Bits, n, p, n, stats.ErrorRate, true}, stats, "nothing overflows")
		require.LessOrEqual(t, stats.ErrorRate, p)
		want := trials * stats.ErrorRate
		require.InDelta(t, want, each(4*n, 4*n+trials, d.Contains), 4*math.Sqrt(want)+want/50)
		d.Clear()
		require.Equal(t, empty, d.Stats())
		require.Zero(t, each(3*n, 4*n, d.Contains)+each(3*n, 4*n, d.Remove))
	}
}

func TestADeletableTakesAtMost16BitsAKey(t *testing.T) {
	for n := 34; n < 2_000_000; n += 1 + n/20 {
		require.LessOrEqual(t, mustDeletable(t, n, 0.001).Stats().Bits, uint64(16*n), "n=%d", n)
	}
}

func TestOneKeyAddedManyTimes(t *testing.T) {
	const n = 20_000
	d := mustDeletable(t, n, 1e-9)
	empty := d.Stats().Bits
	for i := range n / 2 {
		require.NoError(t, d.AddString("hot"))
		require.Equal(t, 1, each(i, i+1, takes(d)))
	}
	require.LessOrEqual(t, d.Stats().Bits, empty+2*overflowBits)
	for range n / 2 {
		require.True(t, d.RemoveString("hot"))
	}
	require.False(t, d.ContainsString("hot") || d.RemoveString("hot"))
	require.Equal(t, n/2, each(0, n, d.Contains))
}

func TestBadAndZeroDeletables(t *testing.T) {
	for _, p := range []float64{0, 1, 1e-17, math.NaN()} {
		_, err := NewDeletable(10, p)
		require.ErrorContains(t, err, "is outside [1e-16, 1)")
	}
	for _, n := range []uint64{1e12, math.MaxUint64} {
		_, err := NewDeletable(n, 0.01)
		require.ErrorContains(t, err, "limit")
	}
	var zero Deletable
	zero.Clear()
	require.ErrorIs(t, zero.Add(nil), ErrFull)
	require.False(t, zero.Contains(nil) || zero.Remove(nil))
	require.Zero(t, zero.Stats())
	_, err := zero.MarshalBinary()
	require.ErrorIs(t, err, frame.ErrZero)
}

func TestADeletableDoesNotAllocate(t *testing.T) {
	d := mustDeletable(t, 1000, 0.001)
	require.Zero(t, testing.AllocsPerRun(10, func() {
		var key [40]byte
		_, _, _ = d.Add(key[:]), d.Contains(key[:]), d.Remove(key[:])
	}))
}

// The golden file must never change: every release reads and writes these bytes.
func TestGoldenDeletable(t *testing.T) {
	made := mustDeletable(t, 120, 0.001)
	each(0, 100, takes(made))
	for range 12 {
		each(0, 1, takes(made))
	}
	golden := mustReadFile(t, "testdata/v1.deletable")
	require.Equal(t, golden, mustSave(t, made))
	var d Deletable
	require.NoError(t, d.UnmarshalBinary(golden))
	require.Equal(t, 112, d.Len())
	require.NotEmpty(t, d.overflow)
	require.Equal(t, 100, each(0, 100, d.Contains))
	require.Less(t, each(100, 1100, d.Contains), 5)
}

// FuzzDeletable tries its input as a frame's body, to get past the checksums.
func FuzzDeletable(f *testing.F) {
	golden := mustReadFile(f, "testdata/v1.deletable")
	f.Add(golden[12 : len(golden)-4])
	f.Fuzz(func(t *testing.T, body []byte) {
		data, err := deletableFormat.Marshal(func(w *frame.Writer) { w.Bytes(body) })
		require.NoError(t, err)
		var d Deletable
		if _, err := d.ReadFrom(bytes.NewReader(data)); err != nil {
			require.ErrorIs(t, err, ErrCorrupt)
			return
		}
		require.Equal(t, data, mustSave(t, &d))
		added := each(1000, 1100, takes(&d))
		require.Equal(t, added, each(1000, 1000+added, d.Remove))
		require.NoError(t, d.UnmarshalBinary(mustSave(t, &d)))
	})
}
