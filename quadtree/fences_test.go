package quadtree

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

type crossing = Crossing[int, int]

// A presence is the pairs of object and zone that have entered and not left.
type presence map[[2]int]bool

// follow fails unless each crossing is the opposite of the pair's last.
func (in presence) follow(t *testing.T, crossings []crossing) {
	for _, c := range crossings {
		if pair := [2]int{c.ID, c.Zone}; in[pair] == c.Entered {
			t.Fatalf("%+v came twice in a row", c)
		} else if in[pair] = true; !c.Entered {
			delete(in, pair)
		}
	}
}

func presenceOf(positions map[int]LatLon, zones map[int]*Polygon) presence {
	in := presence{}
	for id, at := range positions {
		for zone, p := range zones {
			if p.Contains(at) {
				in[[2]int{id, zone}] = true
			}
		}
	}
	return in
}

func move(t *testing.T, f *Fences[int, int], id int, at LatLon) []crossing {
	crossings, err := f.Move(id, at)
	require.NoError(t, err)
	return crossings
}

func reloaded(t *testing.T, f *Fences[int, int], after time.Duration) *Fences[int, int] {
	data, err := f.MarshalBinary()
	require.NoError(t, err)
	time.Sleep(after)
	loaded := new(Fences[int, int])
	require.NoError(t, loaded.UnmarshalBinary(data))
	return loaded
}

func TestFencesAgainstModel(t *testing.T) {
	for name, crowd := range crowds {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { exerciseFences(t, crowd) }) })
	}
}

func exerciseFences(t *testing.T, crowd func(*rand.Rand) LatLon) {
	rng := rand.New(rand.NewPCG(18, 0))
	f, in, entries := new(Fences[int, int]), presence{}, 0
	positions, moved, zones := map[int]LatLon{}, map[int]time.Time{}, map[int]*Polygon{}
	for step := range max(rounds(2000), 600) {
		time.Sleep(time.Duration(rng.IntN(3)) * time.Second)
		var crossings []crossing
		switch id, zone, op := rng.IntN(250), rng.IntN(6), rng.IntN(100); {
		case op < 85:
			at := crowd(rng)
			if from, ok := positions[id]; ok && op > 50 { // a short way, so often within one cell
				along := math.Pow(rng.Float64(), 4)
				at = LatLon{from.Lat + along*(at.Lat-from.Lat), from.Lon + along*(at.Lon-from.Lon)}
			}
			if parts := zones[zone].Parts(); op < 15 && len(parts) > 0 { // on an edge, or just off it
				at = beside(rng, parts[0][0][0], parts[0][0][1])
				at.Lat = max(-90, min(at.Lat, 90))
			}
			crossings, positions[id], moved[id] = move(t, f, id, at), at, time.Now()
		case op < 89:
			crossings = f.Delete(id)
			delete(positions, id)
		case op < 95:
			ring := blob(rng, crowd(rng), 200*math.Pow(rng.Float64(), 4), 4+rng.IntN(40))
			if op < 92 {
				ring = []LatLon{crowd(rng), crowd(rng), crowd(rng), crowd(rng)}
			}
			zones[zone] = newPolygon(t, ring)
			crossings = f.SetZone(zone, zones[zone])
		case op < 97:
			crossings = f.DeleteZone(zone)
			delete(zones, zone)
		case op < 99:
			var gone, want []int
			age := time.Duration(100+rng.IntN(500)) * time.Second
			gone, crossings = f.Expire(age)
			for id := range positions {
				if time.Since(moved[id]) >= age {
					want = append(want, id)
					delete(positions, id)
				}
			}
			require.ElementsMatch(t, want, gone)
			require.True(t, slices.IsSortedFunc(gone, func(a, b int) int { return moved[a].Compare(moved[b]) }))
		default:
			f = reloaded(t, f, time.Minute)
		}
		require.True(t, slices.IsSortedFunc(crossings, func(a, b crossing) int { return bit(a.Entered) - bit(b.Entered) }))
		in.follow(t, crossings)
		entries += len(crossings)
		if step%25 == 0 {
			require.True(t, maps.Equal(presenceOf(positions, zones), in), "step %d", step)
			require.Equal(t, len(positions), f.Len())
			require.Len(t, maps.Collect(f.Zones()), len(zones))
			verify(t, &f.globe.index, world)
			for at, id := range f.All() {
				if got, ok := f.Get(id); !ok || got != at || at != positions[id] {
					t.Fatalf("object %d is at %v and %v, not %v", id, at, got, positions[id])
				}
			}
		}
	}
	require.Greater(t, entries, 200)
}

func TestZoneSetOverAParkedVan(t *testing.T) {
	var f Fences[int, int]
	require.Empty(t, move(t, &f, 1, LatLon{1, 1}))
	require.Equal(t, []crossing{{1, 7, true}}, f.SetZone(7, newPolygon(t, boxRing(0, 0, 2, 2))))
	require.Empty(t, f.SetZone(7, newPolygon(t, boxRing(0, 0, 3, 3))))
	require.Equal(t, []crossing{{1, 7, false}}, move(t, &f, 1, LatLon{5, 5}))
}

func TestZoneEndingAtTheAntimeridianHasItUnderBothNames(t *testing.T) {
	var f Fences[int, int]
	move(t, &f, 1, LatLon{1, -180})
	require.Equal(t, []crossing{{1, 7, true}}, f.SetZone(7, newPolygon(t, boxRing(0, 170, 2, 180))))
	require.Empty(t, move(t, &f, 1, LatLon{1, 180}))
	require.Equal(t, []crossing{{1, 7, false}}, f.SetZone(7, nil))
}

func TestFencesRefuseBadInput(t *testing.T) {
	var f Fences[float64, float64]
	_, err := f.Move(1, LatLon{1, 1})
	require.NoError(t, err)
	_, err = f.Move(1, LatLon{91, 1})
	require.ErrorContains(t, err, "latitude 91")
	_, err = f.Move(nan, LatLon{})
	require.ErrorContains(t, err, "not equal to itself")
	require.Empty(t, f.SetZone(nan, newPolygon(t, boxRing(0, 0, 2, 2))))
	require.Empty(t, f.DeleteZone(3))
	require.Empty(t, f.Delete(3))
	at, _ := f.Get(1)
	require.Equal(t, LatLon{1, 1}, at)
	_, err = f.MarshalBinary()
	require.ErrorContains(t, err, "float64 cannot be saved")
}

func TestMoveThatCrossesNothingAllocatesNothing(t *testing.T) {
	var f Fences[int, int]
	for zone := range 40 {
		f.SetZone(zone, newPolygon(t, boxRing(0, 0, 2, 2+float64(zone))))
	}
	require.Len(t, move(t, &f, 1, LatLon{1, 1}), 40)
	require.Zero(t, testing.AllocsPerRun(100, func() {
		for _, at := range []LatLon{{1.5, 1.5}, {0, 0}} {
			if crossings, err := f.Move(1, at); crossings != nil || err != nil {
				t.Fatal(crossings, err)
			}
		}
	}))
}

// The van goes to and fro between a crowded cell, one that holds one other object, and an empty one.
func TestMoveBetweenSparseCellsAllocatesNothing(t *testing.T) {
	var f Fences[int, int]
	for id := range leafSize {
		move(t, &f, id, LatLon{float64(id%2*20 - 10), float64(id + 1)})
	}
	move(t, &f, -2, LatLon{10, -10})
	require.Zero(t, testing.AllocsPerRun(100, func() {
		for _, at := range []LatLon{{20, 20}, {20, -20}, {-20, -20}} {
			if _, err := f.Move(-1, at); err != nil {
				t.Fatal(err)
			}
		}
	}))
}

func TestFencesGiveMemoryBack(t *testing.T) {
	places := randomPlaces(30_000, 11)
	var f Fences[int, int]
	empty := liveHeap()
	for id, place := range places {
		move(t, &f, id, place.at)
	}
	full := liveHeap()
	f.Expire(0)
	require.Less(t, liveHeap()-empty, (full-empty)/20)
	require.Zero(t, f.Len())
	require.NotEmpty(t, places) // they count in every reading
}

// The order of the goroutines' results is unknown, so this counts entries less exits.
func TestFencesSharedByGoroutines(t *testing.T) {
	var f Fences[int, int]
	shapes := []*Polygon{nil, newPolygon(t, boxRing(-60, -120, 40, 40)), newPolygon(t, boxRing(-20, 0, 80, 200))}
	var results [4][]crossing
	var wg sync.WaitGroup
	for i := range results {
		wg.Go(func() {
			rng := rand.New(rand.NewPCG(19, uint64(i)))
			for range 100 {
				moved, _ := f.Move(rng.IntN(30), anywhere(rng))
				_, expired := f.Expire(time.Duration(rng.IntN(20)) * time.Millisecond)
				results[i] = append(results[i], slices.Concat(moved, expired, f.Delete(rng.IntN(90)), f.SetZone(rng.IntN(3), shapes[rng.IntN(3)]), f.DeleteZone(rng.IntN(9)))...)
				if data, err := f.MarshalBinary(); err != nil || new(Fences[int, int]).UnmarshalBinary(data) != nil {
					t.Error("what was saved did not load", err)
				}
			}
		})
	}
	wg.Wait()
	positions, balance := map[int]LatLon{}, map[[2]int]int{}
	for at, id := range f.All() {
		positions[id] = at
	}
	for _, c := range slices.Concat(results[:]...) {
		balance[[2]int{c.ID, c.Zone}] += 2*bit(c.Entered) - 1
	}
	for pair := range presenceOf(positions, maps.Collect(f.Zones())) {
		balance[pair]--
	}
	for pair, n := range balance {
		require.Zero(t, n, pair)
	}
}
