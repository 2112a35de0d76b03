package region

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func rat(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

// rationalSide is side for p moved east, in exact fractions.
func rationalSide(a, b, p Point, by float64) int {
	sub := func(x, y float64) *big.Rat { return new(big.Rat).Sub(rat(x), rat(y)) }
	east := sub(p.Lon, a.Lon)
	east.Add(east, rat(by))
	return new(big.Rat).Mul(sub(b.Lon, a.Lon), sub(p.Lat, a.Lat)).Cmp(east.Mul(east, sub(b.Lat, a.Lat)))
}

// nudged returns a point up to two floats from p along each axis.
func nudged(rng *rand.Rand, p Point) Point {
	nudge := func(x float64) float64 {
		for range rng.IntN(3) {
			x = math.Nextafter(x, float64(rng.IntN(2))*4000-2000)
		}
		return x
	}
	return Point{nudge(p.Lat), nudge(p.Lon)}
}

func between(a, b Point, t float64) Point {
	return Point{a.Lat + t*(b.Lat-a.Lat), a.Lon + t*(b.Lon-a.Lon)}
}

func TestSideMatchesFractions(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	signs := map[int]int{}
	for i := range 6000 {
		scale := [...]float64{1, 1, 1, 1, 1e-3, 1e-9, 1e-145, 1e-320}[i%8]
		pick := func() Point {
			if i%3 == 0 {
				return Point{float64(rng.IntN(9)-4) * 16 * scale, float64(rng.IntN(9)-4) * 256 * scale}
			}
			return Point{(rng.Float64()*180 - 90) * scale, (rng.Float64()*2 - 1) * MaxLon * scale}
		}
		a, b := pick(), pick()
		p := between(a, b, float64(rng.IntN(9))/8)
		by := 360 * math.Round(p.Lon/360)
		p = nudged(rng, Point{p.Lat, p.Lon - by})
		want := rationalSide(a, b, p, by)
		if got := cmp.Compare(side(a, b, moved(p, by)), 0); got != want {
			t.Fatalf("%v moved by %v is on side %d of %v to %v, not %d", p, by, want, a, b, got)
		}
		signs[want]++
	}
	require.Greater(t, min(signs[-1], signs[0], signs[1]), 200)
}

func FuzzSide(f *testing.F) {
	f.Add(0.1, 0.1, 0.3, 0.3, 0.2, 0.2)
	f.Add(0.0, 5e-324, 1.0, 1.0, 5e-324, 0.0)
	f.Fuzz(func(t *testing.T, aLat, aLon, bLat, bLon, lat, lon float64) {
		a, b, p := Point{aLat, aLon}, Point{bLat, bLon}, Point{lat, lon}
		if legal := (Box{-maxLat, -MaxLon, maxLat, MaxLon}); legal.holds(a) && legal.holds(b) && legal.holds(p) {
			require.Equal(t, rationalSide(a, b, p, 0), cmp.Compare(side(a, b, probe{Point: p}), 0))
		}
	})
}
