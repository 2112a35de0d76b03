// Package quadtreebench races package quadtree against paulmach/orb and
// tidwall/rtree, on points scattered about 2 km around towns, and its polygons
// against tidwall/geojson and golang/geo.
//
// A point's value is its index, and so is a zone's ID. Most answers are sums of those.
package quadtreebench

import (
	"github.com/paulmach/orb"
	orbtree "github.com/paulmach/orb/quadtree"
	"github.com/tidwall/rtree"

	"github.com/sysalgo/sysalgo/bench/internal/geodata"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/quadtree"
)

// Suite holds the races.
var Suite = measure.Suite{Name: "quadtree", Groups: []measure.Group{
	{Name: "search", Run: search},
	{Name: "build", Run: build},
	{Name: "move", Run: move},
	{Name: "polygons", Run: polygons},
	{Name: "zones", Run: zones},
	{Name: "fences", Run: fences},
	{Name: "growth", Run: growth},
}}

const (
	orbName     = "paulmach/orb"
	rtreeName   = "tidwall/rtree"
	geojsonName = "tidwall/geojson"
)

var world = orb.Bound{Min: orb.Point{-180, -90}, Max: orb.Point{180, 90}}

func xy(p orb.Point) quadtree.Point      { return quadtree.Point{X: p[0], Y: p[1]} }
func latLon(p orb.Point) quadtree.LatLon { return quadtree.LatLon{Lat: p[1], Lon: p[0]} }
func rect(b orb.Bound) quadtree.Rect     { return quadtree.Rect{Min: xy(b.Min), Max: xy(b.Max)} }

// square returns the box that reaches km from p in each direction, on a flat map.
func square(p orb.Point, km float64) orb.Bound { return p.Bound().Pad(km * geodata.DegreesPerKM) }

// nearTowns returns n points, or a few for a small session.
func nearTowns(s *measure.Session, n int, seed uint64) []orb.Point {
	return geodata.Scatter(geodata.Places(s), s.Size(n, max(100, n/500)), 2, seed)
}

func loadTree(s *measure.Session, points []orb.Point) *quadtree.Tree[int] {
	t := measure.Must(quadtree.New[int](rect(world)))
	s.Check(t.Load(func(yield func(quadtree.Point, int) bool) {
		for i, p := range points {
			if !yield(xy(p), i) {
				return
			}
		}
	}))
	return t
}

func fillTree(s *measure.Session, points []orb.Point) *quadtree.Tree[int] {
	t := measure.Must(quadtree.New[int](rect(world)))
	for i, p := range points {
		s.Check(t.Insert(xy(p), i))
	}
	return t
}

type orbItem struct {
	at    orb.Point
	value int
}

func (it *orbItem) Point() orb.Point { return it.at }

// fillOrb allocates all the items at once, which is orb's best case.
func fillOrb(s *measure.Session, points []orb.Point) *orbtree.Quadtree {
	t, items := orbtree.New(world), make([]orbItem, len(points))
	for i, p := range points {
		items[i] = orbItem{p, i}
		s.Check(t.Add(&items[i]))
	}
	return t
}

func fillRTree(points []orb.Point) *rtree.RTreeG[int] {
	t := new(rtree.RTreeG[int])
	for i, p := range points {
		t.Insert(p, p, i)
	}
	return t
}

func sumInTree(t *quadtree.Tree[int], b orb.Bound) (sum uint64) {
	for _, v := range t.InRect(rect(b)) {
		sum += uint64(v)
	}
	return sum
}

func sumInRTree(t *rtree.RTreeG[int], b orb.Bound) (sum uint64) {
	t.Search(b.Min, b.Max, func(_, _ [2]float64, v int) bool {
		sum += uint64(v)
		return true
	})
	return sum
}

func sumItems(items []orb.Pointer) (sum uint64) {
	for _, it := range items {
		sum += uint64(it.(*orbItem).value)
	}
	return sum
}

func sumHits[P any](hits []quadtree.Hit[P, int]) (sum uint64) {
	for _, hit := range hits {
		sum += uint64(hit.Value)
	}
	return sum
}
