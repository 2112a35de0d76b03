package quadtreebench

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"github.com/tidwall/geojson/geometry"

	"github.com/sysalgo/sysalgo/bench/internal/geodata"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/quadtree"
)

// newPolygon takes the parts of an area as rings of one polygon, since they do not overlap.
func newPolygon(s *measure.Session, area orb.MultiPolygon) *quadtree.Polygon {
	var rings [][]quadtree.LatLon
	for _, part := range area {
		for _, ring := range part {
			rings = append(rings, geodata.LatLons[quadtree.LatLon](ring))
		}
	}
	p, err := quadtree.NewPolygon(rings...)
	s.Check(err)
	return p
}

// newPoly indexes a ring of 64 or more points, as tidwall/geojson does by default.
func newPoly(part orb.Polygon, kind geometry.IndexKind) *geometry.Poly {
	rings := make([][]geometry.Point, len(part))
	for i, ring := range part {
		rings[i] = make([]geometry.Point, len(ring))
		for j, p := range ring {
			rings[i][j] = geometry.Point{X: p[0], Y: p[1]}
		}
	}
	return geometry.NewPoly(rings[0], rings[1:], &geometry.IndexOptions{Kind: kind, MinPoints: geometry.DefaultIndexOptions.MinPoints})
}

type geojsonIndex struct {
	name string
	kind geometry.IndexKind
}

// geojsonIndexes returns the ways in which tidwall/geojson can index rings of up to
// so many vertices. It has two, and uses neither for short rings.
func geojsonIndexes(vertices int) []geojsonIndex {
	both := []geojsonIndex{{geojsonName, geometry.QuadTree}, {geojsonName + ", R-tree rings", geometry.RTree}}
	if vertices < geometry.DefaultIndexOptions.MinPoints {
		return both[:1]
	}
	return both
}

// inAndNear returns n points. Half are anywhere in the box of a random ring, and
// half are near one of its vertices: off by about a fiftieth of the box.
func inAndNear(rings []orb.Ring, n int) []orb.Point {
	rng := rand.New(rand.NewPCG(5, 5))
	bounds := make([]orb.Bound, len(rings))
	for i, ring := range rings {
		bounds[i] = ring.Bound()
	}
	points := make([]orb.Point, n)
	for i := range points {
		j, near := rng.IntN(len(rings)), rng.IntN(2) == 0
		vertex := rings[j][rng.IntN(len(rings[j]))]
		for axis, limit := range [2]float64{180, 90} {
			size := bounds[j].Max[axis] - bounds[j].Min[axis]
			x := bounds[j].Min[axis] + rng.Float64()*size
			if near {
				x = vertex[axis] + rng.NormFloat64()*size/50
			}
			points[i][axis] = max(-limit, min(x, limit))
		}
	}
	return points
}

func sumInside(points []orb.Point, contains func(orb.Point) bool) func() uint64 {
	return func() (sum uint64) {
		for i, p := range points {
			if contains(p) {
				sum += uint64(i)
			}
		}
		return sum
	}
}

func polygons(s *measure.Session) {
	for _, n := range []int{5, 100, 100_000} {
		ring := geodata.Coast(rand.New(rand.NewPCG(4, 4)), orb.Point{10, 45}, 3, s.Size(n, min(n, 500)))
		points := inAndNear([]orb.Ring{ring}, s.Size(20_000, 100))
		ours, bound := newPolygon(s, orb.MultiPolygon{{ring}}), ring.Bound()
		contains := func(p orb.Point) bool { return ours.Contains(quadtree.LatLon{Lat: p[1], Lon: p[0]}) }
		// orb reads every edge, so it gets only as many points as it can answer in time.
		few := points[:min(len(points), max(20, 1_000_000/n))]
		byOrb := sumInside(few, func(p orb.Point) bool { return bound.Contains(p) && planar.RingContains(ring, p) })
		if byOrb() != sumInside(few, contains)() {
			s.Fatalf("orb differs at %d vertices", n)
		}
		others := []measure.Entrant{{Name: orbName, Target: 1, Ops: len(few), Differs: len(few) < len(points), Run: byOrb}}
		for _, index := range geojsonIndexes(len(ring)) {
			poly := newPoly(orb.Polygon{ring}, index.kind)
			others = append(others, measure.Entrant{Name: index.name, Target: 1, Run: sumInside(points, func(p orb.Point) bool {
				return poly.ContainsPoint(geometry.Point{X: p[0], Y: p[1]})
			})})
		}
		s.Race(measure.Race{
			Name: fmt.Sprintf("Polygon.Contains, %d vertices", n), Ops: len(points), NoAlloc: true, Brief: n == 5,
			Note:   "A generated coast. Half the points are in its box, and half are near its edge. On the larger coasts orb answers only the first of them.",
			Ours:   measure.Entrant{Run: sumInside(points, contains)},
			Others: others,
		})
	}
}

func inPolygon(s *measure.Session) {
	globe := new(quadtree.Globe[int])
	for i, p := range geodata.Places(s) {
		s.Check(globe.Insert(quadtree.LatLon{Lat: p.Lat(), Lon: p.Lon()}, i))
	}
	var corridor quadtree.Polygon // about 20 km wide, from Lisbon to Moscow
	s.Check(json.Unmarshal([]byte(`{"type":"Polygon","coordinates":[[[-9.1,38.6],[37.6,55.7],[37.6,55.9],[-9.1,38.8]]]}`), &corridor))
	laps := s.Size(20, 1)
	s.Race(measure.Race{
		Name: "InPolygon, a thin diagonal", Ops: laps, NoAlloc: true, Brief: true,
		Note: "The places in a corridor from Lisbon to Moscow.",
		Ours: measure.Entrant{Run: func() (sum uint64) {
			for range laps {
				for _, v := range globe.InPolygon(&corridor) {
					sum += uint64(v)
				}
			}
			return sum
		}},
		Others: []measure.Entrant{{Name: "InBox and Contains", Target: 5, Run: func() (sum uint64) {
			for range laps {
				for at, v := range globe.InBox(corridor.Bounds()) {
					if corridor.Contains(at) {
						sum += uint64(v)
					}
				}
			}
			return sum
		}}},
	})
}
