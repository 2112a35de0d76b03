package bloom

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/frame"
)

func mustSave(tb testing.TB, f io.WriterTo) []byte {
	var saved bytes.Buffer
	n, err := f.WriteTo(&saved)
	require.NoError(tb, err)
	require.EqualValues(tb, saved.Len(), n)
	return saved.Bytes()
}

func mustReadWindow(tb testing.TB, saved []byte) *Window {
	w, err := ReadWindow(bytes.NewReader(saved), int64(len(saved)))
	require.NoError(tb, err)
	return w
}

func mustReadFile(tb testing.TB, name string) []byte {
	data, err := os.ReadFile(name)
	require.NoError(tb, err)
	return data
}

// The golden files must never change: every release reads these bytes.
func TestGoldenGrowing(t *testing.T) {
	golden := mustReadFile(t, "testdata/v1.growing")
	g, err := ReadGrowing(bytes.NewReader(golden), int64(len(golden)))
	require.NoError(t, err)
	require.Equal(t, 300, each(0, 300, g.Contains))
	require.Zero(t, each(300, 600, g.Contains))
	require.Equal(t, golden, mustSave(t, g))
}

func TestAGrowingGoesOnAsIfItWasNeverSaved(t *testing.T) {
	unsaved := mustGrow(t, 100, 1e-6)
	each(0, 300, unsaved.Add)
	g, err := ReadGrowing(bytes.NewReader(mustSave(t, unsaved)), MaxBytes)
	require.NoError(t, err)
	each(0, 2000, unsaved.Add)
	each(0, 2000, g.Add)
	require.Equal(t, unsaved.Stats(), g.Stats())
}

func TestGoldenWindow(t *testing.T) {
	golden := mustReadFile(t, "testdata/v1.window")
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(30 * time.Minute)
		w := mustReadWindow(t, golden)
		require.Equal(t, golden, mustSave(t, w))
		require.Equal(t, time.Hour, w.Span())
		require.Equal(t, 100, each(0, 600, w.Contains))
		time.Sleep(time.Hour)
		require.Equal(t, 50, each(50, 100, w.Contains))
		require.Zero(t, each(0, 50, w.Contains))
	})
}

func TestAWindowOfVersion1TakesARush(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(30 * time.Minute)
		w := mustReadWindow(t, mustReadFile(t, "testdata/v1.window"))
		each(100, 1000, w.Add)
		golden := mustReadFile(t, "testdata/v2.window")
		require.Equal(t, golden, mustSave(t, w))
		w = mustReadWindow(t, golden)
		require.Equal(t, 1000, each(0, 2000, w.Contains))
		require.False(t, w.Stats().Full)
	})
}

// The race detector does most of the checking here.
func TestLayeredFiltersLoadAndClearDuringAdds(t *testing.T) {
	for _, f := range []interface {
		layered
		io.WriterTo
		Clear()
		UnmarshalBinary([]byte) error
	}{mustGrow(t, 1, 0.01), mustWindow(t, 1, 0.01, time.Millisecond)} {
		empty := mustSave(t, f)
		var adder sync.WaitGroup
		adder.Go(func() { each(0, 3000, f.Add) })
		for range 50 {
			f.Clear()
			require.NoError(t, f.UnmarshalBinary(empty))
		}
		adder.Wait()
		require.NoError(t, f.UnmarshalBinary(empty))
		require.Zero(t, each(0, 3000, f.Contains))
	}
}

var layeredReaders = map[string]struct {
	format frame.Format
	read   func([]byte) (layered, error)
}{
	"testdata/v1.growing": {growingFormat, func(b []byte) (layered, error) { return ReadGrowing(bytes.NewReader(b), MaxBytes) }},
	"testdata/v1.window":  {windowFormat, func(b []byte) (layered, error) { return ReadWindow(bytes.NewReader(b), MaxBytes) }},
}

func TestDamagedLayers(t *testing.T) {
	for name, r := range layeredReaders {
		good := mustReadFile(t, name)
		damaged := [][]byte{mustReadFile(t, "testdata/v1.bloom")}
		for i := 0; i < len(good); i += 7 {
			flipped := slices.Clone(good)
			flipped[i] ^= 1
			damaged = append(damaged, good[:i], flipped)
		}
		for _, data := range damaged {
			_, err := r.read(data)
			require.ErrorIs(t, err, ErrCorrupt)
		}
		_, err := r.read(nil)
		require.ErrorIs(t, err, io.EOF)
	}
}

func TestJSON(t *testing.T) {
	type state struct {
		Plain   *Filter
		Value   Filter
		Shared  *SyncFilter
		Growing *Growing
		Window  *Window
	}
	s := state{mustNew(t, 10, 1e-6), *mustNew(t, 10, 0.01), share(mustNew(t, 10, 1e-6)), mustGrow(t, 10, 1e-6), mustWindow(t, 10, 1e-6, maxSpan)}
	filters := func(s *state) []layered { return []layered{s.Plain, &s.Value, s.Shared, s.Growing, s.Window} }
	for _, f := range filters(&s) {
		f.Add([]byte("a"))
	}
	data, err := json.Marshal(s)
	require.NoError(t, err)
	var got state
	require.NoError(t, json.Unmarshal(data, &got))
	for _, bad := range []string{`"U0FCRg=="`, `"?"`, `7`, `{"a":1}`} {
		require.ErrorIs(t, json.Unmarshal([]byte(`{"Plain":`+bad+`}`), &got), ErrCorrupt)
	}
	for i, f := range filters(&got) {
		require.True(t, f.Contains([]byte("a")))
		require.Equal(t, filters(&s)[i].Stats(), f.Stats())
	}

	const empty = `{"Plain":{},"Value":{},"Shared":{},"Growing":{},"Window":null}`
	got = state{}
	require.NoError(t, json.Unmarshal([]byte(empty), &got))
	data, err = json.Marshal(got)
	require.NoError(t, err)
	require.JSONEq(t, empty, string(data))
}

// FuzzReadLayers tries its input as a frame's body, to get past the checksums.
func FuzzReadLayers(f *testing.F) {
	for name := range layeredReaders {
		golden := mustReadFile(f, name)
		f.Add(golden[12 : len(golden)-4])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		_ = new(Growing).UnmarshalJSON(body)
		for _, r := range layeredReaders {
			data, err := r.format.Marshal(func(w *frame.Writer) { w.Bytes(body) })
			require.NoError(t, err)
			synctest.Test(t, func(t *testing.T) {
				filter, err := r.read(data)
				if err != nil {
					require.ErrorIs(t, err, ErrCorrupt)
					return
				}
				each(0, 300, filter.Add)
				require.Equal(t, 300, each(0, 300, filter.Contains))
				require.Less(t, filter.Stats().Bits, uint64(8*(1000*len(data)+1<<20)))
			})
		}
	})
}
