package bitmap

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Both the plain and the assembly forms are held to a count of single bits.
func TestWordsAgainstSingleBits(t *testing.T) {
	r := newRand(1)
	var a, b [blockWords]uint64
	for i := range a {
		a[i], b[i] = r.Uint64(), r.Uint64()&r.Uint64()
	}
	for i, op := range []op{or, and, xor, andNot} {
		var want [blockWords]uint64
		count := 0
		for bit := range blockSize {
			if setOps[i].keep(a[bit/64]>>(bit%64)&1 == 1, b[bit/64]>>(bit%64)&1 == 1) {
				want[bit/64] |= 1 << (bit % 64)
				count++
			}
		}
		fast, plain := a, a
		require.Equal(t, count, combineWords(&fast, &b, op))
		require.Equal(t, count, combineWordsGo(&plain, &b, op))
		require.True(t, fast == want && plain == want, setOps[i].name)
		if op == and {
			require.Equal(t, count, andCountWords(&a, &b))
			require.Equal(t, count, andCountWordsGo(&a, &b))
		}
	}
}
