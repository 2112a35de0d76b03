package quadtree

import (
	"bytes"
	"encoding/csv"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/sphere"
	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
)

func groundDistance(a, b LatLon) float64 { return sphere.Distance(a.Lat, a.Lon, b.Lat, b.Lon) }

func antipode(p LatLon) LatLon { return LatLon{-p.Lat, p.Lon - math.Copysign(180, p.Lon)} }

func anywhere(r *rand.Rand) LatLon { return LatLon{r.Float64()*180 - 90, r.Float64()*360 - 180} }

// inside returns a number a little inside ±edge, or on it.
func inside(r *rand.Rand, edge float64) float64 {
	return (edge - math.Ldexp(r.Float64(), 3-r.IntN(60))) * float64(r.IntN(2)*2-1)
}

var crowds = map[string]func(*rand.Rand) LatLon{
	"anywhere":     anywhere,
	"poles":        func(r *rand.Rand) LatLon { return LatLon{inside(r, 90), anywhere(r).Lon} },
	"antimeridian": func(r *rand.Rand) LatLon { return LatLon{r.Float64() - 17, inside(r, 180)} },
	"corners":      func(r *rand.Rand) LatLon { return LatLon{inside(r, 90), inside(r, 180)} },
	"arctic town":  func(r *rand.Rand) LatLon { return LatLon{78 + r.NormFloat64()/50, 15 + r.NormFloat64()/10} },
	"one room":     func(r *rand.Rand) LatLon { return LatLon{40 + r.Float64()/1e5, 100 + r.Float64()/1e5} },
	"graticule":    func(r *rand.Rand) LatLon { return LatLon{float64(r.IntN(9))*22.5 - 90, float64(r.IntN(9))*45 - 180} },
	"one spot": func(r *rand.Rand) LatLon {
		if r.IntN(10) == 0 {
			return anywhere(r)
		}
		return LatLon{51.5, -0.1}
	},
}

func TestGlobeAgainstScan(t *testing.T) {
	for name, crowd := range crowds {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(3, uint64(len(name))))
			pick := func() LatLon { return crowd(rng) }
			var g Globe[int]
			exercise(t, rng, &g, pick, func(model []entry[LatLon]) {
				verify(t, &g.index, world)
				for range 4 {
					for _, from := range []LatLon{pick(), pick(), antipode(pick()), anywhere(rng)} {
						checkNearest(t, rng, g.AppendNearest, model, from, groundDistance, 1e-7)
					}
					a, b := pick(), pick()
					box := Box{min(a.Lat, b.Lat), a.Lon, max(a.Lat, b.Lat), b.Lon}
					count := 0
					want := occurrences(pairs(model), func(p LatLon) bool {
						in := p.Lon >= a.Lon && p.Lon <= b.Lon
						if a.Lon > b.Lon {
							in = p.Lon >= a.Lon || p.Lon <= b.Lon
						}
						in = in && p.Lat >= box.South && p.Lat <= box.North
						count += bit(in)
						return in
					})
					sameCounts(t, want, occurrences(g.InBox(box), nil), "%v", box)
					require.Equal(t, count, g.Count(box), "%v", box)
				}
			})
		})
	}
}

func globeOf(t *testing.T, points ...LatLon) *Globe[int] {
	g := new(Globe[int])
	for i, p := range points {
		require.NoError(t, g.Insert(p, i))
	}
	return g
}

func TestGlobeRanksOnTheGround(t *testing.T) {
	hits, err := globeOf(t, LatLon{61, 0}, LatLon{60, 1.5}).Nearest(LatLon{60, 0}, 2)
	require.NoError(t, err)
	require.Equal(t, []int{1, 0}, values(hits))
	require.InDelta(t, 83_400, hits[0].Distance, 100)
	require.InDelta(t, 111_200, hits[1].Distance, 100)
}

func TestRadiusWraps(t *testing.T) {
	g := globeOf(t, LatLon{0, -179.9}, LatLon{0, 179}, LatLon{89.9, -170}, LatLon{89, 10}, LatLon{0, -0.1})
	for _, c := range []struct {
		from   LatLon
		meters float64
		want   []int
	}{
		{LatLon{0, 179.9}, 50_000, []int{0}},
		{LatLon{89.9, 10}, 50_000, []int{2}},
		{LatLon{0, 179.9}, 30_000_000, []int{0, 1, 2, 3, 4}},
		{LatLon{0, 179}, 0, []int{1}},
	} {
		hits, err := g.AppendWithin(nil, c.from, c.meters)
		require.NoError(t, err)
		require.Equal(t, c.want, values(hits))
	}
}

func TestBoxWraps(t *testing.T) {
	g := globeOf(t, LatLon{0, -180}, LatLon{0, -175}, LatLon{0, 0}, LatLon{0, 175}, LatLon{0, 180})
	for _, c := range []struct {
		west, east float64
		want       []int
	}{
		{-190, -170, []int{0, 1, 3, 4}},
		{170, 190, []int{0, 1, 3, 4}},
		{170, -170, []int{0, 1, 3, 4}},
		{-190, -181, []int{3}},
		{710, 730, []int{2}},
		{170, 180, []int{3, 4}},
		{10, 370, []int{0, 1, 2, 3, 4}},
		{-inf, inf, []int{0, 1, 2, 3, 4}},
		{nan, 10, nil},
		{inf, 10, nil},
	} {
		box := Box{-100, c.west, 100, c.east}
		var got []int
		for _, v := range g.InBox(box) {
			got = append(got, v)
		}
		require.ElementsMatch(t, c.want, got, "%v", box)
		require.Equal(t, len(c.want), g.Count(box), "%v", box)
	}
	require.Zero(t, g.Count(Box{10, -180, -10, 180}))
}

func TestGlobeRefusesBadInput(t *testing.T) {
	g := globeOf(t, LatLon{})
	require.EqualError(t, g.Insert(LatLon{-118, 34}, 0), "quadtree: latitude -118 is outside [-90, 90]")
	require.ErrorContains(t, g.Load(pairs([]entry[LatLon]{{}, {at: LatLon{0, nan}}})), "item 1: longitude NaN")
	_, err := g.Nearest(LatLon{0, inf}, 1)
	require.ErrorContains(t, err, "longitude +Inf")
	_, err = g.Nearest(LatLon{}, -1)
	require.ErrorContains(t, err, "-1")
	require.Equal(t, 1, g.Len())
}

func TestGlobeCloneAndClear(t *testing.T) {
	g := globeOf(t, LatLon{1, 2})
	clone := g.Clone()
	g.Clear()
	require.Zero(t, g.Len())
	require.Equal(t, []Box{{-90, -180, 90, 180}}, slices.Collect(g.Cells()))
	require.True(t, clone.Delete(LatLon{1, 2}, 0))
}

// TestSearchesPrune counts the items that a search considers, by a filter that
// sees each. Then it moves items without the tree's knowledge, to learn whether
// a search reads their leaves at all.
func TestSearchesPrune(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	var g Globe[int]
	for i := range 20_000 {
		require.NoError(t, g.Insert(LatLon{50 + rng.NormFloat64()/10, 10 + rng.NormFloat64()/10}, i))
	}
	for _, from := range []LatLon{{50, 10}, {0, 0}, {90, 0}, {-50, -170}} {
		seen := 0
		_, err := g.AppendNearest(nil, from, 10, inf, func(int) bool { seen++; return true })
		require.NoError(t, err)
		require.Less(t, seen, 200, "from %v", from)
	}

	empty := LatLon{50, 12}
	var plant func(*node[int])
	plant = func(n *node[int]) {
		for i := range n.items {
			n.items[i].point = toPoint(empty)
		}
		for q := 0; n.branch != nil && q < 4; q++ {
			plant(&n.branch.children[q])
		}
	}
	plant(&g.index.root)
	hits, err := g.AppendNearest(nil, empty, 10, 1000, nil)
	require.NoError(t, err)
	require.Empty(t, hits, "a small radius in an empty region reads no leaf")
}

func TestSearchesAllocateNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	tree, globe, tracker := newTree(t, world), new(Globe[int]), new(Tracker[int])
	for i := range 2000 {
		p := anywhere(rng)
		require.NoError(t, tree.Insert(toPoint(p), i))
		require.NoError(t, globe.Insert(p, i))
		require.NoError(t, tracker.Set(i, p))
	}
	found := 0
	require.Zero(t, testing.AllocsPerRun(10, func() {
		var flat [10]Hit[Point, int]
		var round [100]Hit[LatLon, int]
		keep := func(v int) bool { return v != found }
		a, _ := tree.AppendNearest(flat[:0], Point{}, 10, inf, keep)
		b, _ := globe.AppendNearest(round[:0], LatLon{}, 100, inf, keep)
		c, _ := tracker.AppendWithin(round[:0], LatLon{}, 1e6)
		found += len(a) + len(b) + len(c)
		for range tree.InRect(Rect{Max: Point{50, 50}}) {
			found++
		}
		for range globe.InBox(Box{0, 170, 50, -170}) {
			found++
		}
	}))
	require.Greater(t, found, 1100)
}

// parsedPlaces saves a second test the reading. No test changes it.
var parsedPlaces []entry[LatLon]

func realPlaces(t *testing.T) []entry[LatLon] {
	if testing.Short() {
		t.Skip("reads the whole data set")
	}
	if parsedPlaces != nil {
		return parsedPlaces
	}
	rows, err := csv.NewReader(bytes.NewReader(dataset.Read(t, "geo/places.csv"))).ReadAll()
	require.NoError(t, err)
	places := make([]entry[LatLon], len(rows)-1)
	for i, row := range rows[1:] {
		lat, err1 := strconv.ParseFloat(row[2], 64)
		lon, err2 := strconv.ParseFloat(row[3], 64)
		if err1 != nil || err2 != nil {
			t.Fatal(row)
		}
		places[i] = entry[LatLon]{LatLon{lat, lon}, i}
	}
	parsedPlaces = places
	return places
}

func TestRealPlaces(t *testing.T) {
	places := realPlaces(t)
	var g Globe[int]
	require.NoError(t, g.Load(pairs(places)))
	require.Equal(t, 155_210, g.Len())

	rng := rand.New(rand.NewPCG(6, 6))
	queries := []LatLon{{90, 0}, {-90, 0}, {-16.8, 180}, {65, -179}}
	for range 8 {
		queries = append(queries, anywhere(rng), places[rng.IntN(len(places))].at)
	}
	for _, from := range queries {
		want := slices.Repeat([]float64{inf}, 10)
		for _, place := range places {
			if d := groundDistance(from, place.at); d < want[9] {
				want[9] = d
				slices.Sort(want)
			}
		}
		hits, err := g.Nearest(from, 10)
		require.NoError(t, err)
		require.Len(t, hits, 10)
		for i, hit := range hits {
			require.Equal(t, places[hit.Value].at, hit.Point)
			require.Equal(t, want[i], hit.Distance, "from %v", from)
		}
	}
}
