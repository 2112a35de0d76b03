package bloom

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/bloomlayout"
	"github.com/sysalgo/sysalgo/internal/frame"
)

// The golden file must never change: every release reads and writes these bytes.
func TestGoldenFile(t *testing.T) {
	golden, err := os.ReadFile("testdata/v1.bloom")
	require.NoError(t, err)
	f, err := Read(bytes.NewReader(golden), int64(len(golden)))
	require.NoError(t, err)
	require.NotContains(t, f.ContainsBatch(nil, urls(0, 200)), false)
	require.NotContains(t, f.ContainsBatch(nil, urls(200, 200)), true)

	bothTypes(t, 200, 1e-6, func(t *testing.T, f filter, _ *Filter) {
		f.AddBatch(nil, urls(0, 200))
		require.Equal(t, golden, mustMarshal(t, f))
	})
}

func TestStreamsHoldSeveralFilters(t *testing.T) {
	var stream bytes.Buffer
	var filters []*Filter
	for _, n := range []uint64{1, 1000, 2_000_000} {
		f := mustNew(t, n, 0.01)
		f.AddBatch(nil, urls(0, 20_000))
		filters = append(filters, f)
		for _, saver := range []io.WriterTo{f, share(f)} {
			before := stream.Len()
			written, err := saver.WriteTo(&stream)
			require.NoError(t, err)
			require.Equal(t, int64(stream.Len()-before), written)
		}
	}
	short := iotest.HalfReader(&stream)
	for _, want := range filters {
		s, err := ReadSync(short, math.MaxInt64)
		require.NoError(t, err)
		f, err := Read(short, MaxBytes)
		require.NoError(t, err)
		for _, got := range []*Filter{f, s.load()} {
			require.Equal(t, want.shape, got.shape)
			require.True(t, want.bits.Equal(&got.bits))
		}
	}
	require.Zero(t, stream.Len())
}

func TestDamageLeavesTheReceiverAsItWas(t *testing.T) {
	source := mustNew(t, 50, 1e-4)
	source.AddBatch(nil, urls(0, 50))
	good := mustMarshal(t, source)
	damaged := [][]byte{append(slices.Clone(good), 0)}
	for n := range good {
		damaged = append(damaged, good[:n])
	}
	stride := 1
	if testing.Short() {
		stride = 7
	}
	for bit := 0; bit < 8*len(good); bit += stride {
		flipped := slices.Clone(good)
		flipped[bit/8] ^= 1 << (bit % 8)
		damaged = append(damaged, flipped)
	}
	bothTypes(t, 10, 0.01, func(t *testing.T, f filter, _ *Filter) {
		f.AddString("kept")
		before := mustMarshal(t, f)
		for _, data := range damaged {
			require.ErrorIs(t, f.UnmarshalBinary(data), ErrCorrupt)
		}
		require.Equal(t, before, mustMarshal(t, f))
		require.NoError(t, f.UnmarshalBinary(good))
		require.Equal(t, good, mustMarshal(t, f))
	})
	for _, data := range damaged[1:] {
		_, err := ReadSync(bytes.NewReader(data), MaxBytes)
		require.ErrorIs(t, err, ErrCorrupt)
	}
}

// forge returns saved bytes with good checksums, whatever they hold.
func forge(shape [bloomlayout.ShapeBytes]byte, body []byte) []byte {
	data, _ := bloomlayout.Format.Marshal(func(w *frame.Writer) {
		w.Bytes(shape[:])
		w.Bytes(body)
	})
	return data
}

func allocated(f func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestShortFileThatClaimsGigabytes(t *testing.T) {
	shape, err := bloomlayout.Size(100e9, 0.01)
	require.NoError(t, err)
	for _, size := range []int{0, 100, 200_000} {
		data := forge(shape.Encode(), make([]byte, size))
		require.Less(t, allocated(func() {
			require.ErrorIs(t, new(Filter).UnmarshalBinary(data), ErrCorrupt)
			_, err := Read(bytes.NewReader(data), math.MaxInt64)
			require.ErrorIs(t, err, ErrCorrupt)
		}), float64(160_000+40*size)) // each read may find no chunk buffer to borrow
	}
}

func TestReadMakesNoSecondCopy(t *testing.T) {
	data := mustMarshal(t, mustNew(t, 4_000_000, 0.01))
	require.Less(t, allocated(func() {
		_, err := Read(bytes.NewReader(data), MaxBytes)
		require.NoError(t, err)
	}), 1.06*float64(len(data)))
}

func TestReadKeepsToItsLimit(t *testing.T) {
	data := mustMarshal(t, mustNew(t, 100_000, 0.01))
	for _, limit := range []int64{-1, 0, 70_000, int64(len(data)) - 1} {
		_, err := Read(bytes.NewReader(data), limit)
		require.ErrorContains(t, err, "limit")
		require.NotErrorIs(t, err, ErrCorrupt)
	}
}

func TestInputAndOutputErrorsArePassedOn(t *testing.T) {
	f, broken := mustNew(t, 100_000, 0.01), errors.New("broken")
	_, err := Read(io.MultiReader(bytes.NewReader(mustMarshal(t, f)[:100_000]), iotest.ErrReader(broken)), MaxBytes)
	require.ErrorIs(t, err, broken)
	r, w := io.Pipe()
	r.CloseWithError(broken)
	_, err = f.WriteTo(w)
	require.ErrorIs(t, err, broken)
}

// FuzzUnmarshal also tries its input as a frame's body, to get past the checksums.
func FuzzUnmarshal(f *testing.F) {
	small := mustNew(f, 3, 1e-9)
	shape := small.shape.Encode()
	f.Add(mustMarshal(f, small))
	f.Add(append(shape[:], make([]byte, small.bits.Len()/8)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		inputs := [][]byte{data}
		if len(data) >= len(shape) {
			inputs = append(inputs, forge([len(shape)]byte(data), data[len(shape):]))
		}
		for _, input := range inputs {
			var got Filter
			if got.UnmarshalBinary(input) != nil {
				continue
			}
			require.Equal(t, input, mustMarshal(t, &got))
			got.AddBatch(nil, [][]byte{data})
			require.True(t, got.Contains(data))
			require.LessOrEqual(t, got.Stats().ErrorRate, 1.0)
		}
	})
}
