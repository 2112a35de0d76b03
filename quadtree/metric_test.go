package quadtree

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestHypotMatchesMath(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for range 50_000 {
		scale := rng.IntN(2000) - 1000
		x, y := math.Ldexp(rng.Float64(), scale), math.Ldexp(-rng.Float64(), scale-rng.IntN(40))
		if got, want := hypot(x, y), math.Hypot(x, y); math.Abs(got-want) > 1e-15*want {
			t.Fatalf("hypot(%v, %v) = %v, want %v", x, y, got, want)
		}
	}
}

// TestBoundsNeverPruneAHit sets the limit to a point's own rank, the tightest
// that must let it through.
func TestBoundsNeverPruneAHit(t *testing.T) {
	for name, crowd := range crowds {
		rng := rand.New(rand.NewPCG(8, uint64(len(name))))
		for i := range rounds(30_000) {
			from := [...]LatLon{crowd(rng), antipode(crowd(rng)), anywhere(rng)}[i%3]
			p := toPoint(crowd(rng))
			box := Rect{p, p}
			for range i % 4 {
				box = box.with(toPoint(crowd(rng)))
			}
			var m metric
			m.startOnGround(toPoint(from), inf)
			m.setLimit(m.rank(p))
			m.refit()
			if m.flat(p.X-from.Lon, p.Y-from.Lat) > m.cut || m.flat(m.gaps(&box)) > m.cut || m.rankBound(&box) > m.limit {
				t.Fatalf("%s: from %v, %v in %v is pruned", name, from, p, box)
			}
		}
	}
}
