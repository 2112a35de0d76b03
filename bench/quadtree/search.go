package quadtreebench

import (
	"math"
	"math/rand/v2"

	"github.com/paulmach/orb"
	"github.com/tidwall/rtree"

	"github.com/sysalgo/sysalgo/bench/internal/geodata"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/quadtree"
)

const k = 10

func search(s *measure.Session) {
	centers := geodata.Places(s)
	points := scatter(centers, s.Size(1_000_000, 5000), 2, 3)
	queries := scatter(centers, s.Size(10_000, 200), 2, 4)
	tree, globe, orbTree, rTree := fillTree(s, points), fillGlobe(s, points), fillOrb(s, points), fillRTree(points)

	var found []orb.Pointer
	orbNearest := func() (sum uint64) {
		for _, q := range queries {
			found = orbTree.KNearest(found, orb.Point{q.X, q.Y}, k)
			for _, it := range found {
				sum += uint64(it.(*orbItem).value)
			}
		}
		return sum
	}
	rtreeNearest := func() (sum uint64) {
		for _, q := range queries {
			at, left := [2]float64{q.X, q.Y}, k
			rTree.Nearby(rtree.BoxDist[float64, int](at, at, nil), func(_, _ [2]float64, v int, _ float64) bool {
				sum += uint64(v)
				left--
				return left > 0
			})
		}
		return sum
	}
	miss := cacheMiss(len(points))
	const inserted = "Every tree holds 1M points, inserted one by one."
	s.Race(measure.Race{
		Name: "Tree, 10 nearest", Note: inserted, Ops: len(queries), NoAlloc: true, Headline: true,
		Ours: measure.Entrant{Run: treeNearest(s, tree, queries)},
		Others: []measure.Entrant{
			{Name: orbName, Run: orbNearest, Target: 4},
			{Name: rtreeName, Run: rtreeNearest, Target: 4},
			miss,
		},
	})
	s.Race(measure.Race{
		Name: "Globe, 10 nearest", Ops: len(queries), NoAlloc: true, Brief: true,
		Note: "Globe ranks by great circles and returns meters. The peers rank by flat degrees, so their answers differ.",
		Ours: measure.Entrant{Run: globeNearest(s, globe, queries)},
		Others: []measure.Entrant{
			{Name: orbName, Run: orbNearest, Lesser: "flat degrees", Target: 3, Differs: true},
			{Name: rtreeName, Run: rtreeNearest, Lesser: "flat degrees", Target: 3, Differs: true},
			miss,
		},
	})

	for _, size := range []struct {
		name    string
		km      float64
		queries []point
	}{{"10 km", 10, queries}, {"200 km", 200, queries[:len(queries)/40]}} {
		rects := make([]quadtree.Rect, len(size.queries))
		for i, q := range size.queries {
			half := size.km / 2 * geodata.DegreesPerKM
			rects[i] = quadtree.Rect{Min: point{X: q.X - half, Y: q.Y - half}, Max: point{X: q.X + half, Y: q.Y + half}}
		}
		orbRects := func(each func([]orb.Pointer) uint64) func() uint64 {
			return func() (sum uint64) {
				for _, r := range rects {
					found = orbTree.InBound(found, orb.Bound{Min: orb.Point{r.Min.X, r.Min.Y}, Max: orb.Point{r.Max.X, r.Max.Y}})
					sum += each(found)
				}
				return sum
			}
		}
		s.Race(measure.Race{
			Name: "InRect, " + size.name + " wide", Note: inserted, Ops: len(rects), NoAlloc: true, Brief: size.km == 10,
			Ours: measure.Entrant{Run: func() (sum uint64) {
				for _, r := range rects {
					for _, v := range tree.InRect(r) {
						sum += uint64(v)
					}
				}
				return sum
			}},
			Others: []measure.Entrant{
				{Name: orbName, Target: 1.2, Run: orbRects(sumValues)},
				{Name: rtreeName, Target: 1.2, Run: func() (sum uint64) {
					for _, r := range rects {
						rTree.Search([2]float64{r.Min.X, r.Min.Y}, [2]float64{r.Max.X, r.Max.Y}, func(_, _ [2]float64, v int) bool {
							sum += uint64(v)
							return true
						})
					}
					return sum
				}},
				miss,
			},
		})
		if size.km == 10 { // too few points for Count to skip any
			continue
		}
		s.Race(measure.Race{
			Name: "Count, " + size.name + " wide", Note: "The peers have no count, so they visit each point.", Ops: len(rects), NoAlloc: true,
			Ours: measure.Entrant{Run: func() (count uint64) {
				for _, r := range rects {
					count += uint64(tree.Count(r))
				}
				return count
			}},
			Others: []measure.Entrant{
				{Name: orbName, Run: orbRects(func(found []orb.Pointer) uint64 { return uint64(len(found)) })},
				{Name: rtreeName, Run: func() (count uint64) {
					for _, r := range rects {
						rTree.Search([2]float64{r.Min.X, r.Min.Y}, [2]float64{r.Max.X, r.Max.Y}, func(_, _ [2]float64, _ int) bool {
							count++
							return true
						})
					}
					return count
				}},
			},
		})
	}
	within(s, tree, orbTree, rTree, queries[:len(queries)/5])
	churn(s, tree, orbTree, rTree, queries)
}

func sumValues(found []orb.Pointer) (sum uint64) {
	for _, it := range found {
		sum += uint64(it.(*orbItem).value)
	}
	return sum
}

func treeNearest(s *measure.Session, t *quadtree.Tree[int], queries []point) func() uint64 {
	buf := make([]quadtree.Hit[point, int], 0, k)
	return func() (sum uint64) {
		for _, q := range queries {
			hits, err := t.AppendNearest(buf, q, k, math.Inf(1), nil)
			s.Check(err)
			for _, hit := range hits {
				sum += uint64(hit.Value)
			}
		}
		return sum
	}
}

func globeNearest(s *measure.Session, g *quadtree.Globe[int], queries []point) func() uint64 {
	buf := make([]quadtree.Hit[quadtree.LatLon, int], 0, k)
	return func() (sum uint64) {
		for _, q := range queries {
			hits, err := g.AppendNearest(buf, latLon(q), k, math.Inf(1), nil)
			s.Check(err)
			for _, hit := range hits {
				sum += uint64(hit.Value)
			}
		}
		return sum
	}
}

// cacheMiss follows a random cycle through as many bytes as a tree of n points takes.
func cacheMiss(n int) measure.Entrant {
	const steps = 100_000
	lines := make([][8]uint64, n*40/64)
	order := rand.New(rand.NewPCG(5, 5)).Perm(len(lines))
	for i, line := range order {
		lines[line][0] = uint64(order[(i+1)%len(order)])
	}
	var at uint64
	return measure.Entrant{Name: "one cache miss", Role: measure.Floor, Ops: steps, Run: func() uint64 {
		for range steps {
			at = lines[at][0]
		}
		return at
	}}
}
