package geohash

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRangesMerge(t *testing.T) {
	cells := parseAll(t, "v0 u4 uz u4p u5 u4 uyz 7")
	given := slices.Clone(cells)
	var bounds []Hash
	for _, r := range Ranges(cells) {
		bounds = append(bounds, r.First, r.Last)
	}
	require.Equal(t, parseAll(t, "7 7zzzzzzzzzzz  u4 u5zzzzzzzzzz  uyz v0zzzzzzzzzz"), bounds)
	require.Equal(t, given, cells)
	require.Empty(t, Ranges(nil))
	require.Equal(t, []Range{{Last: mustParse(t, "zzzzzzzzzzzz")}}, Ranges([]Hash{{}}))
}

// Users keep these numbers in their databases, so they must never change.
func TestStoredForms(t *testing.T) {
	for _, c := range []struct {
		p      LatLon
		text   string
		number int64
	}{
		{LatLon{-90, -180}, "0", 0},
		{LatLon{42.6, -5.6}, "ezs42", 0x6ff041000000000},
		{LatLon{57.64911, 10.40744}, "u4pruydqqvj8", 0xd12b7d7996b6e28},
		{LatLon{90, 180}, "zzzzzzzzzzzz", 0xfffffffffffffff},
	} {
		h := mustEncode(t, c.p, len(c.text))
		require.Equal(t, c.text, h.String())
		require.Equal(t, c.number, h.Int64())
	}
	ranges := Ranges(parseAll(t, "u41 u40"))
	require.Equal(t, []Range{{mustParse(t, "u4"), mustParse(t, "u41zzzzzzzzz")}}, ranges)
	require.Equal(t, int64(0xd10000000000000), ranges[0].First.Int64())
	require.Equal(t, int64(0xd103fffffffffff), ranges[0].Last.Int64())
}

func TestRangesSelectWhatTheCellsContain(t *testing.T) {
	rng := newRand()
	draw := func(chars int) (h Hash) {
		for range chars {
			h = h.child([...]int{0, 1, 30, 31}[rng.IntN(4)])
		}
		return h
	}
	for range 500 {
		var cells []Hash
		for range rng.IntN(20) {
			cells = append(cells, draw(1+rng.IntN(3)))
		}
		ranges := Ranges(cells)
		for i := 1; i < len(ranges); i++ {
			require.Greater(t, ranges[i].First.Int64(), ranges[i-1].Last.Int64()+1)
		}
		for range 100 {
			h := draw(3 + rng.IntN(10))
			want := slices.ContainsFunc(cells, func(c Hash) bool { return c.Contains(h) })
			byText := slices.ContainsFunc(ranges, func(r Range) bool {
				return r.First.String() <= h.String() && h.String() <= r.Last.String()
			})
			byInt := slices.ContainsFunc(ranges, func(r Range) bool {
				return r.First.Int64() <= h.Int64() && h.Int64() <= r.Last.Int64()
			})
			if byText != want || byInt != want {
				t.Fatalf("%v in %v: %v by text and %v by integer, want %v", h, cells, byText, byInt, want)
			}
		}
	}
}
