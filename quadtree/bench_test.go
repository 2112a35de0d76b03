package quadtree

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func randomPlaces(n int, seed uint64) []entry[LatLon] {
	rng := rand.New(rand.NewPCG(seed, 0))
	places := make([]entry[LatLon], n)
	for i := range places {
		places[i] = entry[LatLon]{anywhere(rng), i}
	}
	return places
}

func BenchmarkNearest(b *testing.B) {
	queries := randomPlaces(4096, 1)
	for _, n := range []int{1000, 100_000} {
		places := randomPlaces(n, 2)
		var g Globe[int]
		require.NoError(b, g.Load(pairs(places)))
		hits := make([]Hit[LatLon, int], 10)
		b.Run(fmt.Sprintf("n=%d/impl=sysalgo", n), func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if _, err := g.AppendNearest(hits[:0], queries[i%len(queries)].at, 10, inf, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(fmt.Sprintf("n=%d/impl=scan", n), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				for j := range hits {
					hits[j].Distance = inf
				}
				for _, place := range places {
					if d := groundDistance(queries[i%len(queries)].at, place.at); d < hits[9].Distance {
						hits[9] = Hit[LatLon, int]{place.at, place.value, d}
						slices.SortFunc(hits, nearerFirst)
					}
				}
			}
		})
	}
}

func BenchmarkBuild(b *testing.B) {
	places := randomPlaces(100_000, 2)
	b.Run("n=100000/impl=load", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, new(Globe[int]).Load(pairs(places)))
		}
	})
	b.Run("n=100000/impl=insert", func(b *testing.B) {
		for b.Loop() {
			var g Globe[int]
			for _, place := range places {
				if err := g.Insert(place.at, place.value); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}
