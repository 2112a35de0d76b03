package quadtreebench

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"
	"github.com/tidwall/rtree"

	"github.com/sysalgo/sysalgo/bench/internal/geodata"
	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/quadtree"
)

const k = 10 // neighbours asked for

type hit = quadtree.Hit[quadtree.Point, int]

// search races on a million points, which were inserted one by one.
func search(s *measure.Session) {
	points, queries := nearTowns(s, 1_000_000, 3), nearTowns(s, 5000, 4)
	tree, orbTree, rTree := fillTree(s, points), fillOrb(s, points), fillRTree(points)
	globe := new(quadtree.Globe[int])
	for i, p := range points {
		s.Check(globe.Insert(latLon(p), i))
	}

	hits, places, items := make([]hit, 0, k), make([]quadtree.Hit[quadtree.LatLon, int], 0, k), make([]orb.Pointer, 0, k)
	flat := measure.Each(measure.Ours, queries, func(q orb.Point) uint64 {
		return sumHits(measure.Must(tree.AppendNearest(hits[:0], xy(q), k, math.Inf(1), nil)))
	})
	orbNearest := func(q orb.Point) uint64 { return sumItems(orbTree.KNearest(items, q, k)) }
	s.Race("Nearest/Tree/k=10", flat.NoAlloc(), measure.Each(orbName, queries, orbNearest))

	// By great circles, the nearest are no farther than the farthest that orb finds.
	model := measure.Each("", queries, func(q orb.Point) uint64 {
		distance := func(p orb.Point) float64 { return geo.DistanceHaversine(q, p) }
		reach := slices.Max(input.Convert(orbTree.KNearest(items, q, k), func(it orb.Pointer) float64 { return distance(it.Point()) }))
		return sumHits(appendWithin(nil, rTree, around(q, reach), reach, distance)[:k])
	})
	s.Race("Nearest/Globe/k=10",
		measure.Each(measure.Ours, queries, func(q orb.Point) uint64 {
			return sumHits(measure.Must(globe.AppendNearest(places, latLon(q), k, math.Inf(1), nil)))
		}).Want(model.Answer()).NoAlloc(),
		measure.Each(orbName+" (flat degrees)", queries, orbNearest).Want(flat.Answer()))

	for _, c := range []struct {
		km      float64
		queries []orb.Point
	}{{10, queries}, {200, queries[:len(queries)/10]}} {
		boxes := input.Convert(c.queries, func(q orb.Point) orb.Bound { return square(q, c.km/2) })
		s.Race(fmt.Sprintf("InRect/width=%vkm", c.km),
			measure.Each(measure.Ours, boxes, func(b orb.Bound) uint64 { return sumInTree(tree, b) }).NoAlloc(),
			measure.Each(rtreeName, boxes, func(b orb.Bound) uint64 { return sumInRTree(rTree, b) }))
	}

	const km, radius = 20, 20 * geodata.DegreesPerKM
	few := queries[:len(queries)/4]
	s.Race("AppendWithin/radius=20km",
		measure.Each(measure.Ours, few, func(q orb.Point) uint64 {
			hits = measure.Must(tree.AppendWithin(hits[:0], xy(q), radius))
			return sumHits(hits) + sumHits(hits[:len(hits)/2]) // so that the order matters
		}).NoAlloc(),
		measure.Each(rtreeName, few, func(q orb.Point) uint64 {
			hits = appendWithin(hits[:0], rTree, square(q, km), radius, func(p orb.Point) float64 {
				return math.Sqrt((p[0]-q[0])*(p[0]-q[0]) + (p[1]-q[1])*(p[1]-q[1]))
			})
			return sumHits(hits) + sumHits(hits[:len(hits)/2])
		}))
}

// appendWithin appends the points in a box that are within the radius, nearest first.
func appendWithin(dst []hit, t *rtree.RTreeG[int], box orb.Bound, radius float64, distance func(orb.Point) float64) []hit {
	t.Search(box.Min, box.Max, func(p, _ [2]float64, v int) bool {
		if d := distance(p); d <= radius {
			dst = append(dst, hit{Point: xy(p), Value: v, Distance: d})
		}
		return true
	})
	slices.SortFunc(dst, func(a, b hit) int { return cmp.Compare(a.Distance, b.Distance) })
	return dst
}

// around returns a box that holds every point within so many meters of p.
func around(p orb.Point, meters float64) orb.Bound {
	box := geo.NewBoundAroundPoint(p, 1.01*meters)
	if box.Min[0] > box.Max[0] { // it crosses the antimeridian
		box.Min[0], box.Max[0] = -180, 180
	}
	return box
}

func growth(s *measure.Session) {
	points, hits := nearTowns(s, 10_000_000, 3), make([]hit, 0, k)
	nearest := func(name string, points []orb.Point) measure.Entrant {
		tree := loadTree(s, points)
		return measure.Count(name, points[:s.Size(10_000, 100)], func(p orb.Point) bool {
			found := measure.Must(tree.AppendNearest(hits, xy(p), k, math.Inf(1), nil))
			return len(found) == k && found[0].Point == xy(p)
		}).WantAll()
	}
	s.Growth("Nearest/Tree/k=10", nearest("10M points", points), nearest("1M points", points[:len(points)/10]))
}
