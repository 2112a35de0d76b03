package quadtreebench

import (
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/golang/geo/s2"
	"github.com/paulmach/orb"
	"github.com/tidwall/geojson/geometry"
	"github.com/tidwall/rtree"

	"github.com/sysalgo/sysalgo/bench/internal/geodata"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/quadtree"
)

// An atlas is a list of zones. A zone's ID is its index.
type atlas []orb.MultiPolygon

// outlines returns the longest outline of each zone.
func (a atlas) outlines() []orb.Ring {
	rings := make([]orb.Ring, len(a))
	for id, area := range a {
		for _, part := range area {
			if len(part[0]) > len(rings[id]) {
				rings[id] = part[0]
			}
		}
	}
	return rings
}

func (a atlas) vertices() (n int) {
	for _, area := range a {
		for _, part := range area {
			for _, ring := range part {
				n += len(ring) - 1
			}
		}
	}
	return n
}

// coasts returns a zone around each centre.
func coasts(centers []orb.Point, km float64, vertices int) atlas {
	rng := rand.New(rand.NewPCG(6, 6))
	a := make(atlas, len(centers))
	for id, center := range centers {
		a[id] = orb.MultiPolygon{{geodata.Coast(rng, center, km*geodata.DegreesPerKM*(0.5+rng.Float64()), vertices)}}
	}
	return a
}

// deliveryAreas returns n zones about 4 km across, ten to a town.
func deliveryAreas(s *measure.Session, n int) atlas {
	towns := geodata.Scatter(geodata.Places(s), n/10, 0, 7)
	return coasts(geodata.Scatter(towns, n, 3, 8), 2, 12)
}

func (a atlas) zones(s *measure.Session) *quadtree.Zones[int] {
	z := new(quadtree.Zones[int])
	for id, area := range a {
		z.Set(id, newPolygon(s, area))
	}
	return z
}

type polyItem struct {
	id   int
	poly *geometry.Poly
}

// rtree gives each part of a zone its own box, which is the peer's best case.
func (a atlas) rtree(kind geometry.IndexKind) *rtree.RTreeG[polyItem] {
	t := new(rtree.RTreeG[polyItem])
	for id, area := range a {
		for _, part := range area {
			b := part.Bound()
			t.Insert(b.Min, b.Max, polyItem{id, newPoly(part, kind)})
		}
	}
	return t
}

func (a atlas) shapeIndex() *s2.ShapeIndex {
	index := s2.NewShapeIndex()
	for _, area := range a {
		index.Add(geodata.S2Polygon(area))
	}
	index.Build()
	return index
}

func appendAt(z *quadtree.Zones[int], points []orb.Point) measure.Entrant {
	ids := make([]int, 0, 1024)
	return measure.Entrant{Ops: len(points), Run: func() (sum uint64) {
		for i, p := range points {
			for _, id := range z.AppendAt(ids, quadtree.LatLon{Lat: p[1], Lon: p[0]}) {
				sum += uint64(i) * uint64(id+1)
			}
		}
		return sum
	}}
}

// raceZones finds the zones of each point, and reports the size of each index.
// It returns ours.
func raceZones(s *measure.Session, race measure.Race, name string, a atlas, points []orb.Point) *quadtree.Zones[int] {
	ours, size := measure.Heap(func() *quadtree.Zones[int] { return a.zones(s) })
	vertices := float64(a.vertices())
	memory := measure.Figure{Name: "Memory of Zones, " + name, Unit: "bytes a vertex", Ours: size / vertices, Brief: race.Headline}

	race.Name, race.Ops, race.NoAlloc, race.Ours = "Zones.AppendAt, "+name, len(points), true, appendAt(ours, points)
	race.Note += " The edges of golang/geo are great circles, so a few of its answers differ. Its points are converted beforehand."
	longest := slices.MaxFunc(a.outlines(), func(a, b orb.Ring) int { return len(a) - len(b) })
	for _, index := range geojsonIndexes(len(longest)) {
		tree, size := measure.Heap(func() *rtree.RTreeG[polyItem] { return a.rtree(index.kind) })
		memory.Others = append(memory.Others, measure.Value{Name: index.name, Value: size / vertices})
		race.Others = append(race.Others, measure.Entrant{Name: index.name, Target: 3, Run: func() (sum uint64) {
			for i, p := range points {
				tree.Search(p, p, func(_, _ [2]float64, it polyItem) bool {
					if it.poly.ContainsPoint(geometry.Point{X: p[0], Y: p[1]}) {
						sum += uint64(i) * uint64(it.id+1)
					}
					return true
				})
			}
			return sum
		}})
	}

	index, size := measure.Heap(a.shapeIndex)
	memory.Others = append(memory.Others, measure.Value{Name: s2Name, Value: size / vertices})
	query, converted := s2.NewContainsPointQuery(index, s2.VertexModelClosed), make([]s2.Point, len(points))
	for i, p := range points {
		converted[i] = geodata.S2Point(p)
	}
	race.Others = append(race.Others, measure.Entrant{Name: s2Name, Lesser: "allocates", Target: 3, Differs: true, Run: func() (count uint64) {
		for _, p := range converted {
			count += uint64(len(query.ContainingShapes(p)))
		}
		return count
	}})
	s.Race(race)
	s.Figure(memory)
	return ours
}

// buildZones makes an entrant whose operation is one vertex.
func buildZones(s *measure.Session, a atlas) measure.Entrant {
	return measure.Entrant{Ops: a.vertices(), Reset: runtime.GC, Run: func() uint64 { return uint64(a.zones(s).Len()) }}
}

func raceBuilding(s *measure.Session, name string, a atlas) {
	s.Race(measure.Race{
		Name: "Building Zones, " + name, Note: "The time for each vertex, from rings to a finished index.", Ops: a.vertices(),
		Lost: "Zones works out in advance which cells are inside, where tidwall/geojson only boxes the edges.",
		Ours: buildZones(s, a),
		Others: []measure.Entrant{
			{Name: geojsonName, Reset: runtime.GC, Run: func() uint64 { a.rtree(geometry.QuadTree); return uint64(len(a)) }},
			{Name: s2Name, Reset: runtime.GC, Run: func() uint64 { return uint64(a.shapeIndex().Len()) }},
		},
	})
}

const nearNote = "Half the points are in a zone's box, and half are near its edge."

func realZones(s *measure.Session) {
	n := s.Size(50_000, 200)
	countries, provinces := atlas(geodata.Map(s, "countries")), atlas(geodata.Map(s, "provinces"))
	raceZones(s, measure.Race{Note: "The points are places.", Headline: true}, "countries", countries, geodata.Scatter(geodata.Places(s), n, 0, 9))
	raceZones(s, measure.Race{Note: nearNote}, "provinces", provinces, inAndNear(provinces.outlines(), n))
	raceBuilding(s, "provinces", provinces)
}

func manyZones(s *measure.Session) {
	large, small := deliveryAreas(s, s.Size(100_000, 100)), deliveryAreas(s, s.Size(10_000, 10))
	n := s.Size(30_000, 100)
	points := inAndNear(large.outlines(), n)
	largeZones := raceZones(s, measure.Race{
		Note: "They overlap, and have 12 vertices each. " + nearNote, Brief: true,
		Lost: "At this size a search mostly waits for memory, three times in turn.",
	}, "100,000 small zones", large, points)
	raceBuilding(s, "2,000 small zones", small[:len(small)/5])

	smallZones := small.zones(s)
	beside(s, "Zones.AppendAt, among 100,000", appendAt(largeZones, points), "10,000 zones", appendAt(smallZones, inAndNear(small.outlines(), n)))
	replace := func(z *quadtree.Zones[int]) measure.Entrant {
		ids := rand.New(rand.NewPCG(10, 10)).Perm(z.Len())[:len(small)/5]
		return measure.Entrant{Ops: len(ids), Run: func() uint64 {
			for _, id := range ids {
				p, _ := z.Get(id)
				z.Delete(id)
				z.Set(id, p)
			}
			return uint64(z.Len())
		}}
	}
	beside(s, "Zones, Delete and Set, among 100,000", replace(largeZones), "10,000 zones", replace(smallZones))
}

func detailedZones(s *measure.Session) {
	centers := geodata.Scatter([]orb.Point{{10, 45}}, 3, 500, 11)
	fine, coarse := coasts(centers, 400, s.Size(100_000, 300)), coasts(centers, 400, s.Size(10_000, 30))
	n := s.Size(20_000, 100)
	points := inAndNear(fine.outlines(), n)
	fineZones := raceZones(s, measure.Race{Note: "Three generated coasts. " + nearNote}, "100,000 vertices each", fine, points)
	beside(s, "Zones.AppendAt, 100,000 vertices", appendAt(fineZones, points), "10,000 vertices", appendAt(coarse.zones(s), inAndNear(coarse.outlines(), n)))
	beside(s, "Building Zones, 100,000 vertices", buildZones(s, fine), "10,000 vertices", buildZones(s, coarse))
}
