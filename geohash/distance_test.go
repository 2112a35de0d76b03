package geohash

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/sphere"
)

const halfway = math.Pi * sphere.Radius

func TestDistance(t *testing.T) {
	require.InDelta(t, 111_195.08, Distance(LatLon{60, 0}, LatLon{61, 0}), 0.01)
	require.InDelta(t, halfway, Distance(LatLon{10, 20}, LatLon{-10, -160}), 1e-7)
	require.True(t, math.IsNaN(Distance(LatLon{-118, 34}, LatLon{})))
	require.True(t, math.IsNaN(Distance(LatLon{}, LatLon{0, 181})))

	rng := newRand()
	for range 10_000 {
		p, meters := awkwardPoint(rng), halfway*math.Pow(rng.Float64(), 8)
		require.InDelta(t, meters, Distance(p, travel(p, 7*rng.Float64(), meters)), tolerance/10)
	}
}

// lattice returns n+1 by n+1 points that span a box.
func lattice(b Box, n float64) (points []LatLon) {
	for i := 0.0; i <= n; i++ {
		for j := 0.0; j <= n; j++ {
			points = append(points, LatLon{b.South + (b.North-b.South)*i/n, b.West + (b.East-b.West)*j/n})
		}
	}
	return points
}

func TestDistanceRangeIsTrueAndTight(t *testing.T) {
	rng := newRand()
	for i := range rounds(900) {
		p := awkwardPoint(rng)
		a := mustEncode(t, p, 1+rng.IntN(1+rng.IntN(MaxChars)))
		size := (a.Box().East - a.Box().West) * sphere.Degree * sphere.Radius
		meters := [...]float64{3 * size * rng.Float64(), halfway * rng.Float64(), halfway - size*rng.Float64()}[i%3]
		b := mustEncode(t, travel(p, 7*rng.Float64(), meters), min(a.Len()+rng.IntN(2), MaxChars))

		const steps = 6
		least, most := math.Inf(1), 0.0
		for _, p := range lattice(a.Box(), steps) {
			for _, q := range lattice(b.Box(), steps) {
				d := Distance(p, q)
				least, most = min(least, d), max(most, d)
			}
		}
		lo, hi := a.DistanceRange(b)
		require.LessOrEqual(t, lo, least, "%v %v", a, b)
		require.GreaterOrEqual(t, hi, most, "%v %v", a, b)
		require.InDelta(t, least, lo, size/steps, "%v %v", a, b)
		require.InDelta(t, most, hi, size/steps, "%v %v", a, b)
	}
}

func TestDistanceRangeOfSpecialPairs(t *testing.T) {
	for _, pair := range []string{"u4pru u4pru", "u4 u4pru", "7zzzzz s00000", "xbpb 8000", "zzzz upbp"} {
		cells := parseAll(t, pair)
		lo, _ := cells[0].DistanceRange(cells[1])
		require.Zero(t, lo, pair)
	}
	lo, hi := Hash{}.DistanceRange(mustParse(t, "u4pru"))
	require.Zero(t, lo)
	require.InDelta(t, halfway, hi, 2*tolerance)

	// The nearest point to this small cell is part-way along the large one's edge.
	small := mustEncode(t, LatLon{20, -30}, MaxChars)
	lo, _ = small.DistanceRange(mustParse(t, "s"))
	require.InDelta(t, sphere.Radius*math.Asin(cosDeg(20)*sinDeg(30)), lo, 0.1)
}

func TestCharsFor(t *testing.T) {
	rng := newRand()
	for range 5000 {
		lat, meters := awkwardPoint(rng).Lat, math.Pow(10, 10*rng.Float64()-3)
		want := 0
		for chars := 1; chars <= MaxChars; chars++ {
			_, b := bisect(LatLon{lat, 0}, chars)
			tall := Distance(LatLon{b.South, 0}, LatLon{b.North, 0})
			parallel := 2 * math.Pi * sphere.Radius * math.Sin((90-math.Abs(lat))*sphere.Degree)
			if tall >= meters && parallel*(b.East-b.West)/360 >= meters {
				want = chars
			}
		}
		require.Equal(t, want, CharsFor(meters, lat), "%v m at %v", meters, lat)
	}
	require.Equal(t, MaxChars, CharsFor(0, 90))
	require.Zero(t, CharsFor(math.NaN(), 0))
	require.Zero(t, CharsFor(100, math.NaN()))
	require.Zero(t, CharsFor(100, 360))
}
