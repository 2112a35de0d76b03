package quadtree

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func newPolygon(t testing.TB, rings ...[]LatLon) *Polygon {
	t.Helper()
	p, err := NewPolygon(rings...)
	require.NoError(t, err)
	return p
}

func boxRing(south, west, north, east float64) []LatLon {
	return []LatLon{{south, west}, {south, east}, {north, east}, {north, west}}
}

// blob returns a rough ring of n points around a centre.
func blob(rng *rand.Rand, center LatLon, radius float64, n int) []LatLon {
	ring := make([]LatLon, n)
	for i := range ring {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
		r := radius * (1 - rng.Float64()/2)
		ring[i] = LatLon{max(-90, min(center.Lat+r*sin, 90)), center.Lon + r*cos}
	}
	return ring
}

// leftOf returns the sign of the area of a triangle, by fractions if it is in doubt.
func leftOf(a, b, p LatLon) int {
	if area := (b.Lon-a.Lon)*(p.Lat-a.Lat) - (b.Lat-a.Lat)*(p.Lon-a.Lon); math.Abs(area) > 1e-9 {
		return int(math.Copysign(1, area))
	}
	sub := func(x, y float64) *big.Rat {
		r := new(big.Rat).SetFloat64(x)
		return r.Sub(r, new(big.Rat).SetFloat64(y))
	}
	left, right := sub(b.Lon, a.Lon), sub(b.Lat, a.Lat)
	return left.Mul(left, sub(p.Lat, a.Lat)).Cmp(right.Mul(right, sub(p.Lon, a.Lon)))
}

// scanEdges is the definition of Contains, for rings that do not wrap.
func scanEdges(edges [][2]LatLon, p LatLon) (odd bool) {
	for _, e := range edges {
		a, b := e[0], e[1]
		if a.Lat > b.Lat {
			a, b = b, a
		}
		if p.Lat < a.Lat || p.Lat > b.Lat {
			continue
		}
		left := leftOf(a, b, p)
		if left == 0 && min(a.Lon, b.Lon) <= p.Lon && p.Lon <= max(a.Lon, b.Lon) {
			return true
		}
		odd = odd != (p.Lat < b.Lat && left > 0)
	}
	return odd
}

func TestPolygonCases(t *testing.T) {
	diamond := []LatLon{{0, 2}, {2, 4}, {4, 2}, {2, 0}}
	for name, c := range map[string]struct {
		rings   [][]LatLon
		in, out []LatLon
		bounds  Box
	}{
		"edges, vertices and their levels": {
			[][]LatLon{diamond},
			[]LatLon{{0, 2}, {4, 2}, {2, 0}, {1, 1}, {2, 1}},
			[]LatLon{{0, 1}, {4, 1}, {2, -1}, {1, math.Nextafter(1, 0)}, {nan, 1}, {2, inf}, {2, 362}},
			Box{0, 0, 4, 4},
		},
		"a hole": {
			[][]LatLon{diamond, boxRing(-1, -1, 5, 5)},
			[]LatLon{{1, 1}, {0, 0}}, []LatLon{{2, 2}}, Box{-1, -1, 5, 5},
		},
		"a star that crosses itself": {
			[][]LatLon{{{10, 0}, {-8, 6}, {3, -10}, {3, 10}, {-8, -6}}},
			[]LatLon{{8, 0}, {3, 0}}, []LatLon{{0, 0}}, Box{-8, -10, 10, 10},
		},
		"across the antimeridian": {
			[][]LatLon{boxRing(0, 170, 5, 190)},
			[]LatLon{{1, 175}, {1, 180}, {1, -180}, {1, -170}}, []LatLon{{1, 0}, {1, -169}, {1, 185}}, Box{0, 170, 5, -170},
		},
		"a hole on another turn": {
			[][]LatLon{boxRing(1, -176, 2, -174), boxRing(0, 170, 5, 190)},
			[]LatLon{{3, -175}, {1, -175}}, []LatLon{{1.5, -175}}, Box{0, 170, 5, -170},
		},
		"an edge that a wrapped point would round onto": {
			[][]LatLon{boxRing(0, 350, 5, 370)},
			[]LatLon{{1, 10}, {1, -10}}, []LatLon{{1, math.Nextafter(10, 11)}, {0, math.Nextafter(-10, -11)}}, Box{0, -10, 5, 10},
		},
		"the long way round": {
			[][]LatLon{boxRing(0, 170, 5, -170)},
			[]LatLon{{1, 0}}, []LatLon{{1, 175}}, Box{0, -170, 5, 170},
		},
		"stopping at 180": {
			[][]LatLon{boxRing(0, 170, 5, 180)},
			[]LatLon{{1, 180}, {1, -180}}, []LatLon{{1, math.Nextafter(-180, 0)}, {6, -180}}, Box{0, 170, 5, 180},
		},
		"starting at -180": {
			[][]LatLon{boxRing(0, -180, 5, -170)},
			[]LatLon{{1, 180}, {1, -180}}, []LatLon{{1, math.Nextafter(180, 0)}}, Box{0, -180, 5, -170},
		},
		"cut at the antimeridian": {
			[][]LatLon{boxRing(0, 170, 5, 180), boxRing(0, -180, 5, -170)},
			[]LatLon{{1, 175}, {1, 180}, {1, -175}}, []LatLon{{1, 0}}, Box{0, 170, 5, -170},
		},
		"islands on both sides of the antimeridian": {
			[][]LatLon{boxRing(0, 172, 5, 179), boxRing(0, -170, 5, -60)},
			[]LatLon{{1, 175}, {1, -100}}, []LatLon{{1, 180}, {1, 0}}, Box{0, 172, 5, -60},
		},
		"a hole on another turn, and a wider ring elsewhere": {
			[][]LatLon{boxRing(1, -176, 2, -174), boxRing(0, 170, 5, 190), boxRing(20, 0, 30, 100)},
			[]LatLon{{3, -175}, {1, -175}, {25, 50}}, []LatLon{{1.5, -175}}, Box{0, 0, 30, -170},
		},
		"the edge of a hole that would round on another turn": {
			[][]LatLon{boxRing(0, 170, 5, 290), boxRing(1, -109.8, 2, -100.1)},
			[]LatLon{{1.5, -109.8}, {1.5, -100.1}},
			[]LatLon{{1.5, math.Nextafter(-109.8, 0)}, {1.5, math.Nextafter(-100.1, -180)}}, Box{0, 170, 5, -70},
		},
		"a hole in a ring that goes round twice": {
			[][]LatLon{boxRing(-80, -360, 80, 360), boxRing(1, 10, 2, 20)},
			[]LatLon{{0, 15}, {0, 0}, {0, 180}}, []LatLon{{1.5, 15}}, Box{-80, -180, 80, 180},
		},
		"a polar cap that strays": {
			[][]LatLon{boxRing(80, -180, 90.0002, 180.0000003)},
			[]LatLon{{90, 0}, {85, 180}, {85, -180}, {85, -179.9999999}}, []LatLon{{90.0001, 0}, {79, 0}}, Box{80, -180, 90, 180},
		},
	} {
		backwards := make([][]LatLon, len(c.rings))
		for i, ring := range c.rings {
			backwards[i] = append(slices.Clone(ring), ring[0])
			slices.Reverse(backwards[i])
		}
		for _, p := range []*Polygon{newPolygon(t, c.rings...), newPolygon(t, backwards...)} {
			var zones Zones[int]
			zones.Set(1, p)
			require.Equal(t, c.bounds, p.Bounds(), name)
			for i, at := range slices.Concat(c.in, c.out) {
				require.Equal(t, i < len(c.in), p.Contains(at), "%s: %v", name, at)
				require.Len(t, zones.AppendAt(nil, at), bit(i < len(c.in)), "%s: %v", name, at)
				if g := new(Globe[int]); g.Insert(at, 1) == nil {
					require.Len(t, occurrences(g.InPolygon(p), nil), bit(i < len(c.in)), "%s: %v", name, at)
				}
			}
		}
	}
}

func TestSharedBorderLeavesNoGap(t *testing.T) {
	rng := rand.New(rand.NewPCG(12, 0))
	a, b := LatLon{0.1, 0.3}, LatLon{7.7, 9.1}
	west, east := newPolygon(t, []LatLon{a, b, {7, 0}}), newPolygon(t, []LatLon{b, a, {0, 9}})
	for range 2000 {
		along := 0.01 + 0.98*rng.Float64()
		p := LatLon{a.Lat + along*(b.Lat-a.Lat), a.Lon + along*(b.Lon-a.Lon)}
		if left := leftOf(a, b, p); west.Contains(p) != (left >= 0) || east.Contains(p) != (left <= 0) {
			t.Fatalf("%v is on side %d", p, left)
		}
	}
	require.True(t, west.Contains(a) && east.Contains(a))
}

func TestNewPolygonRefusesBadInput(t *testing.T) {
	good := boxRing(0, 0, 1, 1)
	for want, rings := range map[string][][]LatLon{
		"polygon has no rings":                                     nil,
		"ring 1: point 2: latitude 118 is outside [-90, 90]":       {good, boxRing(0, 0, 118, 34)},
		"ring 0: point 0: latitude NaN is outside [-90, 90]":       {boxRing(nan, 0, 1, 1)},
		"ring 0: point 1: longitude +Inf is outside [-1080, 1080]": {boxRing(0, 0, 1, inf)},
		"ring 0: a ring needs 3 points, and this has 2":            {{good[0], good[1], good[0]}},
		"ring 1: a ring needs 3 points, and this has 0":            {good, nil},
		"polygon has more than 8388608 vertices":                   slices.Repeat([][]LatLon{make([]LatLon, 4096)}, 2049),
	} {
		_, err := NewPolygon(rings...)
		require.EqualError(t, err, "quadtree: "+want)
	}
}

func TestPolygonKeepsItsOwnPoints(t *testing.T) {
	ring := boxRing(0, 0, 1, 1)
	p := newPolygon(t, ring)
	clear(ring)
	clear(p.Parts()[0][0])
	require.Equal(t, [][][]LatLon{{{{0, 0}, {0, 1}, {1, 1}, {1, 0}, {0, 0}}}}, p.Parts())
	require.True(t, p.Contains(LatLon{1, 1}))
}

func TestEmptyPolygon(t *testing.T) {
	var g Globe[int]
	require.NoError(t, g.Insert(LatLon{}, 1))
	for _, p := range []*Polygon{nil, {}} {
		require.False(t, p.Contains(LatLon{}))
		require.Zero(t, g.Count(p.Bounds()))
		require.Empty(t, occurrences(g.InPolygon(p), nil))
		var zones Zones[int]
		zones.Set(1, p)
		require.Empty(t, zones.AppendAt(nil, LatLon{}))
		require.True(t, zones.Delete(1))
	}
}

func TestInPolygonAgainstScan(t *testing.T) {
	for name, crowd := range crowds {
		rng := rand.New(rand.NewPCG(13, uint64(len(name))))
		model := make([]entry[LatLon], 1500)
		for i := range model {
			model[i] = entry[LatLon]{crowd(rng), i}
		}
		var g Globe[int]
		var tracker Tracker[int]
		require.NoError(t, g.Load(pairs(model)))
		require.NoError(t, tracker.Load(pairs(model)))
		for i := range 9 {
			ring := [...][]LatLon{
				{crowd(rng), crowd(rng), crowd(rng), anywhere(rng)},
				{crowd(rng), crowd(rng), crowd(rng), crowd(rng)},
				blob(rng, crowd(rng), 100*math.Pow(rng.Float64(), 4), 60),
			}[i%3]
			p := newPolygon(t, ring)
			want := occurrences(pairs(model), p.Contains)
			sameCounts(t, want, occurrences(g.InPolygon(p), nil), name)
			sameCounts(t, want, occurrences(tracker.InPolygon(p), nil), name)
			for range g.InPolygon(p) {
				break // the runtime panics if the loop is resumed
			}
			for at, id := range tracker.InPolygon(p) {
				require.NoError(t, tracker.Set(id, at)) // the body may call the tracker
				break
			}
		}
	}
}
