package quadtree

import (
	"maps"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTrackerAgainstMap(t *testing.T) {
	for name, crowd := range crowds {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(9, uint64(len(name))))
			var tracker Tracker[int]
			positions := map[int]LatLon{}
			for step := range rounds(8000) {
				id := rng.IntN(900)
				want, known := positions[id]
				if got, ok := tracker.Get(id); got != want || ok != known {
					t.Fatalf("Get(%d) = %v, %v", id, got, ok)
				}
				if rng.IntN(8) == 0 {
					require.Equal(t, known, tracker.Delete(id))
					delete(positions, id)
				} else {
					p := crowd(rng)
					if known && rng.IntN(2) == 0 { // a small move
						p = LatLon{want.Lat * (1 - rng.Float64()/1e4), want.Lon * (1 - rng.Float64()/1e4)}
					}
					require.NoError(t, tracker.Set(id, p))
					positions[id] = p
				}
				if step%400 != 0 {
					continue
				}
				var model []entry[LatLon]
				for id := range 900 {
					if p, ok := positions[id]; ok {
						model = append(model, entry[LatLon]{p, id})
					}
				}
				verify(t, &tracker.globe.index, world)
				require.Equal(t, len(model), tracker.Len())
				sameCounts(t, occurrences(pairs(model), nil), occurrences(tracker.All(), nil))
				checkNearest(t, rng, tracker.AppendNearest, model, crowd(rng), groundDistance, 1e-7)
			}
		})
	}
}

func TestSmallMoveIsInPlace(t *testing.T) {
	var tracker Tracker[int]
	for id := range 1000 {
		require.NoError(t, tracker.Set(id, LatLon{float64(id%30) + 0.1, float64(id/30) + 0.1}))
	}
	order := func() (ids []int) {
		for _, id := range tracker.All() {
			ids = append(ids, id)
		}
		return ids
	}
	before := order()
	for p, id := range tracker.All() { // the body may call the tracker
		require.NoError(t, tracker.Set(id, LatLon{p.Lat + 1e-6, p.Lon + 1e-6}))
	}
	require.Equal(t, before, order())

	tracker.Clear()
	_, ok := tracker.Get(1)
	require.False(t, ok)
	require.Empty(t, order())
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestTrackerGivesMemoryBack(t *testing.T) {
	const n, kept = 50_000, 100
	places := randomPlaces(n, 11)
	var tracker Tracker[int]
	empty := liveHeap()
	for id, place := range places {
		require.NoError(t, tracker.Set(id, place.at))
	}
	full := liveHeap()
	for id := kept; id < n; id++ {
		require.True(t, tracker.Delete(id))
	}
	require.Less(t, liveHeap()-empty, (full-empty)/20)
	for id, place := range places[:kept] {
		p, _ := tracker.Get(id)
		require.Equal(t, place.at, p)
	}
}

func TestTrackerRefusesBadInput(t *testing.T) {
	var tracker Tracker[float64]
	require.NoError(t, tracker.Set(1, LatLon{1, 2}))
	require.EqualError(t, tracker.Set(1, LatLon{1, 200}), "quadtree: longitude 200 is outside [-180, 180]")
	require.EqualError(t, tracker.Set(nan, LatLon{}), "quadtree: ID NaN is not equal to itself")
	p, _ := tracker.Get(1)
	require.Equal(t, LatLon{1, 2}, p)
	require.Equal(t, 1, tracker.Len())
}

func TestMovingObjectsAreNeverMissing(t *testing.T) {
	const n = 200
	var tracker Tracker[int]
	for id := range n {
		require.NoError(t, tracker.Set(id, LatLon{}))
	}
	var wg sync.WaitGroup
	for seed := range uint64(4) {
		wg.Go(func() {
			rng := rand.New(rand.NewPCG(10, seed))
			for range 200 {
				if err := tracker.Set(rng.IntN(n), anywhere(rng)); err != nil {
					t.Error(err)
				}
				hits, err := tracker.Nearest(anywhere(rng), n+1)
				if err != nil || len(hits) != n || tracker.Count(Box{-90, -180, 90, 180}) != n {
					t.Errorf("found %d objects, with error %v", len(hits), err)
				}
			}
		})
	}
	wg.Wait()
}

func TestSwap(t *testing.T) {
	var tracker Tracker[string]
	for i, c := range []struct{ to, old LatLon }{{LatLon{1, 2}, LatLon{}}, {LatLon{3, 4}, LatLon{1, 2}}, {LatLon{3, 4}, LatLon{3, 4}}} {
		old, moved, err := tracker.Swap("van", c.to)
		require.NoError(t, err)
		require.Equal(t, c.old, old)
		require.Equal(t, i > 0, moved)
	}
	_, moved, err := tracker.Swap("van", LatLon{118, 34})
	require.ErrorContains(t, err, "latitude 118")
	require.False(t, moved)
}

func TestTrackerLoadIsManySets(t *testing.T) {
	rng := rand.New(rand.NewPCG(17, 0))
	var loaded, set Tracker[int]
	for _, n := range []int{0, 300, 20, 1000, 50} {
		batch := make([]entry[LatLon], n)
		for i := range batch {
			batch[i] = entry[LatLon]{crowds["one spot"](rng), rng.IntN(800)}
			require.NoError(t, set.Set(batch[i].value, batch[i].at))
		}
		require.NoError(t, loaded.Load(pairs(batch)))
		require.NoError(t, loaded.Load(loaded.All()))
		require.ErrorContains(t, loaded.Load(pairs([]entry[LatLon]{{LatLon{}, 1}, {LatLon{91, 0}, 2}})), "item 1: latitude 91")
		verify(t, &loaded.globe.index, world)
		sameCounts(t, occurrences(set.All(), nil), occurrences(loaded.All(), nil))
		require.True(t, maps.Equal(set.positions, loaded.positions))
	}
}
