package region

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// scan is the definition of Contains, by every edge. It relies on side, which has
// a test of its own.
func scan(parts [][][]Point, at Point, turns int) bool {
	if math.Abs(at.Lat) > 90 || math.Abs(at.Lon) > 180 {
		return false
	}
	for _, rings := range parts {
		odd := false
		for _, ring := range rings {
			relation := Outside
			for turn := -turns; turn <= turns; turn++ {
				relation = max(relation, scanRing(ring, moved(at, degrees(turn))))
			}
			if relation == Partly {
				return true
			}
			odd = odd != (relation == Inside)
		}
		if odd {
			return true
		}
	}
	return false
}

func scanRing(ring []Point, p probe) (relation Relation) {
	a := ring[len(ring)-1]
	for _, b := range ring {
		if (a.Lat <= p.Lat || b.Lat <= p.Lat) && (a.Lat >= p.Lat || b.Lat >= p.Lat) {
			s := side(a, b, p)
			if s == 0 && p.eastOf(min(a.Lon, b.Lon)) >= 0 && p.eastOf(max(a.Lon, b.Lon)) <= 0 {
				return Partly
			}
			if max(a.Lat, b.Lat) > p.Lat && cmp.Compare(s, 0) == cmp.Compare(b.Lat, a.Lat) {
				relation = Inside - relation
			}
		}
		a = b
	}
	return relation
}

func ringOf(n int, vertex func(i int) Point) []Point {
	ring := make([]Point, n)
	for i := range ring {
		ring[i] = vertex(i)
	}
	return ring
}

func star(rng *rand.Rand, center Point, radius, rough float64, n int) []Point {
	return ringOf(n, func(i int) Point {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
		r := radius * (1 - rough*rng.Float64())
		return Point{center.Lat + r*sin, center.Lon + r*cos}
	})
}

var shapes = map[string]func(rng *rand.Rand, n int) []Point{
	"round":   func(rng *rand.Rand, n int) []Point { return star(rng, Point{rng.Float64(), 20}, 3, 0.01, n) },
	"spiky":   func(rng *rand.Rand, n int) []Point { return star(rng, Point{-40, rng.Float64()}, 30, 0.9, n) },
	"tiny":    func(rng *rand.Rand, n int) []Point { return star(rng, Point{51, 100}, 1e-10, 0.5, n) },
	"wrapped": func(rng *rand.Rand, n int) []Point { return star(rng, Point{0, 230 + rng.Float64()}, 80, 0.1, n) },
	"minute":  func(rng *rand.Rand, n int) []Point { return star(rng, Point{1e-200, 0}, 3e-200, 0.5, n) },
	"on any turn": func(rng *rand.Rand, n int) []Point {
		return star(rng, Point{0, 175 + degrees(rng.IntN(4)-2)}, 1+20*rng.Float64(), 0.3, n)
	},
	"wider than a turn": func(rng *rand.Rand, n int) []Point {
		width := 30 << rng.IntN(5)
		return ringOf(min(n, 30), func(int) Point { return Point{float64(rng.IntN(9)), float64(rng.IntN(width/10)*10 - 190)} })
	},
	"islands": func(rng *rand.Rand, n int) []Point {
		return star(rng, Point{rng.Float64() * 80, rng.Float64() * 170}, math.Pow(10, -8*rng.Float64()), 0.2, n)
	},
	"lattice": func(rng *rand.Rand, n int) []Point {
		return ringOf(n, func(int) Point { return Point{float64(1 + rng.IntN(9)), float64(1 + rng.IntN(9))} })
	},
	"city blocks": func(rng *rand.Rand, n int) []Point {
		p := Point{32, 32}
		return ringOf(n, func(i int) Point {
			step := float64(rng.IntN(5)-2) / 4
			p = Point{p.Lat + step*float64(i%2), p.Lon + step*float64(1-i%2)}
			return p
		})
	},
	"flat": func(rng *rand.Rand, n int) []Point {
		return ringOf(n, func(int) Point { return Point{7, rng.Float64()} })
	},
}

func TestPolygonAgainstScan(t *testing.T) {
	for name, shape := range shapes {
		rng := rand.New(rand.NewPCG(2, uint64(len(name))))
		for round := range 16 {
			if testing.Short() && round%5 != 0 {
				continue
			}
			parts := make([][][]Point, 1+round%3)
			for i := range parts {
				for range 1 + round/3%2 {
					parts[i] = append(parts[i], shape(rng, 4+rng.IntN(2<<(round/2))))
				}
			}
			checkPolygon(t, rng, name, parts)
		}
	}
}

// checkPolygon asks about points and cells on, beside and between the edges.
func checkPolygon(t *testing.T, rng *rand.Rand, name string, parts [][][]Point) {
	p, err := NewPolygon(parts...)
	require.NoError(t, err)
	pick := func() Point {
		i := rng.IntN(len(p.vertices) - 1)
		a, b := p.vertices[i], p.vertices[i+1]
		at := between(a, b, float64(rng.IntN(4))/4)
		switch rng.IntN(4) {
		case 0:
			at = between(a, p.vertices[rng.IntN(len(p.vertices))], math.Pow(rng.Float64(), 3))
		case 1:
			at = Point{a.Lat, p.vertices[rng.IntN(len(p.vertices))].Lon}
		}
		if at.Lon = math.Remainder(at.Lon, 360); rng.IntN(2) == 0 {
			return nudged(rng, at)
		}
		return at
	}
	for range 200 {
		at := pick()
		want := scan(parts, at, max(p.lastTurn, -p.firstTurn))
		if p.Contains(at) != want {
			t.Fatalf("%s of %d edges: Contains(%v) should be %v", name, p.Len(), at, want)
		}
		cell := BoxAround([]Point{at, between(at, pick(), math.Pow(rng.Float64(), 6))})
		relation := p.Relate(cell)
		for range 8 {
			q := Point{cell.South + float64(rng.IntN(3))/2*(cell.North-cell.South), cell.West + float64(rng.IntN(3))/2*(cell.East-cell.West)}
			if cell.holds(q) && math.Abs(q.Lon) <= 180 && relation != Partly && p.Contains(q) != (relation == Inside) {
				t.Fatalf("%s of %d edges: %v is %v, but not at %v", name, p.Len(), cell, relation, q)
			}
		}
		if want && p.Bounds().Relate(BoxAround([]Point{at})) != Inside {
			t.Fatalf("%s: %v is outside the bounds %v", name, at, p.Bounds())
		}
	}
	checkRaster(t, rng, p, pick)
}

func TestRelateIsSharp(t *testing.T) {
	p, err := NewPolygon([][]Point{{{0, 0}, {0, 10}, {10, 10}}})
	require.NoError(t, err)
	require.Equal(t, Partly, p.Relate(Box{5, 4, 6, 5}), "one corner is on the edge")
	require.Equal(t, Outside, p.Relate(Box{5, 4, 6, math.Nextafter(5, 0)}))
	require.Equal(t, Inside, p.Relate(Box{4, math.Nextafter(5, 6), 5, 6}))
	require.Equal(t, Partly, p.Relate(Box{-90, -180, 90, 180}))
	require.Equal(t, Outside, new(Polygon).Relate(Box{-90, -180, 90, 180}))
}

func TestRelateReadsNoLongList(t *testing.T) {
	const n = 50_000
	p, err := NewPolygon([][]Point{ringOf(n, func(i int) Point { return Point{float64(i % 2), float64(i) / n} })})
	require.NoError(t, err)
	p.vertices = nil // so that reading an edge panics
	require.Equal(t, Partly, p.Relate(Box{0.5, 0.5, 0.5, 0.5}))
}

func TestIndexGrowsWithTheEdgesAlone(t *testing.T) {
	const n = 5000
	rng := rand.New(rand.NewPCG(3, 3))
	all := map[string][]Point{
		"comb":     ringOf(n, func(i int) Point { return Point{float64(i % 2), float64(i) / n} }),
		"fan":      ringOf(n, func(i int) Point { return Point{float64(i % 2), float64(i%2*i) / n} }),
		"one spot": slices.Repeat([]Point{{1, 1}}, n),
	}
	for _, name := range []string{"round", "spiky", "lattice"} {
		all[name] = shapes[name](rng, n)
	}
	for name, ring := range all {
		p, err := NewPolygon([][]Point{ring})
		require.NoError(t, err)
		require.LessOrEqual(t, len(p.edges), maxCopies*n, name)
		require.LessOrEqual(t, len(p.tiles), 2*n, name)
		if name == "round" {
			for _, leaf := range p.tiles {
				require.LessOrEqual(t, int(leaf.count), leafEdges)
			}
		}
	}
}

func TestMinuteRingsAreIndexedLikeAnyOthers(t *testing.T) {
	var rings [][]Point
	for i := range 5000 {
		lat, lon := float64(i/70)*1e-200, float64(i%70)*1e-200
		rings = append(rings, []Point{{lat, lon}, {lat, lon + 8e-201}, {lat + 8e-201, lon}})
	}
	p, err := NewPolygon(rings)
	require.NoError(t, err)
	require.NotEmpty(t, p.tiles)
	for _, leaf := range p.tiles {
		require.LessOrEqual(t, int(leaf.count), leafEdges)
	}
	require.Zero(t, testing.AllocsPerRun(10, func() {
		if !p.Contains(Point{2e-201, 2e-201}) || p.Contains(Point{6e-201, 6e-201}) || !p.Contains(rings[99][1]) {
			t.Error("wrong answer")
		}
	}))
}

// Run it by .ci/fuzz, which limits shrinking. An input takes milliseconds and nearly
// every one is new, so a plain go test -fuzz spends a minute on shrinking each.
func FuzzPolygon(f *testing.F) {
	f.Add([]byte("a ring that crosses itself, long enough to be split into tiles twice over"), uint64(1))
	f.Fuzz(func(t *testing.T, data []byte, seed uint64) {
		ring := ringOf(min(len(data), 300), func(i int) Point { return Point{float64(data[i] / 16), float64(data[i] % 16)} })
		if len(ring) >= 8 {
			checkPolygon(t, rand.New(rand.NewPCG(seed, 0)), "fuzz", [][][]Point{{ring[:4]}, {ring[4:]}})
		}
	})
}
