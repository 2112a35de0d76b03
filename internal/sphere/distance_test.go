package sphere

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDistance(t *testing.T) {
	const degree = Radius * Degree
	require.Zero(t, Distance(12, 34, 12, 34))
	require.InDelta(t, degree, Distance(0, 179.5, 0, -179.5), 1e-6)
	require.InDelta(t, 2*degree, Distance(89, 0, 89, 180), 1e-6)
	require.InDelta(t, 90*degree, Distance(0, 0, 45, 90), 1e-6)
	require.InDelta(t, 180*degree, Distance(30, 10, -30, -170), 1e-6)
}

// halfAngles finds the distance another way, with the math package alone.
func halfAngles(lat1, lon1, lat2, lon2 float64) float64 {
	sinLat, cosLat := math.Sincos((lat2 - lat1) * (Degree / 2))
	sinLon, cosLon := math.Sincos((lon2 - lon1) * (Degree / 2))
	sinMid, cosMid := math.Sincos((lat2 + lat1) * (Degree / 2))
	return 2 * Radius * math.Atan2(math.Hypot(sinLat*cosLon, cosMid*sinLon), math.Hypot(cosLat*cosLon, sinMid*sinLon))
}

func TestDistanceIsPreciseAtEveryScale(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	nudge := func() float64 { return math.Ldexp(rng.Float64()-0.5, 9-rng.IntN(50)) }
	for i := range 100_000 {
		lat1, lon1 := rng.Float64()*180-90, rng.Float64()*360-180
		if i%5 == 0 {
			lat1, lon1 = 90-math.Abs(nudge())/2, 180-math.Abs(nudge())
		}
		near := [...][2]float64{{lat1, lon1}, {-lat1, lon1 + 180}, {0, lon1 + 90}}[i%3]
		lat2, lon2 := max(-90, min(90, near[0]+nudge())), math.Remainder(near[1]+nudge(), 360)

		got, want := Distance(lat1, lon1, lat2, lon2), halfAngles(lat1, lon1, lat2, lon2)
		if !(math.Abs(got-want) < 3e-8) || got != Distance(lat2, lon2, lat1, lon1) || !(math.Abs(Meters(RankAt(got))-got) < 3e-8) {
			t.Fatalf("(%v, %v) to (%v, %v) is %v, want %v", lat1, lon1, lat2, lon2, got, want)
		}
	}
}

func TestSinMatchesMath(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for range 50_000 {
		a := math.Ldexp(rng.Float64()*180-90, -rng.IntN(10))
		if got, want := Sin(a), math.Sin(a*Degree); math.Abs(got-want) > 1e-15*math.Abs(want) {
			t.Fatalf("Sin(%v) = %v, want %v", a, got, want)
		}
	}
}
