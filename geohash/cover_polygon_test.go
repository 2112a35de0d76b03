package geohash

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/region"
	"github.com/sysalgo/sysalgo/internal/sphere"
)

func TestCoverPolygonMissesNothing(t *testing.T) {
	rng := newRand()
	for i := range rounds(500) {
		center, size := awkwardPoint(rng), 60*math.Pow(rng.Float64(), 8)
		rings := make([][]LatLon, 1+i%2)
		for r := range rings {
			for range 4 + rng.IntN(1<<rng.IntN(7)) {
				p := LatLon{max(-90, min(center.Lat+size*rng.NormFloat64(), 90)), center.Lon + size*rng.NormFloat64()}
				if i%3 == 0 { // on the corners of cells
					height, width := cellSize(max(2, CharsFor(size*1e4, 0)))
					p = LatLon{math.Round(p.Lat/height) * height, math.Round(p.Lon/width) * width}
				}
				rings[r] = append(rings[r], p)
			}
		}
		maxCells := polarCells + rng.IntN(1<<rng.IntN(9))
		cells, err := CoverPolygon(rings, maxCells)
		require.NoError(t, err)
		checkShape(t, cells, maxCells)

		polygon, err := region.NewPolygon(rings)
		require.NoError(t, err)
		all := slices.Concat(rings...)
		for range 60 {
			j, along := rng.IntN(len(all)), float64(rng.IntN(4))/4
			a, b := all[j], all[(j+1+rng.IntN(2))%len(all)]
			p := LatLon{a.Lat + along*(b.Lat-a.Lat), sphere.Wrap(a.Lon + along*(b.Lon-a.Lon))}
			if polygon.Contains(p) && !covers(t, cells, p) {
				t.Fatalf("%d cells for %v miss %v", maxCells, rings, p)
			}
		}
	}
}

func TestCoverPolygonFollowsTheShape(t *testing.T) {
	for name, c := range map[string]struct {
		rings [][]LatLon
		away  LatLon
	}{
		"diagonal": {[][]LatLon{{{1, 1}, {1, 1.1}, {11, 11}, {11, 10.9}}}, LatLon{3, 8}},
		"U":        {[][]LatLon{{{1, 1}, {1, 11}, {11, 11}, {11, 10.9}, {1.1, 10.9}, {1.1, 1.1}, {11, 1.1}, {11, 1}}}, LatLon{6, 6}},
		"frame":    {[][]LatLon{{{1, 175}, {1, 185}, {11, 185}, {11, 175}}, {{1.1, 175.1}, {1.1, 184.9}, {10.9, 184.9}, {10.9, 175.1}}}, LatLon{6, -179}},
	} {
		cells, err := CoverPolygon(c.rings, 300)
		require.NoError(t, err)
		require.False(t, covers(t, cells, c.away), name)
		require.Less(t, area(cells), 0.25*10*10*111e3*111e3, name)
	}
}

func TestCoverPolygonOfABoxIsCoverBox(t *testing.T) {
	b := Box{51.3, -0.5, 51.7, 0.3}
	for _, maxCells := range []int{2, 16, 500} {
		want, err := CoverBox(b, maxCells)
		require.NoError(t, err)
		got, err := CoverPolygon([][]LatLon{{{b.South, b.West}, {b.South, b.East}, {b.North, b.East}, {b.North, b.West}}}, maxCells)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestCoverMultiPolygon(t *testing.T) {
	box := func(south, west, north, east float64) []LatLon {
		return []LatLon{{south, west}, {south, east}, {north, east}, {north, west}}
	}
	cells, err := CoverMultiPolygon([][][]LatLon{
		{box(1, 1, 21, 21)}, {box(2, 2, 20, 20)}, // they overlap, and do not cancel out
		{box(30, 170, 50, 190), box(35, -178, 45, -172), box(60, 0, 61, 100)},
		{box(-20, 170, -10, 180)},
	}, 2000)
	require.NoError(t, err)
	checkShape(t, cells, 2000)
	for p, want := range map[LatLon]bool{
		{10, 10}: true, {32, -175}: true, {40, -175}: false, {-15, 180}: true, {-15, -180}: true, {-15, -175}: false,
	} {
		require.Equal(t, want, covers(t, cells, p), p)
	}

	cells, err = CoverMultiPolygon(nil, 8)
	require.NoError(t, err)
	require.Empty(t, cells)
}

func TestCoverPolygonRefusesBadInput(t *testing.T) {
	ring := []LatLon{{-1, -1}, {-1, 1}, {1, 0}}
	failure := func(maxCells int, rings ...[]LatLon) error {
		_, err := CoverPolygon(rings, maxCells)
		return err
	}
	for want, err := range map[string]error{
		"geohash: polygon has no rings":          failure(8),
		"geohash: ring 1: point 0: latitude 118": failure(8, ring, []LatLon{{118, 34}, {1, 1}, {2, 1}}),
		"maxCells 0":                             failure(0, ring),
		"maxCells 3 is too few":                  failure(3, ring),
		"more than 8388608 vertices":             failure(8, slices.Repeat([][]LatLon{make([]LatLon, 4096)}, 2049)...),
	} {
		require.ErrorContains(t, err, want)
	}
}
