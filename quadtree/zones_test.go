package quadtree

import (
	"encoding/json"
	"maps"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
)

func zonesAt(z *Zones[int], at LatLon) []int {
	ids := z.AppendAt(nil, at)
	slices.Sort(ids)
	return ids
}

// beside returns a point on the edge from a to b, or a float away from it.
func beside(rng *rand.Rand, a, b LatLon) LatLon {
	along := float64(rng.IntN(3)) / 4
	near := func(from, to float64) float64 {
		x := from + along*(to-from)
		return math.Nextafter(x, x+float64(rng.IntN(3)-1))
	}
	return LatLon{near(a.Lat, b.Lat), math.Remainder(near(a.Lon, b.Lon), 360)}
}

func TestZonesAgainstScan(t *testing.T) {
	const ids = 30
	for name, crowd := range crowds {
		rng := rand.New(rand.NewPCG(14, uint64(len(name))))
		var zones Zones[int]
		model := map[int]*Polygon{}
		for range max(rounds(150), ids) {
			id := rng.IntN(ids)
			ring := blob(rng, crowd(rng), 250*math.Pow(rng.Float64(), 12), 4+rng.IntN(1<<rng.IntN(8)))
			if rng.IntN(4) == 0 {
				ring = []LatLon{crowd(rng), crowd(rng), crowd(rng), crowd(rng)}
			}
			if rng.IntN(4) == 0 {
				require.Equal(t, model[id] != nil, zones.Delete(id))
				delete(model, id)
			} else {
				model[id] = newPolygon(t, ring)
				zones.Set(id, model[id])
			}
			if p, ok := zones.Get(id); p != model[id] || ok != (p != nil) || zones.Len() != len(model) {
				t.Fatalf("%s: Get(%d) = %v, %v among %d", name, id, p, ok, zones.Len())
			}
			for range 10 {
				i := rng.IntN(len(ring) - 2)
				for _, at := range []LatLon{crowd(rng), beside(rng, ring[i], ring[i+1]), beside(rng, ring[i], ring[len(ring)/2])} {
					var want []int
					for id := range ids {
						if model[id].Contains(at) {
							want = append(want, id)
						}
					}
					if got := zonesAt(&zones, at); !slices.Equal(got, want) {
						t.Fatalf("%s: %v is in %v, not %v", name, at, want, got)
					}
				}
			}
		}
		require.True(t, maps.Equal(model, maps.Collect(zones.All())))
		for id := range zones.All() { // the body may call the index
			require.True(t, zones.Delete(id))
		}
		require.Zero(t, zones.depths)
		require.Zero(t, zones.cells.used)
	}
}

func TestMostPointsNeedNoPolygon(t *testing.T) {
	rng := rand.New(rand.NewPCG(15, 0))
	filled, touched := 0, 0
	for range 100 {
		patches := appendPatches(nil, newPolygon(t, blob(rng, LatLon{40, 170 + 20*rng.Float64()}, 5*rng.Float64(), 8)).shape)
		require.LessOrEqual(t, len(patches), 25)
		for _, p := range patches {
			filled += bits.OnesCount64(p.filled)
			touched += bits.OnesCount64(p.touched)
		}
	}
	require.Greater(t, 2*filled, touched)
}

// Zones on one spot share their lists, and a change must not shift or copy those.
func TestDeleteMovesOneEntry(t *testing.T) {
	var zones Zones[int]
	p := newPolygon(t, boxRing(1, 1, 2, 2))
	for id := range 200 {
		zones.Set(id, p)
	}
	list := zones.cells.getOrAdd(zones.zones[0].slots[0].cell)
	before, first := slices.Clone(*list), &(*list)[0]
	require.True(t, zones.Delete(0))
	require.Same(t, first, &(*list)[0])
	require.True(t, slices.Equal(before[1:199], (*list)[1:]))
	require.Len(t, zonesAt(&zones, LatLon{1, 1}), 199)
}

func TestZonesIgnoreNaN(t *testing.T) {
	var zones Zones[float64]
	zones.Set(nan, newPolygon(t, boxRing(0, 0, 1, 1)))
	require.Zero(t, zones.Len())
	require.Empty(t, zones.AppendAt(nil, LatLon{}))
}

func TestAppendAtAllocatesNothing(t *testing.T) {
	var zones Zones[int]
	zones.Set(7, newPolygon(t, []LatLon{{0, 0}, {1, 3}, {3, 1}}))
	ids := make([]int, 1, 3)
	require.Zero(t, testing.AllocsPerRun(100, func() {
		ids = zones.AppendAt(zones.AppendAt(ids[:1], LatLon{1, 1}), LatLon{0.5, 1.5})
	}))
	require.Equal(t, []int{0, 7, 7}, ids)
}

func TestAReplacedZoneIsFoundOnce(t *testing.T) {
	shapes := []*Polygon{newPolygon(t, boxRing(0, 0, 40, 40)), newPolygon(t, boxRing(0.9, 0.9, 1.1, 1.1))}
	var zones Zones[int]
	zones.Set(0, shapes[0])
	var wg sync.WaitGroup
	for id := range 4 {
		wg.Go(func() {
			for i := range 100 {
				zones.Set(0, shapes[i%2])
				zones.Set(1+id, shapes[i%2])
				if ids := zonesAt(&zones, LatLon{1, 1}); len(ids) < 2 || ids[0] != 0 || ids[1] == 0 {
					t.Errorf("found %v", ids)
				}
				zones.Delete(1 + id)
			}
		})
	}
	wg.Wait()
}

// A band holds the edges that reach one degree of latitude, for each part of each zone.
type band []bandPart

type bandPart struct {
	id         int
	west, east float64
	edges      [][2]LatLon
}

func (b band) scan(at LatLon) (ids []int) {
	for i := range b {
		if p := &b[i]; p.west <= at.Lon && at.Lon <= p.east && !slices.Contains(ids, p.id) && scanEdges(p.edges, at) {
			ids = append(ids, p.id)
		}
	}
	return ids
}

// readMap reads a file twice over: into zones, and on its own into bands.
func readMap(t *testing.T, name string) (zones *Zones[int], bands map[float64]band, edges [][2]LatLon) {
	var file struct {
		Features []struct{ Geometry json.RawMessage }
	}
	require.NoError(t, json.Unmarshal(dataset.Read(t, name), &file))
	zones, bands = new(Zones[int]), map[float64]band{}
	for id, feature := range file.Features {
		zones.Set(id, parsePolygon(t, string(feature.Geometry)))

		var g geometry[json.RawMessage]
		require.NoError(t, json.Unmarshal(feature.Geometry, &g))
		if g.Type == "Polygon" {
			g.Coordinates = slices.Concat([]byte("["), g.Coordinates, []byte("]"))
		}
		var parts [][][][2]float64
		require.NoError(t, json.Unmarshal(g.Coordinates, &parts))
		for _, rings := range parts {
			west, east, byLat := 180.0, -180.0, map[float64][][2]LatLon{}
			for _, ring := range rings {
				for i, v := range ring[1:] {
					a, b := LatLon{ring[i][1], ring[i][0]}, LatLon{v[1], v[0]}
					west, east, edges = min(west, b.Lon), max(east, b.Lon), append(edges, [2]LatLon{a, b})
					for lat := math.Floor(min(a.Lat, b.Lat)); lat <= max(a.Lat, b.Lat); lat++ {
						byLat[lat] = append(byLat[lat], [2]LatLon{a, b})
					}
				}
			}
			for lat, list := range byLat {
				bands[lat] = append(bands[lat], bandPart{id, west, east, list})
			}
		}
	}
	return zones, bands, edges
}

func TestRealMaps(t *testing.T) {
	places := realPlaces(t)
	var g Globe[int]
	require.NoError(t, g.Load(pairs(places)))
	for _, name := range []string{"geo/countries.geojson", "geo/provinces.geojson"} {
		zones, bands, edges := readMap(t, name)
		check := func(at LatLon) []int {
			want := bands[math.Floor(at.Lat)].scan(at)
			if got := zonesAt(zones, at); !slices.Equal(got, want) {
				t.Fatalf("%s: %v is in %v, not %v", name, at, want, got)
			}
			return want
		}
		counts := map[int]int{}
		for _, place := range places {
			for _, id := range check(place.at) {
				counts[id]++
			}
		}
		for id, p := range zones.All() {
			for at := range g.InPolygon(p) {
				if counts[id]--; !p.Contains(at) {
					t.Fatalf("%s: %v is not in zone %d", name, at, id)
				}
			}
			require.Zero(t, counts[id], "places that InPolygon missed")
		}
		rng := rand.New(rand.NewPCG(16, 0))
		for _, e := range edges {
			if at := beside(rng, e[0], e[1]); math.Abs(at.Lat) <= 90 {
				check(at)
			}
		}
	}
}
