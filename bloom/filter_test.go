package bloom

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/bloomlayout"
	"github.com/sysalgo/sysalgo/internal/frame"
)

func TestMatchesModel(t *testing.T) {
	for _, c := range []struct {
		n uint64
		p float64
	}{{1, 0.5}, {300, 0.01}, {300, 1e-5}, {200, 1e-9}, {100, MinRate}, {14_000_000, 0.01}, {5_000_000, 1e-9}} {
		if testing.Short() && c.n == 5_000_000 {
			continue // one large filter will do
		}
		bothTypes(t, c.n, c.p, func(t *testing.T, f filter, plain *Filter) {
			m := newModel(plain)
			random := rand.New(rand.NewPCG(c.n, 1))
			newKey := func() []byte { return []byte(strconv.Itoa(random.IntN(3000)))[1:] } // some are empty
			for range max(10, rounds(30)) {
				keys := make([][]byte, random.IntN(20)*random.IntN(20))
				for i := range keys {
					keys[i] = newKey()
				}
				single, text, batch, expect := f.Contains, f.ContainsString, f.ContainsBatch, m.contains
				if random.IntN(2) == 0 {
					single, text, batch, expect = f.Add, f.AddString, f.AddBatch, m.add
				}
				want := []bool{true}
				for _, key := range keys {
					want = append(want, expect(key))
				}
				require.Equal(t, want, batch([]bool{true}, keys))
				key, other := newKey(), newKey()
				require.Equal(t, expect(key), single(key))
				require.Equal(t, expect(other), text(string(other)))
			}
			m.requireSameBits(t, plain)
			f.Clear()
			require.Zero(t, plain.bits.Count())
		})
	}
}

func TestNewRefusesBadInput(t *testing.T) {
	for _, c := range []struct {
		n    uint64
		p    float64
		want string
	}{
		{10, 0, "error rate 0 "},
		{10, 1, "error rate 1 "},
		{10, 2, "error rate 2 "},
		{10, -0.5, "error rate -0.5 "},
		{10, math.NaN(), "error rate NaN "},
		{10, math.Inf(1), "error rate +Inf "},
		{10, 1e-300, "error rate 1e-300 "},
		{1e12, 0.01, "1000000000000 keys"},
		{1 << 41, MinRate, "2199023255552 keys"},
		{math.MaxUint64, 0.01, "18446744073709551615 keys"},
	} {
		_, err := New(c.n, c.p)
		require.ErrorContains(t, err, "bloom: "+c.want)
		_, err = NewSync(c.n, c.p)
		require.ErrorContains(t, err, "bloom: "+c.want)
	}
}

func TestNoKeysMeansTheSmallestFilter(t *testing.T) {
	require.Equal(t, mustNew(t, 1, 0.01).Stats(), mustNew(t, 0, 0.01).Stats())
	require.Equal(t, mustGrow(t, 1, 0.01).Stats(), mustGrow(t, 0, 0.01).Stats())
	require.Equal(t, mustWindow(t, 1, 0.01, maxSpan).Stats(), mustWindow(t, 0, 0.01, maxSpan).Stats())
	require.Equal(t, mustDeletable(t, 1, 0.01).Stats(), mustDeletable(t, 0, 0.01).Stats())
}

func TestLimitsAreThoseOfTheLayout(t *testing.T) {
	require.Equal(t, int64(bloomlayout.MaxBytes), MaxBytes)
	require.Equal(t, math.Float64bits(bloomlayout.MinRate), math.Float64bits(MinRate))
}

func TestLinesAreAligned(t *testing.T) {
	for lines := uint64(1); lines < 1500; lines++ {
		words, err := allocate[uint64](lines * bloomlayout.LineWords)
		require.NoError(t, err)
		require.Zero(t, reflect.ValueOf(words).Pointer()%bloomlayout.LineBytes, "%d lines", lines)
	}
}

func TestUnion(t *testing.T) {
	a, b, both := mustNew(t, 1000, 1e-4), mustNew(t, 1000, 1e-4), mustNew(t, 1000, 1e-4)
	a.AddBatch(nil, urls(0, 600))
	b.AddBatch(nil, urls(400, 600))
	both.AddBatch(nil, urls(0, 1000))
	before := mustMarshal(t, b)
	s := share(a.Clone())

	require.NoError(t, a.Union(b))
	require.NoError(t, a.Union(a))
	require.NoError(t, s.Union(share(b)))
	require.NoError(t, s.Union(s))
	for other, want := range map[*Filter]string{
		mustNew(t, 2000, 1e-4): "Capacity:2000",
		mustNew(t, 1000, 1e-3): "Rate:0.001 ",
		{}:                     "Capacity:0",
	} {
		other.AddBatch(nil, urls(5000, int(other.shape.Capacity)))
		require.ErrorContains(t, a.Union(other), want)
		require.ErrorContains(t, s.Union(share(other)), want)
	}
	require.ErrorContains(t, a.Union(nil), "nil")
	require.ErrorContains(t, s.Union(nil), "nil")

	require.Equal(t, mustMarshal(t, both), mustMarshal(t, a))
	require.Equal(t, mustMarshal(t, both), mustMarshal(t, s))
	require.Equal(t, before, mustMarshal(t, b))
}

func TestCopiesAreIndependent(t *testing.T) {
	f := mustNew(t, 100, 1e-6)
	f.AddString("before")
	s := share(f)
	for _, c := range []filter{f.Clone(), s.Clone(), s.Snapshot()} {
		require.True(t, c.ContainsString("before"))
		require.True(t, c.AddString("after"))
		require.False(t, f.ContainsString("after"))
	}
}

func TestZeroValueIsLikeANilMap(t *testing.T) {
	for _, f := range []filter{new(Filter), new(SyncFilter), new(Filter).Clone(), new(SyncFilter).Clone()} {
		f.Clear()
		require.False(t, f.ContainsString("a"))
		require.Equal(t, []bool{false, false}, f.ContainsBatch(nil, urls(0, 2)))
		require.Empty(t, f.AddBatch(nil, nil))
		require.Zero(t, f.Stats())
		require.PanicsWithError(t, errZero.Error(), func() { f.AddString("a") })
		require.PanicsWithError(t, errZero.Error(), func() { f.AddBatch(nil, urls(0, 1)) })
		_, err := f.MarshalBinary()
		require.ErrorIs(t, err, frame.ErrZero)
	}
}

func TestHotPathsDoNotAllocate(t *testing.T) {
	for _, p := range []float64{0.01, 1e-9} {
		f, keys, answers := mustNew(t, 1000, p), urls(0, 600), make([]bool, 600)
		s := share(f.Clone())
		require.Zero(t, testing.AllocsPerRun(10, func() {
			var key [40]byte // it would escape through an interface
			s.Clear()
			f.Add(key[:])
			s.Add(key[:])
			f.Contains(key[:])
			s.Contains(key[:])
			f.AddString("a")
			s.AddString("a")
			f.ContainsString("a")
			s.ContainsString("a")
			f.AddBatch(answers[:0], keys)
			s.AddBatch(answers[:0], keys)
			f.ContainsBatch(answers[:0], keys)
			s.ContainsBatch(answers[:0], keys)
		}))
	}
}

// rounds returns n, or an eighth of it under -short.
func rounds(n int) int {
	if testing.Short() {
		return n / 8
	}
	return n
}
