package page

import (
	"math/rand/v2"
	"slices"
)

// The model of a page is a sorted slice of IDs.

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

func generate(n int, id func(i int) uint64) []uint64 {
	ids := make([]uint64, n)
	for i := range ids {
		ids[i] = id(i)
	}
	return ids
}

// span returns the IDs from lo to hi.
func span(lo, hi uint64) []uint64 {
	if lo > hi {
		return nil
	}
	return generate(int(hi-lo)+1, func(i int) uint64 { return lo + uint64(i) })
}

func sortedSet(ids []uint64) []uint64 { return slices.Compact(slices.Sorted(slices.Values(ids))) }

func narrowed(ids []uint64) []uint16 { return offsetsOf(make([]uint16, len(ids)), ids) }

// modelOp applies keep to two sorted sets.
func modelOp(a, b []uint64, keep func(inA, inB bool) bool) []uint64 {
	kept := make([]uint64, 0, len(a)+len(b))
	for len(a)+len(b) > 0 {
		inA := len(b) == 0 || len(a) > 0 && a[0] <= b[0]
		inB := len(a) == 0 || len(b) > 0 && b[0] <= a[0]
		var id uint64
		if inA {
			id, a = a[0], a[1:]
		}
		if inB {
			id, b = b[0], b[1:]
		}
		if keep(inA, inB) {
			kept = append(kept, id)
		}
	}
	return kept
}

// modelRuns returns the runs of ids.
func modelRuns(ids []uint64) (runs []uint16) {
	for i, id := range ids {
		if i == 0 || ids[i-1] != id-1 {
			runs = append(runs, uint16(id))
		}
		if i+1 == len(ids) || ids[i+1] != id+1 {
			runs = append(runs, uint16(id)-runs[len(runs)-1])
		}
	}
	return runs
}

// scattered returns n distinct IDs of a block, in no order and no long runs.
// Two calls give sets that overlap.
func scattered(r *rand.Rand, base uint64, n int) []uint64 {
	picks := r.Perm(n + n/2)
	return generate(n, func(i int) uint64 { return base + uint64(uint16(-picks[i]*40503)) })
}

// inRuns returns n runs from first on, each of least IDs or a few more.
func inRuns(r *rand.Rand, first uint64, n int, least uint64) (ids []uint64) {
	for range n {
		last := first + least - 1 + r.Uint64N(least/2+1)
		ids, first = append(ids, span(first, last)...), last+2+r.Uint64N(least+2)
	}
	return ids
}

// samples returns sorted sets in one block, on both sides of each change of form.
func samples(r *rand.Rand, base uint64) (sets [][]uint64) {
	for _, n := range []int{0, 1, MaxLoose, MaxLoose + 1, 200, maxShifted, maxShifted + 1, maxData, maxData + 1} {
		sets = append(sets, sortedSet(scattered(r, base, n)))
	}
	return append(sets,
		span(base+MaxOffset-MaxLoose, base+MaxOffset),
		span(base, base+MaxOffset),
		inRuns(r, base+1, 3, 300),
		inRuns(r, base, 100, 1),
		inRuns(r, base+1, 150, 3),
		inRuns(r, base, MaxRuns-1, 2),
		inRuns(r, base+2, MaxRuns, 2),
	)
}

var setOps = []struct {
	name string
	keep func(inA, inB bool) bool
}{
	{"Or", func(a, b bool) bool { return a || b }},
	{"And", func(a, b bool) bool { return a && b }},
	{"Xor", func(a, b bool) bool { return a != b }},
	{"AndNot", func(a, b bool) bool { return a && !b }},
}
