package bitmap

import (
	"iter"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
)

func TestFromAndBackward(t *testing.T) {
	r := newRand(1)
	sets := samples(r, page.BaseOf(math.MaxUint64))[1:]
	for range 12 {
		sets = append(sets, mixed(r))
	}
	for _, ids := range sets {
		b := Of(ids...)
		for _, id := range ends(r, ids) {
			above, _ := cutRange(ids, id, math.MaxUint64)
			below, _ := cutRange(ids, 0, id)
			down := slices.Collect(b.Backward(id))
			slices.Reverse(down)
			require.True(t, slices.Equal(above, slices.Collect(b.From(id))), "From(%d)", id)
			require.True(t, slices.Equal(below, down), "Backward(%d)", id)
		}
	}
}

func TestLoopsStopAndAllowChanges(t *testing.T) {
	r := newRand(2)
	for range 8 {
		ids := mixed(r)
		down := slices.Clone(ids)
		slices.Reverse(down)
		for _, c := range []struct {
			loop   func(*Bitmap) iter.Seq[uint64]
			want   []uint64
			behind func(id uint64) uint64
		}{
			{(*Bitmap).All, ids, func(id uint64) uint64 { return id / 2 }},
			{func(b *Bitmap) iter.Seq[uint64] { return b.Backward(math.MaxUint64) }, down, func(id uint64) uint64 { return id | 1<<63 }},
		} {
			b := Of(ids...)
			for id := range c.loop(b) {
				require.Equal(t, c.want[0], id)
				break
			}
			var seen []uint64
			for id := range c.loop(b) {
				seen = append(seen, id)
				b.Remove(id)
				b.Add(c.behind(id))
			}
			require.True(t, slices.Equal(c.want, seen))
			requireHolds(t, b, sortedSet(generate(len(ids), func(i int) uint64 { return c.behind(ids[i]) })))
		}
	}
}
