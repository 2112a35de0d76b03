package quadtree

import (
	"bytes"
	"encoding"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/frame"
)

// checkGolden checks that a value is saved as a file, and loads that file into another.
func checkGolden(t *testing.T, name string, v encoding.BinaryMarshaler, into encoding.BinaryUnmarshaler) {
	written, err := v.MarshalBinary()
	require.NoError(t, err)
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	require.Equal(t, data, written)
	require.NoError(t, into.UnmarshalBinary(data))
}

func TestGoldenFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		at := LatLon{0.5, -175}
		var tracker, loadedTracker Tracker[string]
		require.NoError(t, tracker.Set("van", at))
		checkGolden(t, "v1.tracker", &tracker, &loadedTracker)
		got, _ := loadedTracker.Get("van")
		require.Equal(t, at, got)

		var zones, loadedZones Zones[int]
		zones.Set(-7, goldenPolygon(t))
		checkGolden(t, "v1.zones", &zones, &loadedZones)
		require.Equal(t, []int{-7}, loadedZones.AppendAt(nil, at))

		var fences, loadedFences Fences[int, int]
		fences.SetZone(-7, goldenPolygon(t))
		move(t, &fences, 1, at)
		time.Sleep(time.Hour)
		checkGolden(t, "v1.fences", &fences, &loadedFences)
		gone, _ := loadedFences.Expire(time.Hour + 1)
		require.Empty(t, gone)
		_, left := loadedFences.Expire(time.Hour)
		require.Equal(t, []crossing{{1, -7, false}}, left)
	})
}

func TestLoadedMoveInTheFutureCountsAsNow(t *testing.T) {
	var data []byte
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(1000 * time.Hour)
		var f Fences[int, int]
		move(t, &f, 1, LatLon{})
		data, _ = f.MarshalBinary()
	})
	synctest.Test(t, func(t *testing.T) {
		var f Fences[int, int]
		require.NoError(t, f.UnmarshalBinary(data))
		time.Sleep(time.Minute)
		gone, _ := f.Expire(time.Minute)
		require.Equal(t, []int{1}, gone)
	})
}

func TestLoadKeepsTheLaterOfTwoEntries(t *testing.T) {
	data, err := fencesFormat.Marshal(func(w *frame.Writer) {
		w.Uvarint(0)
		encodeEntries(w, func(yield func(int, float64) bool) { _ = yield(1, 10) && yield(1, 20) }, func(n float64) {
			encodeLatLon(w, LatLon{n, n})
			w.Uvarint(uint64(n))
		})
	})
	require.NoError(t, err)
	var f Fences[int, int]
	require.NoError(t, f.UnmarshalBinary(data))
	require.Equal(t, 1, f.Count(Box{20, 20, 20, 20}))
	gone, _ := f.Expire(0)
	require.Equal(t, []int{1}, gone)
	require.Zero(t, f.Len())
}

// A meddler makes a change whenever it is written to, which deadlocks if the saver holds the lock.
type meddler struct {
	bytes.Buffer
	change func()
}

func (m *meddler) Write(p []byte) (int, error) {
	m.change()
	return m.Buffer.Write(p)
}

func TestSavingLetsWritersInAndMissesNoObject(t *testing.T) {
	const n, kept = 12_000, 1000
	var tracker Tracker[int]
	var fences Fences[int, int]
	for id, place := range randomPlaces(n, 21) {
		require.NoError(t, tracker.Set(id, place.at))
		move(t, &fences, id, place.at)
	}
	file := meddler{change: func() {
		for id := kept; id < n; id++ { // enough for the map to be replaced
			tracker.Delete(id)
		}
	}}
	_, err := tracker.WriteTo(&file)
	require.NoError(t, err)
	file.change = func() {
		for id := range kept {
			move(t, &fences, id, LatLon{1, 1})
		}
	}
	_, err = fences.WriteTo(&file)
	require.NoError(t, err)

	_, err = tracker.ReadFrom(&file)
	require.NoError(t, err)
	for id := range kept {
		_, ok := tracker.Get(id)
		require.True(t, ok)
	}
	_, err = fences.ReadFrom(&file)
	require.NoError(t, err)
	require.Equal(t, n, fences.Len())
}
