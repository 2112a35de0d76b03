// Package geohashbench compares package geohash with mmcloughlin/geohash, and
// its covers with those of golang/geo.
package geohashbench

import (
	"github.com/sysalgo/sysalgo/bench/internal/geodata"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/geohash"
)

// Suite holds the comparisons.
var Suite = measure.Suite{Name: "geohash", Groups: []measure.Group{
	{Name: "encode", Run: encode},
	{Name: "decode", Run: decode},
	{Name: "cover", Run: cover},
	{Name: "polygon", Run: polygon},
	{Name: "growth", Run: growth},
}}

const peerName = "mmcloughlin/geohash"

// Each race goes over a batch of inputs that fits in cache, several times.
const batch = 4096

func laps(s *measure.Session) int { return s.Size(128, 1) }

// places returns n positions, each about 2 km from a town.
func places(s *measure.Session, n int) []geohash.LatLon {
	return geodata.LatLons[geohash.LatLon](geodata.Scatter(geodata.Places(s), n, 2, 1))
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
