package bitmap

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// ends returns IDs at the edges of blocks, and at and beside members.
func ends(r *rand.Rand, ids []uint64) []uint64 {
	ends := []uint64{0, page.MaxOffset, page.BlockSize, math.MaxUint64}
	for range 5 {
		ends = append(ends, ids[r.IntN(len(ids))]+r.Uint64N(3)-1)
	}
	return ends
}

// cutRange returns the sorted ids that are inside a range, and the others.
func cutRange(ids []uint64, lo, hi uint64) (inside, outside []uint64) {
	i, _ := slices.BinarySearch(ids, lo)
	j, found := slices.BinarySearch(ids, hi)
	j = max(i, j+sorted.One(found))
	return ids[i:j], slices.Concat(ids[:i], ids[j:])
}

func TestCountRangeAndRemoveRange(t *testing.T) {
	r := newRand(1)
	for range 12 {
		ids := mixed(r)
		b, ends := Of(ids...), ends(r, ids)
		for _, lo := range ends {
			for _, hi := range ends {
				inside, outside := cutRange(ids, lo, hi)
				if got := b.CountRange(lo, hi); got != uint64(len(inside)) {
					t.Fatalf("CountRange(%d, %d) = %d, want %d", lo, hi, got, len(inside))
				}
				c := b.Clone()
				c.RemoveRange(lo, hi)
				requireHolds(t, c, outside)
			}
		}
	}
}

func TestAddRangeAndFlipRange(t *testing.T) {
	r := newRand(2)
	for range 8 {
		ids := mixed(r)
		b := Of(ids...)
		for _, lo := range ends(r, ids) {
			hi := lo + []uint64{0, 2, page.MaxLoose, 3000, page.BlockSize + 9}[r.IntN(5)] // it may wrap, and so be empty
			c := b.Clone()
			require.NoError(t, c.AddRange(lo, hi))
			requireHolds(t, c, modelOp(ids, span(lo, hi), setOps[0].keep))
			c = b.Clone()
			require.NoError(t, c.FlipRange(lo, hi))
			requireHolds(t, c, modelOp(ids, span(lo, hi), setOps[2].keep))
			require.NoError(t, c.FlipRange(lo, hi))
			requireHolds(t, c, ids)
		}
	}
}

func TestAddRangeLimit(t *testing.T) {
	b := Of(3)
	require.ErrorContains(t, b.AddRange(0, math.MaxUint64), "limit")
	require.ErrorContains(t, b.AddRange(5, 5+maxRange), "limit")
	require.ErrorContains(t, b.FlipRange(5, 5+maxRange), "limit")
	requireHolds(t, b, []uint64{3})
}

func TestARangeTakesKilobytes(t *testing.T) {
	b, size := heapOf(func() *Bitmap {
		b := new(Bitmap)
		require.NoError(t, b.AddRange(1, 50_000_000))
		return b
	})
	require.EqualValues(t, 50_000_000, b.Count())
	require.Less(t, size, 64<<10)
	require.Less(t, len(marshal(t, b)), 5<<10)
}
