package sorted

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// subset returns the numbers whose bits are set in mask, times step.
func subset(mask int, step uint16) (s []uint16) {
	for i := range uint16(bits.Len(uint(mask))) {
		if mask>>i&1 != 0 {
			s = append(s, i*step)
		}
	}
	return s
}

func TestSearchesAgainstBinarySearch(t *testing.T) {
	for n := range 31 {
		s := subset(1<<n-1, 2)
		for x := range uint16(2*n + 2) {
			i, found := slices.BinarySearch(s, x)
			if Has(s, x) != found || CountBelow(s, x) != i || CountUpTo(s, x) != i+One(found) {
				t.Fatalf("searching %v for %d", s, x)
			}
		}
	}
}

func TestMergeAgainstBits(t *testing.T) {
	for a := range 1 << 6 {
		for b := range 1 << 6 {
			for op, want := range map[Op]int{And: a & b, Or: a | b, Xor: a ^ b, AndNot: a &^ b} {
				if got := Merge(make([]uint16, 7), subset(a, 1), subset(b, 1), op); !slices.Equal(got, subset(want, 1)) {
					t.Fatalf("operation %b on %b and %b gives %v", op, a, b, got)
				}
			}
		}
	}
}

func TestSort(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 5, 127, 128, 3000} {
		ids := make([]uint64, n)
		for i := range ids {
			ids[i] = r.Uint64N(2000) << r.IntN(54)
		}
		want := slices.Compact(slices.Sorted(slices.Values(ids)))
		require.True(t, slices.Equal(want, Sort(ids)))
	}
}
