package geohash

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNeighborsAtTheEdgesOfTheMap(t *testing.T) {
	require.Equal(t, parseAll(t, "x 8 2 0 p n q w"), mustParse(t, "r").AppendNeighbors(nil))
	require.Equal(t, parseAll(t, "v t s e g"), mustParse(t, "u").AppendNeighbors(nil))
	require.Equal(t, parseAll(t, "u4 2 3 1 p r"), mustParse(t, "0").AppendNeighbors(parseAll(t, "u4")))
}

func TestNeighborsAreOneCellAway(t *testing.T) {
	rng := newRand()
	for range 20_000 {
		h := mustEncode(t, awkwardPoint(rng), 1+rng.IntN(MaxChars))
		b, c := h.Box(), h.Center()
		var want []Hash
		for d := North; d <= NorthWest; d++ {
			east, north := math.Sincos(float64(d) * math.Pi / 4)
			cell, err := Encode(LatLon{
				Lat: c.Lat + math.Round(north)*(b.North-b.South),
				Lon: math.Remainder(c.Lon+math.Round(east)*(b.East-b.West), 360),
			}, h.Len())
			if got, ok := h.Neighbor(d); got != cell || ok != (err == nil) {
				t.Fatalf("%v of %v is %v, %v; want %v, %v", d, h, got, ok, cell, err)
			}
			if err == nil {
				want = append(want, cell)
			}
		}
		if got := h.AppendNeighbors(nil); !slices.Equal(got, want) {
			t.Fatalf("the neighbours of %v are %v, want %v", h, got, want)
		}
	}
}

func TestUnknownDirection(t *testing.T) {
	for d, name := range map[Direction]string{-1: "Direction(-1)", 8: "Direction(8)"} {
		_, ok := mustParse(t, "s").Neighbor(d)
		require.False(t, ok)
		require.Equal(t, name, d.String())
	}
	require.Equal(t, "SW", SouthWest.String())
}
