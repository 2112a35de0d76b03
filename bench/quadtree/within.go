package quadtreebench

import (
	"cmp"
	"math"
	"slices"

	"github.com/paulmach/orb"
	orbtree "github.com/paulmach/orb/quadtree"
	"github.com/tidwall/rtree"

	"github.com/sysalgo/sysalgo/bench/internal/geodata"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/quadtree"
)

// within finds all the points in a circle, nearest first.
func within(s *measure.Session, tree *quadtree.Tree[int], orbTree *orbtree.Quadtree, rTree *rtree.RTreeG[int], queries []point) {
	const radius = 20 * geodata.DegreesPerKM
	type hit = quadtree.Hit[point, int]
	var hits []hit
	digest := func() (sum uint64) {
		for _, h := range hits {
			sum = sum*31 + uint64(h.Value)
		}
		return sum
	}
	offer := func(q point, at [2]float64, v int) {
		dx, dy := at[0]-q.X, at[1]-q.Y
		if d := math.Sqrt(dx*dx + dy*dy); d <= radius {
			hits = append(hits, hit{Point: point{X: at[0], Y: at[1]}, Value: v, Distance: d})
		}
	}
	bySquare := func(search func(q point, lo, hi [2]float64)) func() uint64 {
		return func() (sum uint64) {
			for _, q := range queries {
				hits = hits[:0]
				search(q, [2]float64{q.X - radius, q.Y - radius}, [2]float64{q.X + radius, q.Y + radius})
				slices.SortFunc(hits, func(a, b hit) int { return cmp.Compare(a.Distance, b.Distance) })
				sum += digest()
			}
			return sum
		}
	}
	var found []orb.Pointer
	s.Race(measure.Race{
		Name: "AppendWithin, 20 km", Ops: len(queries), NoAlloc: true,
		Note: "The peers search the square around the circle, then filter and sort with slices.SortFunc.",
		Ours: measure.Entrant{Run: func() (sum uint64) {
			for _, q := range queries {
				var err error
				hits, err = tree.AppendWithin(hits[:0], q, radius)
				s.Check(err)
				sum += digest()
			}
			return sum
		}},
		Others: []measure.Entrant{{Name: orbName, Run: bySquare(func(q point, lo, hi [2]float64) {
			found = orbTree.InBound(found, orb.Bound{Min: lo, Max: hi})
			for _, p := range found {
				it := p.(*orbItem)
				offer(q, it.at, it.value)
			}
		})}, {Name: rtreeName, Run: bySquare(func(q point, lo, hi [2]float64) {
			rTree.Search(lo, hi, func(at, _ [2]float64, v int) bool {
				offer(q, at, v)
				return true
			})
		})}},
	})
}
