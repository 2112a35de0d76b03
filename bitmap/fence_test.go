package bitmap

import (
	"math"
	"slices"
	"testing"
)

func TestFenceAgainstBinarySearch(t *testing.T) {
	r := newRand(1)
	for n := 1; n <= maxKids*5/4; n++ {
		for _, start := range []func(int) uint64{
			func(i int) uint64 { return uint64(i+1) << blockBits },
			func(int) uint64 { return baseOf(r.Uint64()) },
			func(int) uint64 { return baseOf(r.Uint64()>>r.IntN(48)) | blockSize },
		} {
			f := fence{starts: sortedSet(append(generate(n, start), 0))}
			f.survey()
			for _, start := range f.starts {
				for _, id := range []uint64{start - 1, start, start + r.Uint64N(1<<20), math.MaxUint64} {
					if i, found := slices.BinarySearch(f.starts, id); f.kid(id) != i-one(!found) {
						t.Fatalf("%d is not in kid %d of %v", id, f.kid(id), f.starts)
					}
				}
			}
		}
	}
}
