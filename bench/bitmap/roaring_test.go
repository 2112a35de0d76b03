package bitmapbench

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bitmap"
)

// everyForm returns sorted IDs in so many blocks below 2^32, each of its own
// density and length of run.
func everyForm(r *rand.Rand, blocks int) (ids []uint64) {
	for range blocks {
		id, longest := r.Uint64N(math.MaxUint32-2<<16), 1+r.Uint64N(1<<r.IntN(6))
		for range 1 << r.IntN(13) / longest {
			run := 1 + r.Uint64N(longest)
			ids, id = append(ids, input.Make(int(run), func(i int) uint64 { return id + uint64(i) })...), id+run+1+r.Uint64N(3)
		}
		if id = r.Uint64N(1<<16) << 16; r.IntN(4) == 0 {
			ids = append(ids, input.Make(4096+r.IntN(2), func(i int) uint64 { return id + 2*uint64(i) })...)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func TestRoaringReadsWhatWeWriteAndBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 6))
	for round := range 40 {
		ids := everyForm(r, round%10)
		ours, theirs := bitmap.Of(ids...), roaring.New()
		for _, id := range ids {
			theirs.Add(uint32(id))
		}
		data, err := ours.AppendRoaring(nil)
		require.NoError(t, err)
		read := roaring.New()
		require.NoError(t, read.UnmarshalBinary(data))
		require.True(t, read.Equals(theirs))
		require.NoError(t, read.Validate())

		for range 2 { // without runs, and with them
			data, err = theirs.ToBytes()
			require.NoError(t, err)
			back, err := bitmap.FromRoaring(data)
			require.NoError(t, err)
			require.True(t, slices.Equal(ids, slices.Collect(back.All())))
			theirs.RunOptimize()
		}
	}
}

func TestRoaring64ReadsWhatWeWriteAndBack(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 6))
	for round := range 20 {
		var ids []uint64
		for _, high := range []uint64{0, 1, 1 << 20, math.MaxUint32}[:round%5] {
			for _, low := range everyForm(r, r.IntN(6)) {
				ids = append(ids, high<<32|low)
			}
		}
		read := roaring64.New()
		require.NoError(t, read.UnmarshalBinary(bitmap.Of(ids...).AppendRoaring64(nil)))
		require.True(t, slices.Equal(ids, read.ToArray()))

		theirs := roaring64.BitmapOf(ids...)
		theirs.RunOptimize()
		data, err := theirs.ToBytes()
		require.NoError(t, err)
		back, err := bitmap.FromRoaring64(data)
		require.NoError(t, err)
		require.True(t, slices.Equal(ids, slices.Collect(back.All())))
	}
}
