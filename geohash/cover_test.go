package geohash

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/sphere"
)

func checkShape(t *testing.T, cells []Hash, maxCells int) {
	t.Helper()
	require.NotEmpty(t, cells)
	require.LessOrEqual(t, len(cells), maxCells)
	for i := 1; i < len(cells); i++ {
		if a, b := cells[i-1], cells[i]; a.Compare(b) >= 0 || a.Contains(b) {
			t.Fatalf("%v is followed by %v", a, b)
		}
	}
}

func covers(t *testing.T, cells []Hash, p LatLon) bool {
	h := mustEncode(t, p, MaxChars)
	return slices.ContainsFunc(cells, func(c Hash) bool { return c.Contains(h) })
}

// area returns the area of the cells in square meters.
func area(cells []Hash) (sum float64) {
	for _, h := range cells {
		b := h.Box()
		sum += (sinDeg(b.North) - sinDeg(b.South)) * (b.East - b.West) * sphere.Degree
	}
	return sum * sphere.Radius * sphere.Radius
}

func TestCoverCircleMissesNothing(t *testing.T) {
	rng := newRand()
	for i := range rounds(3000) {
		center := awkwardPoint(rng)
		scale := math.Pow(10, -10*rng.Float64())
		toPole := Distance(center, LatLon{90 * sign(rng), 0})
		meters := [...]float64{halfway * scale, halfway * rng.Float64(), halfway * (1 - scale), toPole * (1 + sign(rng)*scale)}[i%4]
		maxCells := polarCells + rng.IntN(1<<rng.IntN(10))
		cells, err := CoverCircle(center, meters, maxCells)
		require.NoError(t, err)
		checkShape(t, cells, maxCells)

		points := []LatLon{center, {90, 0}, {90, 180}, {-90, -180}, {center.Lat, 180}, {center.Lat, -180}}
		for j := range 60 {
			reach := [...]float64{1, 1 - 1e-9, rng.Float64()}[j%3]
			points = append(points, travel(center, 7*rng.Float64(), meters*reach))
		}
		for _, p := range points {
			if Distance(center, p) <= meters && !covers(t, cells, p) {
				t.Fatalf("%d cells for %v m round %v miss %v", maxCells, meters, center, p)
			}
		}
	}
}

// A gap is bordered by the cover, so this finds even a sliver that sampling misses.
func TestCoverCircleAgreesWithDistanceRange(t *testing.T) {
	rng := newRand()
	for range rounds(300) {
		dot := mustEncode(t, awkwardPoint(rng), MaxChars)
		meters := halfway * math.Pow(rng.Float64(), 6)
		cells, err := CoverCircle(dot.Center(), meters, 100)
		require.NoError(t, err)
		const dotSize = 0.05
		for _, h := range cells {
			if lo, _ := dot.DistanceRange(h); lo > meters+dotSize {
				t.Fatalf("the cover of %v m round %v has %v, which is %v m away", meters, dot, h, lo)
			}
			for _, n := range h.AppendNeighbors(nil) {
				if slices.ContainsFunc(cells, func(c Hash) bool { return c.Contains(n) || n.Contains(c) }) {
					continue
				}
				if lo, _ := dot.DistanceRange(n); lo < meters-dotSize {
					t.Fatalf("the cover of %v m round %v lacks %v, which is %v m away", meters, dot, n, lo)
				}
			}
		}
	}
}

func TestCoverCircleIsClose(t *testing.T) {
	rng := newRand()
	for maxCells, limit := range map[int]float64{64: 2, 2000: 1.1} {
		var ratios []float64
		for range rounds(101) {
			center, meters := LatLon{130*rng.Float64() - 65, randomPoint(rng).Lon}, 1000+24_000*rng.Float64()
			cells, err := CoverCircle(center, meters, maxCells)
			require.NoError(t, err)
			ratios = append(ratios, area(cells)/(math.Pi*meters*meters))
		}
		slices.Sort(ratios)
		require.Less(t, ratios[len(ratios)/2], limit)
	}
}

func TestASmallCircleNeverBecomesTheWorld(t *testing.T) {
	for center, need := range map[LatLon]int{{51.5, 10}: 1, {10, 180}: 2, {0, 0}: 4, {45, -180}: 4, {90, 0}: 8, {-89.9999, 7}: 8} {
		for maxCells := 1; maxCells <= 10; maxCells++ {
			cells, err := CoverCircle(center, 100, maxCells)
			if maxCells < need {
				require.ErrorContains(t, err, "too few")
				continue
			}
			require.NoError(t, err)
			checkShape(t, cells, maxCells)
			require.Less(t, area(cells), area([]Hash{{}})/6)
		}
	}
}

func TestCoverExtremes(t *testing.T) {
	p := LatLon{57.64911, 10.40744}
	must := func(cells []Hash, err error) []Hash {
		require.NoError(t, err)
		return cells
	}
	dot := []Hash{mustEncode(t, p, MaxChars)}
	require.Equal(t, dot, must(CoverCircle(p, 0, 1)))
	require.Equal(t, dot, must(CoverBox(Box{p.Lat, p.Lon, p.Lat, p.Lon}, 1)))

	for _, maxCells := range []int{1, 32, math.MaxInt} {
		require.Equal(t, []Hash{{}}, must(CoverCircle(p, 30_000_000, maxCells)))
		require.Equal(t, []Hash{{}}, must(CoverCircle(p, math.Inf(1), maxCells)))
		require.Equal(t, []Hash{{}}, must(CoverBox(Box{-90, -200, 90, 200}, maxCells)))
	}
	if !testing.Short() {
		checkShape(t, must(CoverCircle(p, 1e6, math.MaxInt)), MaxCells)
	}

	b := mustParse(t, "u4pr").Box()
	b.North, b.East = math.Nextafter(b.North, 0), math.Nextafter(b.East, 0)
	require.Equal(t, parseAll(t, "u4pr"), must(CoverBox(b, 500)))
}

func TestCoverBoxMissesNothing(t *testing.T) {
	rng := newRand()
	for i := range rounds(3000) {
		from, scale := borderPoint(rng), math.Pow(rng.Float64(), 8)
		if i%2 == 0 {
			from = awkwardPoint(rng)
		}
		width := 360 * scale * rng.Float64()
		b := Box{from.Lat, from.Lon, min(from.Lat+180*scale*rng.Float64(), 90), from.Lon + width}
		inside := lattice(b, 6)
		if i%3 != 0 {
			b.East = math.Remainder(b.East, 360)
		}
		maxCells := polarCells + rng.IntN(200)
		cells, err := CoverBox(b, maxCells)
		require.NoError(t, err)
		checkShape(t, cells, maxCells)
		for _, p := range inside {
			p.Lon = math.Remainder(p.Lon, 360)
			if b.Contains(p) && !covers(t, cells, p) {
				t.Fatalf("%d cells for %v miss %v", maxCells, b, p)
			}
		}
		require.True(t, covers(t, cells, from))
	}
}

func TestCoverBoxAcrossTheAntimeridian(t *testing.T) {
	for _, b := range []Box{{1, 170, 4, -170}, {1, -190, 4, -170}, {1, 170, 4, 190}} {
		cells, err := CoverBox(b, 8)
		require.NoError(t, err)
		require.Equal(t, parseAll(t, "80 xb"), cells)
	}
	// West is just east of East, in the same column: the box goes right round.
	cells, err := CoverBox(Box{1, 10.00000000002, 4, 10.00000000001}, 8)
	require.NoError(t, err)
	require.Equal(t, parseAll(t, "8 9 d e s t w x"), cells)
}

func TestCoverRefusesBadInput(t *testing.T) {
	failure := func(_ []Hash, err error) error { return err }
	for want, err := range map[string]error{
		"latitude -118":    failure(CoverCircle(LatLon{-118, 34}, 1, 8)),
		"radius -1":        failure(CoverCircle(LatLon{}, -1, 8)),
		"radius NaN":       failure(CoverCircle(LatLon{}, math.NaN(), 8)),
		"maxCells 0":       failure(CoverCircle(LatLon{}, 1, 0)),
		"maxCells -5":      failure(CoverBox(Box{}, -5)),
		"latitude 91":      failure(CoverBox(Box{North: 91}, 8)),
		"longitude NaN":    failure(CoverBox(Box{West: math.NaN()}, 8)),
		"longitude +Inf":   failure(CoverBox(Box{East: math.Inf(1)}, 8)),
		"South 2 is north": failure(CoverBox(Box{South: 2, North: 1}, 8)),
	} {
		require.ErrorContains(t, err, want)
	}
}

func FuzzCoverCircle(f *testing.F) {
	f.Add(89.9, 179.9, -3.0, 20.0, uint8(0))
	f.Fuzz(func(t *testing.T, lat1, lon1, lat2, lon2 float64, extra uint8) {
		center, p, maxCells := LatLon{lat1, lon1}, LatLon{lat2, lon2}, polarCells+int(extra)
		cells, err := CoverCircle(center, Distance(center, p), maxCells)
		require.Equal(t, onGlobe(center) && onGlobe(p), err == nil)
		if err == nil {
			checkShape(t, cells, maxCells)
			require.True(t, covers(t, cells, p))
		}
	})
}
