package quadtreebench

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/golang/geo/s2"
	"github.com/paulmach/orb"
	"github.com/tidwall/geojson/geometry"
	"github.com/tidwall/rtree"

	"github.com/sysalgo/sysalgo/bench/internal/geodata"
	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/quadtree"
)

// An atlas is a list of zones.
type atlas []orb.MultiPolygon

// coasts returns a zone around each centre, of about the given radius.
func coasts(centers []orb.Point, km float64, vertices int) atlas {
	r := input.Rand(6)
	return input.Convert(centers, func(center orb.Point) orb.MultiPolygon {
		return orb.MultiPolygon{{geodata.Coast(r, center, km*geodata.DegreesPerKM*(0.5+r.Float64()), vertices)}}
	})
}

// deliveryAreas returns n zones about 4 km across, ten to a town. They overlap.
func deliveryAreas(s *measure.Session, n int) atlas {
	towns := geodata.Scatter(geodata.Places(s), n/10, 0, 7)
	return coasts(geodata.Scatter(towns, n, 3, 8), 2, 12)
}

func (a atlas) vertices() (n int) {
	for _, ring := range slices.Concat(slices.Concat(a...)...) {
		n += len(ring) - 1
	}
	return n
}

// probes returns n points. Half are anywhere in the box of a zone's longest outline,
// and half are near one of its vertices: off by about a fiftieth of the box.
func (a atlas) probes(n int) []orb.Point {
	outlines := input.Convert(a, func(area orb.MultiPolygon) orb.Ring {
		return slices.MaxFunc(area, func(a, b orb.Polygon) int { return len(a[0]) - len(b[0]) })[0]
	})
	r, boxes := input.Rand(5), input.Convert(outlines, orb.Ring.Bound)
	return input.Make(n, func(int) (p orb.Point) {
		id, near := r.IntN(len(a)), r.IntN(2) == 0
		vertex := outlines[id][r.IntN(len(outlines[id]))]
		for axis, limit := range world.Max {
			size := boxes[id].Max[axis] - boxes[id].Min[axis]
			x := boxes[id].Min[axis] + r.Float64()*size
			if near {
				x = vertex[axis] + r.NormFloat64()*size/50
			}
			p[axis] = max(-limit, min(x, limit))
		}
		return p
	})
}

// newPolygon takes the parts of an area as rings of one polygon, since they do not overlap.
func newPolygon(area orb.MultiPolygon) *quadtree.Polygon {
	rings := input.Convert(slices.Concat(area...), func(r orb.Ring) []quadtree.LatLon { return input.Convert(r, latLon) })
	return measure.Must(quadtree.NewPolygon(rings...))
}

func (a atlas) zones() *quadtree.Zones[int] {
	z := new(quadtree.Zones[int])
	for id, area := range a {
		z.Set(id, newPolygon(area))
	}
	return z
}

func finding(name string, z *quadtree.Zones[int], points []orb.Point) measure.Entrant {
	ids := make([]int, 0, 1024)
	return measure.Each(name, points, func(p orb.Point) (sum uint64) {
		for _, id := range z.AppendAt(ids, latLon(p)) {
			sum += uint64(id + 1)
		}
		return sum
	}).NoAlloc()
}

func geometryPoint(p orb.Point) geometry.Point { return geometry.Point{X: p[0], Y: p[1]} }

// newPoly indexes a long ring in one of the peer's two ways. The races search its
// R-tree, which is the faster to search, and build both.
func newPoly(part orb.Polygon, kind geometry.IndexKind) *geometry.Poly {
	rings := input.Convert(part, func(r orb.Ring) []geometry.Point { return input.Convert(r, geometryPoint) })
	return geometry.NewPoly(rings[0], rings[1:], &geometry.IndexOptions{Kind: kind, MinPoints: geometry.DefaultIndexOptions.MinPoints})
}

type peerZone struct {
	id   int
	poly *geometry.Poly
}

// peerZones gives each part of a zone its own box, which is the peer's best case.
func (a atlas) peerZones(kind geometry.IndexKind) *rtree.RTreeG[peerZone] {
	t := new(rtree.RTreeG[peerZone])
	for id, area := range a {
		for _, part := range area {
			box := part.Bound()
			t.Insert(box.Min, box.Max, peerZone{id, newPoly(part, kind)})
		}
	}
	return t
}

func peerFinding(t *rtree.RTreeG[peerZone], points []orb.Point) measure.Entrant {
	return measure.Each(geojsonName, points, func(p orb.Point) (sum uint64) {
		t.Search(p, p, func(_, _ [2]float64, z peerZone) bool {
			sum += uint64(z.id+1) * measure.One(z.poly.ContainsPoint(geometryPoint(p)))
			return true
		})
		return sum
	})
}

// s2Finding counts the zones that golang/geo finds. Its edges are great circles, so
// a few of its answers differ from ours. Its points are converted beforehand.
func (a atlas) s2Finding(z *quadtree.Zones[int], points []orb.Point) measure.Entrant {
	index := s2.NewShapeIndex()
	for _, area := range a {
		index.Add(geodata.S2Polygon(area))
	}
	query := s2.NewContainsPointQuery(index, s2.VertexModelClosed)
	ours := measure.Each("", points, func(p orb.Point) uint64 { return uint64(len(z.AppendAt(nil, latLon(p)))) }).Answer()
	return measure.Each("golang/geo", input.Convert(points, geodata.S2Point), func(p s2.Point) uint64 {
		return uint64(len(query.ContainingShapes(p)))
	}).Between(ours*9/10, ours*11/10)
}

func polygons(s *measure.Session) {
	for _, vertices := range []int{5, 100} {
		coast := coasts([]orb.Point{{10, 45}}, 300, vertices)
		ours, peer, points := newPolygon(coast[0]), newPoly(coast[0][0], geometry.RTree), coast.probes(s.Size(20_000, 200))
		s.Race(fmt.Sprint("Polygon.Contains/vertices=", vertices),
			measure.Count(measure.Ours, points, func(p orb.Point) bool { return ours.Contains(latLon(p)) }).NoAlloc(),
			measure.Count(geojsonName, points, func(p orb.Point) bool { return peer.ContainsPoint(geometryPoint(p)) }))
	}
}

func zones(s *measure.Session) {
	n := s.Size(30_000, 200)
	countries, provinces := atlas(geodata.Map(s, "countries")), atlas(geodata.Map(s, "provinces"))
	for _, c := range []struct {
		name string
		atlas
	}{{"countries", countries}, {"provinces", provinces}} {
		ours, ourSize := measure.Heap(c.vertices(), c.zones)
		peer, peerSize := measure.Heap(c.vertices(), func() *rtree.RTreeG[peerZone] { return c.peerZones(geometry.RTree) })
		points := c.probes(n)
		peers := []measure.Entrant{peerFinding(peer, points)}
		if c.name == "provinces" { // among the countries, golang/geo finds twice the zones that there are
			peers = append(peers, c.s2Finding(ours, points))
		}
		s.Race("Zones.AppendAt/"+c.name, finding(measure.Ours, ours, points), peers...)
		s.Figure("Memory/Zones/"+c.name, "bytes a vertex", ourSize, measure.Others{geojsonName: peerSize})
	}

	among := func(name string, a atlas) (ours, peer measure.Entrant) {
		points := a.probes(n)
		peer = peerFinding(a.peerZones(geometry.RTree), points)
		return finding(name, a.zones(), points).Want(peer.Answer()), peer
	}
	many, peer := among("100k zones", deliveryAreas(s, s.Size(100_000, 100)))
	tenth, _ := among("10k zones", deliveryAreas(s, s.Size(10_000, 10)))
	s.Race("Zones.AppendAt/small-zones=100k", many.Named(measure.Ours), peer)
	s.Growth("Zones.AppendAt", many, tenth)

	raceBuilding(s, "provinces", provinces)
	raceBuilding(s, "small-zones=2000", deliveryAreas(s, s.Size(2000, 20)))
}

// raceBuilding goes from rings to a finished index. An operation is one vertex.
func raceBuilding(s *measure.Session, name string, a atlas) {
	points := a.probes(1000)
	peer := func(rings string, kind geometry.IndexKind) measure.Entrant {
		return measure.Build(geojsonName+rings, a.vertices(), func() *rtree.RTreeG[peerZone] { return a.peerZones(kind) },
			func(t *rtree.RTreeG[peerZone]) uint64 { return peerFinding(t, points).Answer() }).Before(runtime.GC)
	}
	ours := measure.Build(measure.Ours, a.vertices(), a.zones, func(z *quadtree.Zones[int]) uint64 { return finding("", z, points).Answer() })
	s.Race("Zones.Set/"+name, ours.Before(runtime.GC), peer("", geometry.QuadTree), peer(" with R-trees", geometry.RTree))
}
