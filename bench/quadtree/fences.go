package quadtreebench

import (
	"slices"

	"github.com/paulmach/orb"
	"github.com/tidwall/geojson/geometry"

	"github.com/sysalgo/sysalgo/bench/internal/geodata"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/quadtree"
)

// fences moves some of a million objects that live among 10,000 zones. The answer
// counts the crossings. The peer is the two libraries that Tile38 is built on, with no
// lock and no ages. It remembers each object's zones, so that it searches only once.
func fences(s *measure.Session) {
	areas := deliveryAreas(s, s.Size(10_000, 50))
	homes := geodata.Scatter(areas.probes(len(areas)), s.Size(1_000_000, 20_000), 2, 9)
	trips := tripsFrom(homes)
	f, size := measure.Heap(len(homes), func() *quadtree.Fences[int, int] {
		f := new(quadtree.Fences[int, int])
		for id, area := range areas {
			f.SetZone(id, newPolygon(area))
		}
		for id, p := range homes {
			measure.Must(f.Move(id, latLon(p)))
		}
		return f
	})
	s.Figure("Memory/Fences/points=1M/zones=10k", "bytes an object, with the zones", size, nil)

	objects, zones := newPeerTracker(homes), areas.peerZones(geometry.RTree)
	inside, now := map[int][]int{}, []int(nil)
	s.Race("Fences.Move/points=1M/zones=10k",
		travelling(measure.Ours, homes, trips, func(id int, to orb.Point) uint64 { return uint64(len(measure.Must(f.Move(id, latLon(to))))) }),
		travelling(geojsonName, homes, trips, func(id int, to orb.Point) uint64 {
			objects.set(id, to)
			before, stayed := inside[id], 0
			now = now[:0]
			zones.Search(to, to, func(_, _ [2]float64, z peerZone) bool {
				if z.poly.ContainsPoint(geometryPoint(to)) {
					now, stayed = append(now, z.id), stayed+int(measure.One(slices.Contains(before, z.id)))
				}
				return true
			})
			inside[id] = append(before[:0], now...)
			return uint64(len(before) + len(now) - 2*stayed)
		}))
}
