package geohash

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHashesBehaveAsTheirStrings(t *testing.T) {
	rng := newRand()
	draw := func() (Hash, string) {
		text := []byte("00u0zz00u0zz")[:rng.IntN(MaxChars+1)]
		if len(text) > 0 && rng.IntN(2) == 0 {
			text[rng.IntN(len(text))] = alphabet[rng.IntN(32)]
		}
		var h Hash
		require.NoError(t, h.UnmarshalText(text))
		return h, string(text)
	}
	pad := func(s string) string { return s + strings.Repeat("0", MaxChars-len(s)) }
	for range rounds(10_000) {
		a, as := draw()
		b, bs := draw()
		require.Equal(t, len(as), a.Len())
		require.Equal(t, as == bs, a == b)
		require.Equal(t, strings.Compare(as, bs), a.Compare(b))
		require.Equal(t, strings.Compare(pad(as), pad(bs)), cmp.Compare(a.Int64(), b.Int64()))
		require.Equal(t, strings.HasPrefix(bs, as), a.Contains(b))

		n := rng.IntN(20) - 3
		require.Equal(t, as[:max(0, min(n, len(as)))], a.Truncate(n).String())

		for !strings.HasPrefix(bs, as) {
			as = as[:len(as)-1]
		}
		require.Equal(t, as, CommonPrefix(a, b).String())
	}
}

func TestZeroHashIsTheWorld(t *testing.T) {
	var world Hash
	require.Equal(t, Box{-90, -180, 90, 180}, world.Box())
	require.Equal(t, LatLon{}, world.Center())
	require.Equal(t, world, mustParse(t, "zz").Truncate(0))
	require.Empty(t, world.AppendNeighbors(nil))
}

func TestFromInt64(t *testing.T) {
	h := mustParse(t, "u4pruydqqvj8")
	for chars := 1; chars <= MaxChars; chars++ {
		got, err := FromInt64(h.Truncate(chars).Int64(), chars)
		require.NoError(t, err)
		require.Equal(t, h.Truncate(chars), got)
	}
	require.Equal(t, int64(1<<60-1), mustParse(t, "zzzzzzzzzzzz").Int64())
	require.Equal(t, int64(26<<55), mustParse(t, "u").Int64())

	_, err := FromInt64(-7, 5)
	require.ErrorContains(t, err, "integer -7")
	_, err = FromInt64(1<<60, 5)
	require.ErrorContains(t, err, "integer 1152921504606846976")
	_, err = FromInt64(27416314, 5)
	require.ErrorContains(t, err, "shift it left by 35")
	_, err = FromInt64(h.Int64(), 11)
	require.ErrorContains(t, err, "Truncate")
	_, err = FromInt64(1, 13)
	require.ErrorContains(t, err, "length 13")
}
