package quadtree

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLoadOfManyChunks(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	bounds := Rect{Max: Point{1, 1}}
	scattered := func() Point { return Point{rng.Float64(), rng.Float64()} }
	for _, shape := range []struct {
		name string
		pick func() Point
	}{
		{"scattered", scattered},
		{"in one corner", func() Point { return Point{rng.Float64() / 1000, rng.Float64() / 1000} }},
		{"on the borders of cells", func() Point { return Point{float64(rng.IntN(5)) / 4, float64(rng.IntN(5)) / 4} }},
		{"ever closer", func() Point { return Point{math.Ldexp(1, -rng.IntN(1000)), 0} }},
		{"on one spot", func() Point { return Point{0.3, 0.3} }},
	} {
		t.Run(shape.name, func(t *testing.T) {
			if testing.Short() && shape.name != "on the borders of cells" {
				t.Skip("one shape is enough")
			}
			tree := Tree[int]{bounds: bounds}
			var model []entry[Point]
			for _, pick := range []func() Point{shape.pick, scattered} { // the second load rebuilds
				fresh := make([]entry[Point], 10_000)
				for i := range fresh {
					fresh[i] = entry[Point]{pick(), i}
				}
				require.NoError(t, tree.Load(pairs(fresh)))
				model = append(model, fresh...)
				verify(t, &tree.index, bounds)
				require.Equal(t, len(model), tree.Len())
				sameCounts(t, occurrences(pairs(model), nil), occurrences(tree.All(), nil))
			}
		})
	}
}
