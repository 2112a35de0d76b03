package consistent

import (
	"math"
	"slices"
	"testing"
)

// Points crowd round a few positions, so they collide, spill past the window
// and run off the end of the table. With many nodes a slot has few bits left
// for the position, so searches end in ties.
func TestFindOnACrowdedCircle(t *testing.T) {
	rng := newRand()
	draw := func(spots int) uint32 {
		spread := uint32(2) << rng.IntN(1+rng.IntN(30))
		return [...]uint32{0, 1 << 31, rng.Uint32()}[rng.IntN(spots)] + rng.Uint32N(spread) - spread/2
	}
	for range 3000 {
		var halves [2][]point
		spots, nodes := 1+rng.IntN(3), [...]int{1, 5, 1000, MaxPoints}[rng.IntN(4)]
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
			want := newPoint(math.MaxUint32, all[0].owner())
			if i, _ := slices.BinarySearch(all, newPoint(position, 0)); i < len(all) {
				want = all[i]
			}
			slot := c.find(uint64(position)<<32 | uint64(rng.Uint32()))
			if got := newPoint(c.positions[slot], c.owner(slot)); got != want {
				t.Fatalf("%x finds %x, want %x, among %x", position, got, want, all)
			}
		}
	}
}
