package btree

import (
	"math"
	"slices"
	"testing"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

func TestIndexAgainstBinarySearch(t *testing.T) {
	r := newRand(1)
	for n := 1; n <= maxChildren*5/4; n++ {
		for _, start := range []func(int) uint64{
			func(i int) uint64 { return uint64(i+1) << page.BlockBits },
			func(int) uint64 { return page.BaseOf(r.Uint64()) },
			func(int) uint64 { return page.BaseOf(r.Uint64()>>r.IntN(48)) | page.BlockSize },
		} {
			f := index{starts: sortedSet(append(generate(n, start), 0))}
			f.reindex()
			for _, start := range f.starts {
				for _, id := range []uint64{start - 1, start, start + r.Uint64N(1<<20), math.MaxUint64} {
					if i, found := slices.BinarySearch(f.starts, id); f.child(id) != i-sorted.One(!found) {
						t.Fatalf("%d is not in child %d of %v", id, f.child(id), f.starts)
					}
				}
			}
		}
	}
}
