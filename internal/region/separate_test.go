package region

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func closed(ring []Point) []Point { return append(ring, ring[0]) }

func diamond(lat, lon, radius float64) []Point {
	return closed([]Point{{lat - radius, lon}, {lat, lon + radius}, {lat + radius, lon}, {lat, lon - radius}})
}

func TestSeparate(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	land, lake, island, pond := closed(star(rng, Point{}, 10, 0.01, 2000)), diamond(0, 0, 6), diamond(0, 0, 4), diamond(0, 0, 2)
	offshore, crossing, touching := diamond(9, 9, 1), diamond(0, 10, 1), diamond(0, 1, 5)
	for name, c := range map[string]struct {
		rings [][]Point
		want  [][][]Point
	}{
		"nested":   {[][]Point{pond, offshore, lake, island, land}, [][][]Point{{pond, island}, {offshore}, {lake, land}}},
		"crossing": {[][]Point{land, offshore, crossing}, [][][]Point{{land, crossing}, {offshore}}},
		"touching": {[][]Point{lake, touching, pond}, [][][]Point{{lake, touching}, {pond}}},
	} {
		require.Equal(t, c.want, Separate(c.rings), name)
	}
}

func TestSeparateKeepsTheArea(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	parted := 0
	for range 200 {
		rings := make([][]Point, 2+rng.IntN(6))
		for i := range rings {
			lat, lon, radius := float64(rng.IntN(5)), float64(rng.IntN(5)), float64(int(1)<<rng.IntN(7))/2
			if rings[i] = diamond(lat, lon, radius); rng.IntN(3) == 0 {
				rings[i] = closed(star(rng, Point{lat, lon}, radius, 0.2, 5+rng.IntN(60)))
				rings[i][1], rings[i][3] = rings[i][3], rings[i][1] // it crosses itself
			}
		}
		groups := Separate(rings)
		parted += min(len(groups)-1, 1)
		for range 100 {
			scale := float64(int(1) << rng.IntN(4))
			at := Point{2 + scale*rng.NormFloat64(), 2 + scale*rng.NormFloat64()}
			if scan(groups, at, 0) != scan([][][]Point{rings}, at, 0) {
				t.Fatalf("%v differs at %v", groups, at)
			}
		}
	}
	require.Greater(t, parted, 50)
}

func TestSeparateGivesUpOnATangle(t *testing.T) {
	rings := make([][]Point, 500)
	for i := range rings {
		rings[i] = diamond(0, 0, 1+float64(i)/100)
	}
	require.Len(t, Separate(rings[:100]), 50)
	require.Len(t, Separate(rings), 1)
}
