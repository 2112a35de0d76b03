package geohash

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/sphere"
)

func TestChildren(t *testing.T) {
	for _, text := range []string{"u", "u4", "u4pruydqqvj"} {
		var want []Hash
		for _, c := range alphabet {
			want = append(want, mustParse(t, text+string(c)))
		}
		require.Equal(t, want, slices.Collect(mustParse(t, text).Children()))
	}
	require.Len(t, slices.Collect(Hash{}.Children()), fanOut)
	require.Empty(t, slices.Collect(mustParse(t, "u4pruydqqvj8").Children()))
	for range (Hash{}).Children() {
		break // the runtime panics if the loop is resumed
	}
}

func TestCellsAgainstEncode(t *testing.T) {
	rng := newRand()
	for i := range 400 {
		chars := 1 + i%MaxChars
		height, width := cellSize(chars)
		from := borderPoint(rng)
		if i%5 == 0 {
			from = awkwardPoint(rng)
		}
		b := Box{from.Lat, from.Lon, min(90, from.Lat+float64(rng.IntN(9))/2*height), from.Lon + float64(rng.IntN(15))/2*width}

		var want []Hash
		for lat := b.South; lat < b.North+height; lat += height / 2 {
			for lon := b.West; lon < b.East+width; lon += width / 2 {
				want = append(want, mustEncode(t, LatLon{min(lat, b.North), sphere.Wrap(min(lon, b.East))}, chars))
			}
		}
		slices.SortFunc(want, Hash.Compare)
		want = slices.Compact(want)
		cells, err := Cells(b, chars)
		require.NoError(t, err)
		require.Equal(t, want, slices.Collect(cells), "%v", b)
		require.EqualValues(t, len(want), countCells(b.squares(), chars))
	}
}

func TestCellsOfTheWorld(t *testing.T) {
	for _, b := range []Box{{-90, -180, 90, 180}, {-90, 10.2, 90, 10.1}, {-90, 0, 90, 400}} {
		cells, err := Cells(b, 1)
		require.NoError(t, err)
		require.Equal(t, slices.Collect(Hash{}.Children()), slices.Collect(cells))

		cells, err = Cells(b, 6)
		require.NoError(t, err)
		for h := range cells {
			require.Equal(t, "000000", h.String())
			break
		}
	}
}

func TestCellsRefusesBadInput(t *testing.T) {
	failure := func(b Box, chars int) error {
		_, err := Cells(b, chars)
		return err
	}
	require.ErrorContains(t, failure(Box{-90, -180, 90, 180}, 12), "1152921504606846976 cells of length 12, more than 1073741824")
	require.ErrorContains(t, failure(Box{}, 0), "length 0")
	require.ErrorContains(t, failure(Box{North: 118}, 3), "latitude 118")
	require.ErrorContains(t, failure(Box{East: math.NaN()}, 3), "longitude NaN")
}
