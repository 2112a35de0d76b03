package region

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func box(south, west, north, east float64) []Point {
	return []Point{{south, west}, {south, east}, {north, east}, {north, west}, {south, west}}
}

func reversed(ring []Point) []Point {
	ring = slices.Clone(ring)
	slices.Reverse(ring)
	return ring
}

func outlines(t *testing.T, parts ...[][]Point) (*Polygon, [][][]Point) {
	p, err := NewPolygon(parts...)
	require.NoError(t, err)
	pieces, err := p.Outlines()
	require.NoError(t, err, parts)
	return p, pieces
}

func TestOutlines(t *testing.T) {
	land, lake, island, pond := box(0, 0, 9, 9), box(1, 1, 8, 8), box(2, 2, 7, 7), box(3, 3, 6, 6)
	bay := []Point{{0, 0}, {2, 1}, {1, 2}, {0, 0}}
	for name, c := range map[string]struct {
		rings [][]Point
		want  [][][]Point
	}{
		"clockwise":           {[][]Point{reversed(land)}, [][][]Point{{land}}},
		"nested":              {[][]Point{pond, lake, island, land}, [][][]Point{{island, reversed(pond)}, {land, reversed(lake)}}},
		"a shared corner":     {[][]Point{box(0, 0, 1, 1), box(1, 1, 2, 2)}, [][][]Point{{box(0, 0, 1, 1)}, {box(1, 1, 2, 2)}}},
		"a shared edge":       {[][]Point{box(0, 0, 1, 1), box(0, 1, 1, 2)}, [][][]Point{{{{0, 0}, {0, 1}, {0, 2}, {1, 2}, {1, 1}, {1, 0}, {0, 0}}}}},
		"a hole that touches": {[][]Point{land, bay}, [][][]Point{{land, bay}}},
		"a bow tie": {
			[][]Point{{{0, 0}, {2, 2}, {0, 2}, {2, 0}}},
			[][][]Point{{{{0, 0}, {1, 1}, {2, 0}, {0, 0}}}, {{{1, 1}, {0, 2}, {2, 2}, {1, 1}}}},
		},
		"past a pole":  {[][]Point{box(80, 0, 90.001, 1)}, [][][]Point{{box(80, 0, 90, 1)}}},
		"another turn": {[][]Point{box(0, 361, 1, 362)}, [][][]Point{{box(0, 1, 1, 2)}}},
		"no width":     {[][]Point{{{0, 0}, {1, 1}, {2, 2}}}, nil},
		"twice":        {[][]Point{land, land}, nil},
	} {
		_, got := outlines(t, c.rings)
		require.Equal(t, c.want, got, name)
	}
}

func TestOutlinesKeepTheArea(t *testing.T) {
	for name, shape := range shapes {
		rng := rand.New(rand.NewPCG(5, uint64(len(name))))
		for round := range 24 {
			if testing.Short() && round%5 != 0 {
				continue
			}
			rings := make([][]Point, 1+round%3)
			for i := range rings {
				rings[i] = shape(rng, 4+rng.IntN(2+round/2))
			}
			parts := [][][]Point{rings}
			if round%2 == 1 && len(rings) > 1 {
				parts = [][][]Point{rings[:1], rings[1:]}
			}
			checkOutlines(t, rng, parts...)
		}
	}
}

// checkOutlines checks the form of the pieces, and reads them as other programs do.
func checkOutlines(t *testing.T, rng *rand.Rand, parts ...[][]Point) {
	p, pieces := outlines(t, parts...)
	var edges []segment
	for _, piece := range pieces {
		for i, ring := range piece {
			seen := map[Point]bool{}
			for j, at := range ring[1:] {
				if seen[at] || math.Abs(at.Lat) > 90 || math.Abs(at.Lon) > 180 {
					t.Fatalf("%v gives the ring %v", parts, ring)
				}
				seen[at], edges = true, append(edges, segment{from: ring[j], to: at})
			}
			if ring[0] != ring[len(ring)-1] || len(ring) < 4 || signOfArea(ring) > 0 != (i == 0) {
				t.Fatalf("%v gives %v as ring %d", parts, ring, i)
			}
		}
	}
	for i, a := range edges {
		for _, b := range edges[:i] {
			if a.side(b.from)*a.side(b.to) < 0 && b.side(a.from)*b.side(a.to) < 0 {
				t.Fatalf("%v gives edges that cross: %v and %v", parts, a, b)
			}
		}
	}
	if p.extent.North-p.extent.South < 1e-6 && p.extent.East > 1 {
		return // rounding the crossings is a visible share of so small an area
	}
	for range 40 {
		pick := func() Point { return p.vertices[rng.IntN(len(p.vertices))] }
		at := between(between(pick(), pick(), rng.Float64()), pick(), rng.Float64())
		at.Lat += (p.extent.North - p.extent.South) * 1e-3 * rng.NormFloat64()
		at.Lon = math.Remainder(at.Lon+(p.extent.East-p.extent.West)*1e-3*rng.NormFloat64(), 360)
		holds := func(ring []Point) bool { return scanRing(ring, probe{Point: at}) != Outside }
		holders := 0
		for _, piece := range pieces {
			if holds(piece[0]) && !slices.ContainsFunc(piece[1:], holds) {
				holders++
			}
		}
		if onEdge := p.Relate(BoxAround([]Point{at})) == Partly; !onEdge && (holders > 1 || p.Contains(at) != (holders == 1)) {
			t.Fatalf("%v gives %v, of which %d hold %v", parts, pieces, holders, at)
		}
	}
}

// signOfArea is the shoelace formula, in exact fractions.
func signOfArea(ring []Point) int {
	sum := rat(0)
	for i, b := range ring[1:] {
		left, right := rat(ring[i].Lon), rat(b.Lon)
		sum.Add(sum, left.Sub(left.Mul(left, rat(b.Lat)), right.Mul(right, rat(ring[i].Lat))))
	}
	return sum.Sign()
}

func TestOutlinesOfRingsWhoseBoxesAllOverlap(t *testing.T) {
	strips := make([][]Point, 3000)
	for i := range strips {
		lon := float64(i) / 1000
		strips[i] = []Point{{0, lon}, {0, lon + 0.0005}, {50, lon + 50.0005}, {50, lon + 50}, {0, lon}}
	}
	_, pieces := outlines(t, strips)
	require.Len(t, pieces, len(strips))
	require.Equal(t, strips, slices.Concat(pieces...))
}

// Many edges pass through nearly the same points, so that rounding one crossing
// makes others.
func TestOutlinesSettleCrossingsThatCrowdTogether(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	tenths := func() float64 { return float64(rng.IntN(7)-3) / 10 }
	for range 10 {
		outlines(t, [][]Point{ringOf(60, func(int) Point { return Point{tenths(), tenths()} })})
		outlines(t, [][]Point{ringOf(20, func(int) Point { return between(Point{1, 2}, Point{1.3, 2.7}, rng.Float64()) })})
		var fan [][]Point
		for range 12 {
			slope, reach := rng.NormFloat64(), 0.1+rng.Float64()
			fan = append(fan, []Point{{1.1 - slope*reach, 2.3 - reach}, {1.1 + slope*reach, 2.3 + reach}, {5, 5}})
		}
		outlines(t, fan)
		if testing.Short() {
			break
		}
	}
}

func TestOutlinesRefuseATangle(t *testing.T) {
	if testing.Short() {
		t.Skip("it works out 65,536 crossings")
	}
	var rings [][]Point
	for i := range 130 {
		at := float64(i) / 2
		rings = append(rings, box(at, -1, at+0.25, 70), box(-1, at, 70, at+0.25))
	}
	p, err := NewPolygon(rings)
	require.NoError(t, err)
	_, err = p.Outlines()
	require.ErrorIs(t, err, errTangled)
}

func FuzzOutlines(f *testing.F) {
	f.Add([]byte("two rings that cross each other"), uint8(3))
	f.Fuzz(func(t *testing.T, data []byte, step uint8) {
		ring := ringOf(min(len(data), 40), func(i int) Point {
			return Point{float64(data[i]/16) / 10, 179 + float64(data[i]%16)*float64(1+step%200)/7}
		})
		if len(ring) >= 8 {
			checkOutlines(t, rand.New(rand.NewPCG(1, 1)), [][]Point{ring[:4], ring[4:]})
		}
	})
}
