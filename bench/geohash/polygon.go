package geohashbench

import (
	"fmt"
	"slices"

	"github.com/golang/geo/s2"

	"github.com/sysalgo/sysalgo/bench/internal/geodata"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/internal/sphere"
)

const s2Name = "golang/geo"

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// polygon covers the provinces, each with all its parts.
func polygon(s *measure.Session) {
	provinces := geodata.Map(s, "provinces")
	rings := make([][][]geohash.LatLon, len(provinces))
	shapes := make([]*s2.Polygon, len(provinces))
	for i, province := range provinces {
		for _, ring := range slices.Concat(province...) {
			rings[i] = append(rings[i], geodata.LatLons[geohash.LatLon](ring))
		}
		shapes[i] = geodata.S2Polygon(province)
	}
	ours := func(i, maxCells int) []geohash.Hash {
		cells, err := geohash.CoverPolygon(rings[i], maxCells)
		s.Check(err)
		return cells
	}
	theirs := func(shape *s2.Polygon, maxCells int) s2.CellUnion {
		return (&s2.RegionCoverer{MaxLevel: s2.MaxLevel, LevelMod: 1, MaxCells: maxCells}).Covering(shape)
	}

	for _, maxCells := range []int{16, 64, s.Size(640, 100)} {
		var ourExcess, theirExcess []float64
		for i, shape := range shapes {
			union := theirs(shape, maxCells)
			ourExcess = append(ourExcess, 100*(area(ours(i, maxCells))/(shape.Area()*sphere.Radius*sphere.Radius)-1))
			theirExcess = append(theirExcess, 100*(union.ExactArea()/shape.Area()-1))
		}
		s.Figure(measure.Figure{
			Name: fmt.Sprintf("CoverPolygon/cells=%d", maxCells), Unit: "% excess area", Brief: maxCells == 64,
			Note: "The median, over the provinces.",
			Lost: "A geohash splits into 32 cells and an S2 cell into 4, so the same number of geohashes fit less closely.",
			Ours: median(ourExcess), Others: []measure.Value{{Name: s2Name, Value: median(theirExcess)}},
		})
	}

	s.Race(measure.Race{
		Name: "CoverPolygon, 64 cells", Ops: len(provinces), Brief: true,
		Note: "From the rings of a province to its cover. The peer's cells are of another kind.",
		Ours: measure.Entrant{Run: func() (count uint64) {
			for i := range rings {
				count += uint64(len(ours(i, 64)))
			}
			return count
		}},
		Others: []measure.Entrant{{Name: s2Name, Differs: true, Run: func() (count uint64) {
			for _, province := range provinces {
				count += uint64(len(theirs(geodata.S2Polygon(province), 64)))
			}
			return count
		}}},
	})
}
