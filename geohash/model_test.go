package geohash

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/sphere"
)

// bisect is the definition of a geohash, one bit at a time.
func bisect(p LatLon, chars int) (string, Box) {
	b := Box{South: -90, West: -180, North: 90, East: 180}
	text := make([]byte, 0, MaxChars)
	digit := 0
	for bit := range 5 * chars {
		x, lo, hi := p.Lon, &b.West, &b.East
		if bit%2 == 1 {
			x, lo, hi = p.Lat, &b.South, &b.North
		}
		digit *= 2
		if mid := (*lo + *hi) / 2; x >= mid {
			*lo = mid
			digit++
		} else {
			*hi = mid
		}
		if bit%5 == 4 {
			text = append(text, "0123456789bcdefghjkmnpqrstuvwxyz"[digit])
			digit = 0
		}
	}
	return string(text), b
}

// rounds returns n, or an eighth of it under -short.
func rounds(n int) int {
	if testing.Short() {
		return n / 8
	}
	return n
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func randomPoint(rng *rand.Rand) LatLon {
	return LatLon{Lat: rng.Float64()*180 - 90, Lon: rng.Float64()*360 - 180}
}

// awkwardPoint favours the poles, the antimeridian and the two axes.
func awkwardPoint(rng *rand.Rand) LatLon {
	pick := func(limit float64) float64 {
		near := math.Pow(10, 1-12*rng.Float64()) * float64(rng.IntN(3))
		return sign(rng) * [...]float64{limit - near, near, limit * rng.Float64()}[rng.IntN(3)]
	}
	return LatLon{Lat: pick(90), Lon: pick(180)}
}

// borderPoint is within a few floats of the corner of a random cell.
func borderPoint(rng *rand.Rand) LatLon {
	_, b := bisect(randomPoint(rng), 1+rng.IntN(MaxChars))
	nudge := func(x, limit float64) float64 {
		switch rng.IntN(4) {
		case 0:
			x += sign(rng) * math.Pow(10, -10-6*rng.Float64())
		case 1:
			x = (2*rng.Float64() - 1) * limit
		default:
			for range rng.IntN(4) {
				x = math.Nextafter(x, sign(rng)*limit)
			}
		}
		return max(-limit, min(x, limit))
	}
	if rng.IntN(2) == 0 {
		return LatLon{nudge(b.North, 90), nudge(b.East, 180)}
	}
	return LatLon{nudge(b.South, 90), nudge(b.West, 180)}
}

func sign(rng *rand.Rand) float64 { return float64(rng.IntN(2)*2 - 1) }

// travel returns the point reached from p along a great circle, by vectors.
func travel(p LatLon, bearing, meters float64) LatLon {
	sinLat, cosLat := math.Sincos(p.Lat * sphere.Degree)
	sinArc, cosArc := math.Sincos(meters / sphere.Radius)
	east, north := math.Sincos(bearing)
	x := cosArc*cosLat - sinArc*north*sinLat
	y := sinArc * east
	z := cosArc*sinLat + sinArc*north*cosLat
	return LatLon{
		Lat: max(-90, min(math.Atan2(z, math.Hypot(x, y))/sphere.Degree, 90)),
		Lon: math.Remainder(p.Lon+math.Atan2(y, x)/sphere.Degree, 360),
	}
}

func mustEncode(tb testing.TB, p LatLon, chars int) Hash {
	h, err := Encode(p, chars)
	if err != nil {
		tb.Fatal(err)
	}
	return h
}

// parseAll parses hashes that are separated by spaces.
func parseAll(tb testing.TB, text string) (hashes []Hash) {
	tb.Helper()
	for s := range strings.FieldsSeq(text) {
		h, err := Parse(s)
		require.NoError(tb, err)
		hashes = append(hashes, h)
	}
	return hashes
}

func mustParse(tb testing.TB, s string) Hash { return parseAll(tb, s)[0] }
