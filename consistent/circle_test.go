package consistent

import (
	"math"
	"slices"
	"testing"
)

// Points crowd round a few positions, so they collide, spill past the probed slots
// and run off the end of a sector. With many nodes most sectors are empty.
func TestFindOnACrowdedCircle(t *testing.T) {
	rng := newRand()
	draw := func(spots int) uint32 {
		spread := uint32(2) << rng.IntN(1+rng.IntN(30))
		return [...]uint32{0, 1 << 31, rng.Uint32()}[rng.IntN(spots)] + rng.Uint32N(spread) - spread/2
	}
	for range rounds(3000) {
		var halves [2][]point
		spots, nodes := 1+rng.IntN(3), [...]int{1, 2, 5, 1000}[rng.IntN(4)]
		for range 1 + rng.IntN(1<<rng.IntN(8)) {
			half := &halves[rng.IntN(2)]
			*half = append(*half, newPoint(draw(spots), rng.IntN(nodes)))
		}
		slices.Sort(halves[0])
		slices.Sort(halves[1])
		all := slices.Sorted(slices.Values(slices.Concat(halves[0], halves[1])))
		c := newCircle(merge(halves[0], halves[1]), nodes)

		var positions []uint32
		for _, p := range all {
			positions = append(positions, draw(3), p.position()-1, p.position(), p.position()+1)
		}
		for _, position := range positions {
			i, _ := slices.BinarySearch(all, newPoint(position, 0))
			want := all[i%len(all)]
			if last := position | math.MaxUint32>>c.ownerBits; i == len(all) || want.position() > last {
				want = newPoint(last, want.owner()) // the end marker
			}
			sector, _ := c.split(position)
			slot := c.find(uint64(position)<<32 | uint64(rng.Uint32()))
			if got := newPoint(c.position(sector, slot), c.owner(slot)); got != want {
				t.Fatalf("%x finds %x, want %x, among %x", position, got, want, all)
			}
		}
	}
}
