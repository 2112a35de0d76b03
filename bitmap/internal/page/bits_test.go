package page

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

func TestWordsAgainstSingleBits(t *testing.T) {
	r := newRand(1)
	var a, b words
	for i := range a {
		a[i], b[i] = r.Uint64(), r.Uint64()&r.Uint64()
	}
	for i, op := range []sorted.Op{sorted.Or, sorted.And, sorted.Xor, sorted.AndNot} {
		var want words
		count := 0
		for bit := range BlockSize {
			if setOps[i].keep(a[bit/64]>>(bit%64)&1 == 1, b[bit/64]>>(bit%64)&1 == 1) {
				want[bit/64] |= 1 << (bit % 64)
				count++
			}
		}
		var got words
		require.Equal(t, count, combineWords(&got, &a, &b, op))
		require.True(t, got == want, setOps[i].name)
		if op == sorted.Or {
			got = a
			require.Equal(t, count, uniteWords(&got, []*words{&got, &b, &b}))
			require.True(t, got == want)
		}
		if op == sorted.And {
			require.Equal(t, count, andCountWords(&a, &b))
		}
	}
}

func TestListBitsAndCountTheirRuns(t *testing.T) {
	for _, ids := range samples(newRand(2), 0) {
		var w words
		setOffsets(&w, ids)
		require.Equal(t, min(len(modelRuns(ids))/2, MaxRuns), min(countBitRuns(&w, MaxRuns), MaxRuns))
		if want := modelRuns(ids); len(want) < maxData {
			require.True(t, slices.Equal(want, NewScratch().runsOfBits(&w)))
		}
		want := narrowed(ids[sorted.CountBelow(ids, 128):])
		for _, room := range []int{1, 100, BlockSize} {
			requireListed(t, want, room, func(dst []uint16) int { return listBits(dst, room, w[2:], 128) })
		}
	}
}

// requireListed checks that list writes enough of want, and keeps to its Slack.
func requireListed(t *testing.T, want []uint16, room int, list func(dst []uint16) int) {
	t.Helper()
	buf := make([]uint16, room+2*Slack)
	n := list(buf[:room+Slack/2])
	require.GreaterOrEqual(t, n, min(room, len(want)))
	require.True(t, slices.Equal(want[:n], buf[:n]))
	require.Zero(t, slices.Max(buf[room+Slack/2:]))
}
