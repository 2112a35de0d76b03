package bitmap

import (
	"slices"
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
		var fast, plain [blockWords]uint64
		require.Equal(t, count, combineWords(&fast, &a, &b, op))
		require.Equal(t, count, combineWordsGo(&plain, &a, &b, op))
		require.True(t, fast == want && plain == want, setOps[i].name)
		if op == and {
			require.Equal(t, count, andCountWords(&a, &b))
			require.Equal(t, count, andCountWordsGo(&a, &b))
		}
	}
}

func TestListBitsAndCountTheirRuns(t *testing.T) {
	for _, ids := range samples(newRand(2), 0) {
		var words [blockWords]uint64
		setOffsets(&words, ids)
		for _, count := range []func(*[blockWords]uint64, int) int{countBitRuns, countBitRunsGo} {
			require.Equal(t, min(len(modelRuns(ids))/2, maxRuns), min(count(&words, maxRuns), maxRuns))
		}
		if want := modelRuns(ids); len(want) < maxData {
			var fast, plain buffer
			require.True(t, slices.Equal(want, fast[:listBitRuns(&fast, &words)]))
			require.True(t, slices.Equal(want, plain[:listBitRunsGo(&plain, &words)]))
		}
		want := narrowed(ids[countBelow(ids, 128):])
		for _, room := range []int{1, 100, blockSize} {
			for _, list := range []func([]uint16, int, []uint64, uint16) int{listBits, listBitsGo} {
				requireListed(t, want, room, func(dst []uint16) int { return list(dst, room, words[2:], 128) })
			}
		}
	}
}

// requireListed checks that list writes enough of want, and keeps to its slack.
func requireListed(t *testing.T, want []uint16, room int, list func(dst []uint16) int) {
	t.Helper()
	buf := make([]uint16, room+2*slack)
	n := list(buf[:room+slack/2])
	require.GreaterOrEqual(t, n, min(room, len(want)))
	require.True(t, slices.Equal(want[:n], buf[:n]))
	require.Zero(t, slices.Max(buf[room+slack/2:]))
}
