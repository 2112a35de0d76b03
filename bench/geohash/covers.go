package geohashbench

import (
	"fmt"
	"math"
	"slices"

	"github.com/golang/geo/s2"
	"github.com/paulmach/orb"

	"github.com/sysalgo/sysalgo/bench/internal/geodata"
	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/internal/sphere"
)

const (
	s2Name   = "golang/geo"
	maxCells = 64
)

// covers races from the rings of a province to its cover, and then covers circles.
// The peer's cells are of another kind, so an answer counts the provinces' corners
// or the circles' centres that are covered.
func covers(s *measure.Session) {
	provinces := geodata.Map(s, "provinces")
	coverer := s2.RegionCoverer{MaxLevel: s2.MaxLevel, LevelMod: 1, MaxCells: maxCells}
	ours := func(province orb.MultiPolygon) []geohash.Hash {
		rings := input.Convert(slices.Concat(province...), func(r orb.Ring) []geohash.LatLon { return geodata.LatLons[geohash.LatLon](r) })
		return measure.Must(geohash.CoverPolygon(rings, maxCells))
	}
	theirs := func(province orb.MultiPolygon) s2.CellUnion { return coverer.Covering(geodata.S2Polygon(province)) }
	s.Race("CoverPolygon/cells=64",
		covering(measure.Ours, provinces, ours, func(cells []geohash.Hash, p orb.Point) bool {
			return covered(cells, geohash.LatLon{Lat: p.Lat(), Lon: p.Lon()})
		}),
		covering(s2Name, provinces, theirs, func(cells s2.CellUnion, p orb.Point) bool { return cells.ContainsPoint(geodata.S2Point(p)) }))

	var ourFit, theirFit []float64
	for _, province := range provinces {
		exact, cells := geodata.S2Polygon(province).Area(), theirs(province)
		ourFit, theirFit = append(ourFit, area(ours(province))/exact), append(theirFit, cells.ExactArea()/exact)
	}
	s.Figure("CoverPolygon/cells=64", "times the area", measure.Median(ourFit), measure.Others{s2Name: measure.Median(theirFit)})

	centers := places(s, s.Size(100, 3))
	radius := func(i int) float64 { return float64(1000 + 240*i) }
	circle := func(i, maxCells int) []geohash.Hash {
		return measure.Must(geohash.CoverCircle(centers[i], radius(i), maxCells))
	}
	s.Figure("CoverCircle/cells=64", "times the area", measure.Median(input.Make(len(centers), func(i int) float64 {
		return area(circle(i, maxCells)) / (math.Pi * math.Pow(radius(i)/sphere.Radius, 2))
	})), nil)
	circles := func(maxCells int) measure.Entrant {
		return measure.Count(fmt.Sprint(maxCells, " cells"), input.Indexes(len(centers)), func(i int) bool {
			return covered(circle(i, maxCells), centers[i])
		}).WantAll()
	}
	s.Growth("CoverCircle", circles(10*maxCells), circles(maxCells))
}

func covering[C any](name string, provinces []orb.MultiPolygon, cover func(orb.MultiPolygon) C, holds func(C, orb.Point) bool) measure.Entrant {
	return measure.Build(name, len(provinces), func() []C { return input.Convert(provinces, cover) }, func(covers []C) (n uint64) {
		for i, province := range provinces {
			for _, corner := range slices.Concat(slices.Concat(province...)...) {
				n += measure.One(holds(covers[i], corner))
			}
		}
		return n
	})
}

func covered(cells []geohash.Hash, p geohash.LatLon) bool {
	at := measure.Must(geohash.Encode(p, geohash.MaxChars))
	return slices.ContainsFunc(cells, func(cell geohash.Hash) bool { return cell.Contains(at) })
}

// area returns the area of the cells on a sphere of radius 1.
func area(cells []geohash.Hash) (sum float64) {
	for _, h := range cells {
		b := h.Box()
		sum += (math.Sin(b.North*sphere.Degree) - math.Sin(b.South*sphere.Degree)) * (b.East - b.West) * sphere.Degree
	}
	return sum
}
