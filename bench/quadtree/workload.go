package quadtreebench

import (
	"github.com/paulmach/orb"
	orbtree "github.com/paulmach/orb/quadtree"
	"github.com/tidwall/rtree"

	"github.com/sysalgo/sysalgo/bench/internal/geodata"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/quadtree"
)

// Points are longitude (X) and latitude (Y) throughout, and a point's value is
// its index.
type point = quadtree.Point

var world = quadtree.Rect{Min: point{X: -180, Y: -90}, Max: point{X: 180, Y: 90}}

func latLon(p point) quadtree.LatLon { return quadtree.LatLon{Lat: p.Y, Lon: p.X} }

// scatter returns n points, each about km from a random centre.
func scatter(centers []orb.Point, n int, km float64, seed uint64) []point {
	points := make([]point, n)
	for i, p := range geodata.Scatter(centers, n, km, seed) {
		points[i] = point{X: p.Lon(), Y: p.Lat()}
	}
	return points
}

func loadTree(s *measure.Session, points []point) *quadtree.Tree[int] {
	t, err := quadtree.New[int](world)
	s.Check(err)
	s.Check(t.Load(func(yield func(point, int) bool) {
		for i, p := range points {
			if !yield(p, i) {
				return
			}
		}
	}))
	return t
}

func fillTree(s *measure.Session, points []point) *quadtree.Tree[int] {
	t, err := quadtree.New[int](world)
	s.Check(err)
	for i, p := range points {
		s.Check(t.Insert(p, i))
	}
	return t
}

func fillGlobe(s *measure.Session, points []point) *quadtree.Globe[int] {
	g := new(quadtree.Globe[int])
	for i, p := range points {
		s.Check(g.Insert(latLon(p), i))
	}
	return g
}

type orbItem struct {
	at    orb.Point
	value int
}

func (it *orbItem) Point() orb.Point { return it.at }

// fillOrb allocates all the items at once, which is orb's best case.
func fillOrb(s *measure.Session, points []point) *orbtree.Quadtree {
	t := orbtree.New(orb.Bound{Min: orb.Point{-180, -90}, Max: orb.Point{180, 90}})
	items := make([]orbItem, len(points))
	for i, p := range points {
		items[i] = orbItem{orb.Point{p.X, p.Y}, i}
		s.Check(t.Add(&items[i]))
	}
	return t
}

func fillRTree(points []point) *rtree.RTreeG[int] {
	t := new(rtree.RTreeG[int])
	for i, p := range points {
		t.Insert([2]float64{p.X, p.Y}, [2]float64{p.X, p.Y}, i)
	}
	return t
}
