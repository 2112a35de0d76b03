package geohashbench

import (
	"fmt"
	"math"
	"slices"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/internal/sphere"
)

// cityRadius returns the i-th of a spread of radii, from 1 to 25 km.
func cityRadius(i int) float64 { return float64(1000 + i%97*250) }

func cover(s *measure.Session) {
	centers := places(s, s.Size(1001, 5))
	for _, c := range []struct {
		maxCells int
		atMost   float64
	}{{16, 0}, {64, 2}, {640, 0}} {
		var ratios []float64
		for i, center := range centers {
			cells, err := geohash.CoverCircle(center, cityRadius(i), c.maxCells)
			s.Check(err)
			ratios = append(ratios, area(cells)/(math.Pi*cityRadius(i)*cityRadius(i)))
		}
		slices.Sort(ratios)
		s.Figure(measure.Figure{
			Name: fmt.Sprintf("CoverCircle/cells=%d", c.maxCells), Unit: "times the area",
			Note: "The median, for circles of radius 1 to 25 km.", Ours: ratios[len(ratios)/2], AtMost: c.atMost, Brief: c.atMost > 0,
		})
	}
}

// area returns the area of the cells in square meters.
func area(cells []geohash.Hash) (sum float64) {
	for _, h := range cells {
		b := h.Box()
		sum += (math.Sin(b.North*sphere.Degree) - math.Sin(b.South*sphere.Degree)) * (b.East - b.West) * sphere.Degree
	}
	return sum * sphere.Radius * sphere.Radius
}

func coverEach(s *measure.Session, centers []geohash.LatLon, maxCells int) func() uint64 {
	return func() (sum uint64) {
		for i, center := range centers {
			cells, err := geohash.CoverCircle(center, cityRadius(i), maxCells)
			s.Check(err)
			sum += uint64(len(cells))
		}
		return sum
	}
}
