package geohash

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEncodeAtEdges(t *testing.T) {
	below := func(x float64) float64 { return math.Nextafter(x, math.Inf(-1)) }
	for _, c := range []struct {
		p    LatLon
		want string
	}{
		{LatLon{90, 180}, "zzzzzzzzzzzz"},
		{LatLon{below(90), below(180)}, "zzzzzzzzzzzz"},
		{LatLon{90, 0}, "upbpbpbpbpbp"},
		{LatLon{-90, -180}, "000000000000"},
		{LatLon{0, -5.6}, "ebh00"},
		{LatLon{44.99999999999999, 45}, "tpbpbpbpbpbp"},
		{LatLon{math.Copysign(0, -1), math.Copysign(0, -1)}, "s00000000000"},
		{LatLon{below(0), below(0)}, "7zzzzzzzzzzz"},
		{LatLon{57.64911, 10.40744}, "u4pruydqqvj"},
	} {
		require.Equal(t, c.want, mustEncode(t, c.p, len(c.want)).String(), c.p)
	}
}

func TestEncodeMatchesBisection(t *testing.T) {
	rng := newRand()
	for _, draw := range []func() LatLon{
		func() LatLon { return randomPoint(rng) },
		func() LatLon { return awkwardPoint(rng) },
		func() LatLon { return borderPoint(rng) },
	} {
		for i := range rounds(60_000) {
			chars := MaxChars
			if i%3 == 0 {
				chars = 1 + rng.IntN(MaxChars)
			}
			checkAgainstBisection(t, draw(), chars)
		}
	}
}

func checkAgainstBisection(t *testing.T, p LatLon, chars int) {
	text, box := bisect(p, chars)
	h := mustEncode(t, p, chars)
	if plain, _ := encodePlain(p, chars); h.String() != text || plain != h || h.Box() != box {
		t.Fatalf("%v gives %v, or %v in plain Go, in %v; want %v in %v", p, h, plain, h.Box(), text, box)
	}
	center := LatLon{(box.South + box.North) / 2, (box.West + box.East) / 2}
	if h.Center() != center || mustEncode(t, center, chars) != h {
		t.Fatalf("the centre of %v is %v, want %v, which encodes as %v", h, h.Center(), center, mustEncode(t, center, chars))
	}
}

func TestAppendEncodedMatchesBisection(t *testing.T) {
	rng := newRand()
	for range rounds(4000) {
		points := make([]LatLon, rng.IntN(40))
		for i := range points {
			if points[i] = randomPoint(rng); rng.IntN(5) == 0 {
				points[i] = borderPoint(rng)
			}
		}
		chars := min(1+rng.IntN(2*MaxChars), MaxChars)
		guard := mustParse(t, "gu")
		buffer := slices.Repeat([]Hash{guard}, len(points)+5)
		got, err := AppendEncoded(buffer[:1], points, chars)
		require.NoError(t, err)
		require.Len(t, got, 1+len(points))
		require.Equal(t, guard, got[0])
		require.Equal(t, guard, buffer[len(got)], "it wrote past the end")
		for i, p := range points {
			if want, _ := bisect(p, chars); got[1+i].String() != want {
				t.Fatalf("point %d, %v, gives %v, want %v", i, p, got[1+i], want)
			}
		}
	}
}

func TestEncodeRefusesBadInput(t *testing.T) {
	good := LatLon{34.05, -118.24}
	for want, p := range map[string]LatLon{
		"latitude -118":                {-118, 34.05},
		"latitude NaN":                 {math.NaN(), 1.1},
		"latitude 90.00000000000001":   {math.Nextafter(90, 91), 1.1},
		"latitude -90.00000000000001":  {math.Nextafter(-90, -91), 1.1},
		"latitude -500.1":              {-500.1, 1.1},
		"longitude NaN":                {1.1, math.NaN()},
		"longitude +Inf":               {1.1, math.Inf(1)},
		"longitude 180.1":              {1.1, 180.1},
		"longitude -180.0000000000000": {1.1, math.Nextafter(-180, -181)},
	} {
		h, err := Encode(p, 5)
		require.ErrorContains(t, err, "geohash: "+want)
		require.Zero(t, h)

		points := slices.Repeat([]LatLon{good}, 12)
		points[6] = p
		dst := parseAll(t, "u4")
		got, err := AppendEncoded(dst, points, 5)
		require.ErrorContains(t, err, "point 6: "+want)
		require.Equal(t, dst, got)
	}
	for want, chars := range map[string]int{"length 0": 0, "length 13": 13, "length -1": -1, "length -": math.MinInt} {
		_, err := Encode(good, chars)
		require.ErrorContains(t, err, want)
		_, err = AppendEncoded(nil, nil, chars)
		require.ErrorContains(t, err, want)
	}
}

func TestHotPathsDoNotAllocate(t *testing.T) {
	points := slices.Repeat([]LatLon{{51.5, -0.12}, {0, 0}}, 8)
	text, hashes := make([]byte, 0, MaxChars), make([]Hash, 0, len(points))
	require.Zero(t, testing.AllocsPerRun(100, func() {
		h, _ := Encode(points[0], MaxChars)
		text, _ = h.AppendText(text[:0])
		_ = h.UnmarshalText(text)
		hashes = h.AppendNeighbors(hashes[:0])
		h.DistanceRange(hashes[0])
		hashes, _ = AppendEncoded(hashes[:0], points, 7)
	}))
}

func FuzzEncode(f *testing.F) {
	f.Add(44.99999999999999, 45.0, 12)
	f.Add(-118.0, 34.0, 5)
	f.Fuzz(func(t *testing.T, lat, lon float64, chars int) {
		p := LatLon{lat, lon}
		legal := math.Abs(lat) <= 90 && math.Abs(lon) <= 180 && chars >= 1 && chars <= MaxChars
		h, err := Encode(p, chars)
		require.Equal(t, legal, err == nil)
		batch, err := AppendEncoded(nil, []LatLon{p, p, p, p}, chars)
		require.Equal(t, legal, err == nil)
		if legal {
			checkAgainstBisection(t, p, chars)
			require.Equal(t, []Hash{h, h, h, h}, batch)
		}
	})
}
