package bitmap

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
)

// rounds returns n, or an eighth of it under -short.
func rounds(n int) int {
	if testing.Short() {
		return n / 8
	}
	return n
}

// skipped reports whether a sweep leaves out its case i: under -short, four in five.
func skipped(i int) bool { return testing.Short() && i%5 != 0 }

// The model of a set is a sorted slice.

// The counts at which the inner packages change a form, or split a node.
const (
	blockBytes, maxData, maxRuns, maxShifted, minDense = 8192, 4096, 2048, 2048, 1024
	maxLeafPages, maxChildren                          = 512, 128
)

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

// of is Of by single Adds.
func of(ids ...uint64) *Bitmap {
	b := new(Bitmap)
	for _, id := range ids {
		b.Add(id)
	}
	return b
}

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
	for _, n := range []int{0, 1, page.MaxLoose, page.MaxLoose + 1, 200, maxShifted, maxShifted + 1, maxData, maxData + 1} {
		sets = append(sets, sortedSet(scattered(r, base, n)))
	}
	return append(sets,
		span(base+page.MaxOffset-page.MaxLoose, base+page.MaxOffset),
		span(base, base+page.MaxOffset),
		inRuns(r, base+1, 3, 300),
		inRuns(r, base, 100, 1),
		inRuns(r, base+1, 150, 3),
		inRuns(r, base, maxRuns-1, 2),
		inRuns(r, base+2, maxRuns, 2),
	)
}

// mixed returns a sorted set with every form, at both ends of the ID range.
func mixed(r *rand.Rand) []uint64 {
	ids := generate(1+r.IntN(600), func(int) uint64 { return 1<<40 + r.Uint64N(300)<<14 })
	ids = append(ids, generate(r.IntN(300), func(int) uint64 { return r.Uint64() })...)
	for _, base := range []uint64{0, page.BlockSize, 1 << 32, page.BaseOf(math.MaxUint64)} {
		switch n := []int{1, page.MaxLoose, page.MaxLoose + 1, 200, maxShifted + 1, maxData + 1}[r.IntN(6)]; r.IntN(5) {
		case 0:
			ids = append(ids, inRuns(r, base, n/4+1, 4)...)
		case 1:
			ids = append(ids, span(base+page.BlockSize-uint64(n), base+page.MaxOffset)...)
		case 2, 3:
			ids = append(ids, scattered(r, base, n)...)
		}
	}
	return sortedSet(ids)
}

func heapOf[T any](build func() T) (T, int) {
	live := func() int {
		var m runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int(m.HeapAlloc)
	}
	before := live()
	v := build()
	return v, live() - before
}
