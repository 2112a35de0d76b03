// Package geodata gives the geohash and quadtree suites their places and maps:
// real ones from SYSALGO_DATA, or seeded ones without it.
package geodata

import (
	"math"
	"math/rand/v2"

	"github.com/golang/geo/s2"
	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geojson"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
)

// DegreesPerKM is the latitude that a kilometer spans.
const DegreesPerKM = 1 / 111.195

// Places returns the positions of the towns.
func Places(s *measure.Session) []orb.Point {
	return input.Convert(input.Places(s), func(p input.Place) orb.Point { return orb.Point{p.Lon, p.Lat} })
}

// Scatter returns n points, each about km from a random centre.
func Scatter(centers []orb.Point, n int, km float64, seed uint64) []orb.Point {
	rng := rand.New(rand.NewPCG(seed, 0))
	points := make([]orb.Point, n)
	for i := range points {
		c := centers[rng.IntN(len(centers))]
		points[i] = orb.Point{
			math.Remainder(c.Lon()+rng.NormFloat64()*km*DegreesPerKM, 360),
			max(-90, min(90, c.Lat()+rng.NormFloat64()*km*DegreesPerKM)),
		}
	}
	return points
}

// Map returns the areas of "countries" or "provinces", or a few of them for a
// small session.
func Map(s *measure.Session, name string) (areas []orb.MultiPolygon) {
	data, ok := input.Read("geo/" + name + ".geojson")
	if !ok {
		rng := rand.New(rand.NewPCG(2, 2))
		for _, center := range Scatter(Places(s), s.Size(150, 4), 0, 2) {
			areas = append(areas, orb.MultiPolygon{{Coast(rng, center, 1+8*rng.Float64(), 20+rng.IntN(300))}})
		}
		return areas
	}
	for _, feature := range measure.Must(geojson.UnmarshalFeatureCollection([]byte(data))).Features {
		area, ok := feature.Geometry.(orb.MultiPolygon)
		if !ok {
			area = orb.MultiPolygon{feature.Geometry.(orb.Polygon)}
		}
		areas = append(areas, area)
	}
	return areas[:s.Size(len(areas), 4)]
}

// Coast returns a closed ring of n vertices around a centre. Like a real coast it
// is rough at every scale.
func Coast(rng *rand.Rand, center orb.Point, radius float64, n int) orb.Ring {
	radii := make([]float64, n+1)
	radii[0], radii[n] = 1, 1
	var roughen func(from, to int)
	roughen = func(from, to int) {
		if mid := (from + to) / 2; mid > from {
			radii[mid] = (radii[from] + radii[to]) / 2 * (1 + (rng.Float64()-0.5)*math.Pow(float64(to-from)/float64(n), 0.75))
			roughen(from, mid)
			roughen(mid, to)
		}
	}
	roughen(0, n)
	ring := make(orb.Ring, n+1)
	for i := range ring {
		sin, cos := math.Sincos(2 * math.Pi * float64(i%n) / float64(n))
		ring[i] = orb.Point{max(-180, min(center.Lon()+radius*radii[i]*cos, 180)), max(-90, min(center.Lat()+radius*radii[i]*sin, 90))}
	}
	return ring
}

// LatLons converts a ring for either package.
func LatLons[P ~struct{ Lat, Lon float64 }](ring []orb.Point) []P {
	points := make([]P, len(ring))
	for i, p := range ring {
		points[i] = P{Lat: p.Lat(), Lon: p.Lon()}
	}
	return points
}

// S2Point converts a point for golang/geo.
func S2Point(p orb.Point) s2.Point { return s2.PointFromLatLng(s2.LatLngFromDegrees(p.Lat(), p.Lon())) }

// S2Polygon converts an area for golang/geo, whose edges are great circles.
func S2Polygon(area orb.MultiPolygon) *s2.Polygon {
	var loops []*s2.Loop
	for _, rings := range area {
		for _, ring := range rings {
			var points []s2.Point
			for i, p := range ring[1:] {
				if p != ring[i] {
					points = append(points, S2Point(p))
				}
			}
			loop := s2.LoopFromPoints(points)
			loop.Normalize()
			loops = append(loops, loop)
		}
	}
	return s2.PolygonFromLoops(loops)
}
