// Package geohashbench compares package geohash with mmcloughlin/geohash.
package geohashbench

import (
	"math/rand/v2"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/geohash"
)

// Suite holds the comparisons.
var Suite = measure.Suite{Name: "geohash", Groups: []measure.Group{
	{Name: "encode", Run: encode},
	{Name: "decode", Run: decode},
	{Name: "cover", Run: cover},
	{Name: "growth", Run: growth},
}}

const peerName = "mmcloughlin/geohash"

// Each race goes over a batch of inputs that fits in cache, several times.
const batch = 4096

func laps(s *measure.Session) int { return s.Size(128, 1) }

// randomPoints returns n points between the latitudes where people live.
func randomPoints(n int) []geohash.LatLon {
	rng := rand.New(rand.NewPCG(1, 2))
	points := make([]geohash.LatLon, n)
	for i := range points {
		points[i] = geohash.LatLon{Lat: 125*rng.Float64() - 55, Lon: 360*rng.Float64() - 180}
	}
	return points
}

// repeat runs lap n times and adds up its digests.
func repeat(n int, lap func() uint64) func() uint64 {
	return func() (sum uint64) {
		for range n {
			sum += lap()
		}
		return sum
	}
}
