package quadtree

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestQuicksort(t *testing.T) {
	rng := rand.New(rand.NewPCG(12, 12))
	for range 2000 {
		given, distinct := make([]Hit[Point, int], rng.IntN(300)), 1<<rng.IntN(12)
		for i := range given {
			given[i] = Hit[Point, int]{Value: i, Distance: float64(rng.IntN(distinct))}
		}
		hits := slices.Clone(given)
		quicksort(hits, rng.IntN(12))
		require.True(t, slices.IsSortedFunc(hits, nearerFirst))
		slices.SortFunc(hits, func(a, b Hit[Point, int]) int { return a.Value - b.Value })
		require.True(t, slices.Equal(given, hits))
	}
}
