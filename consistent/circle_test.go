package consistent

import (
	"math"
	"slices"
	"testing"
)

// Points crowd round a few positions, so they collide, spill past the window
// and run off the end of the table.
func TestFindOnACrowdedCircle(t *testing.T) {
	rng := newRand()
	draw := func(spots int) uint32 {
		return [...]uint32{0, 1 << 31, rng.Uint32()}[rng.IntN(spots)] + rng.Uint32N(16) - 8
	}
	for range 2000 {
		var halves [2][]point
		spots := 1 + rng.IntN(3)
		for range 1 + rng.IntN(1<<rng.IntN(8)) {
			half := &halves[rng.IntN(2)]
			*half = append(*half, newPoint(draw(spots), rng.IntN(5)))
		}
		slices.Sort(halves[0])
		slices.Sort(halves[1])
		all := slices.Sorted(slices.Values(slices.Concat(halves[0], halves[1])))
		c := newCircle(halves[0], halves[1])
		for range 50 {
			position := draw(3)
			want := all[max(0, slices.IndexFunc(all, func(p point) bool { return p.position() >= position }))]
			key := uint64(position)<<32 | rng.Uint64N(math.MaxUint32)
			if got, _ := c.find(key); got.owner() != want.owner() {
				t.Fatalf("%x finds %x, want %x, among %x", key, got, want, all)
			}
		}
	}
}
