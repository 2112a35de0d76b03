package visits

import (
	"bytes"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap"
	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/internal/frame"
)

var goldenLog = []Visit{
	{"menu", 7, true, geohash.LatLon{Lat: 48.86, Lon: 2.35}, true},
	{"map", 1 << 63, true, geohash.LatLon{Lat: 48.87, Lon: 2.33}, true},
	{"menu", 8, true, geohash.LatLon{Lat: -33.87, Lon: 151.21}, true},
	{"menu", 7, true, geohash.LatLon{Lat: 48.86, Lon: 2.35}, true},
	{Code: "map"},
}

func save(tb testing.TB, s *Stats) []byte {
	tb.Helper()
	var buf bytes.Buffer
	n, err := s.WriteTo(&buf)
	require.NoError(tb, err)
	require.Equal(tb, int64(buf.Len()), n)
	return buf.Bytes()
}

func TestGoldenFiles(t *testing.T) {
	latest, err := os.ReadFile("testdata/v2.visits")
	require.NoError(t, err)
	require.Equal(t, latest, save(t, newStats(t, Config{}, goldenLog...)))
	for _, name := range []string{"testdata/v1.visits", "testdata/v2.visits"} {
		golden, err := os.ReadFile(name)
		require.NoError(t, err)
		s, err := Read(bytes.NewReader(golden), 1<<10)
		require.NoError(t, err)
		requireMatches(t, s, goldenLog)
		require.Equal(t, latest, save(t, s))
	}
}

// A few saved bytes can hold billions of visitors, so no step may be taken for each.
func TestHugeRangeOfVisitors(t *testing.T) {
	const all, room = 1 << 32, 1<<31 - 1
	visitors := new(bitmap.Bitmap)
	require.NoError(t, visitors.AddRange(1, all))
	s := newStats(t, Config{MaxVisitors: room})
	s.addLink(linkSnapshot{code: "menu", visitors: visitors})
	require.EqualValues(t, room, s.visitors)
	require.EqualValues(t, uint64(all-room), s.losses.Visitors)
}

// A busyWriter calls work before each write.
type busyWriter struct {
	saved bytes.Buffer
	work  func()
}

func (w *busyWriter) Write(p []byte) (int, error) {
	w.work()
	return w.saved.Write(p)
}

// The last link is read only once the first have been written, so what happens
// in between shows that nothing was copied ahead, and that nothing waits.
func TestSaveWhileInUse(t *testing.T) {
	const links = 5000 // several chunks
	s := newStats(t, Config{})
	for i := range links {
		s.Record(Visit{Code: strconv.Itoa(i), Visitor: uint64(i), HasVisitor: true})
	}
	last, deleted := strconv.Itoa(links-1), strconv.Itoa(links-2)
	w := &busyWriter{work: sync.OnceFunc(func() {
		s.Record(Visit{Code: last, Visitor: links, HasVisitor: true})
		s.Record(Visit{Code: "new"})
		require.True(t, s.Delete(deleted))
	})}
	_, err := s.WriteTo(w)
	require.NoError(t, err)

	saved, err := Read(&w.saved, 1<<20)
	require.NoError(t, err)
	got := maps.Collect(saved.All())
	require.Len(t, got, links)
	require.Equal(t, Summary{Visits: 2, Visitors: 2}, got[last])
	require.Equal(t, Summary{Visits: 1, Visitors: 1}, got[deleted])
	require.Zero(t, saved.Losses())
}

func TestDamage(t *testing.T) {
	data := save(t, newStats(t, Config{}, goldenLog...))
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 4
		for _, damaged := range [][]byte{flipped, data[:i]} {
			_, err := Read(bytes.NewReader(damaged), 1<<20)
			require.ErrorIs(t, err, ErrCorrupt, "byte %d", i)
		}
	}
	_, err := Read(bytes.NewReader(data), 20)
	require.ErrorContains(t, err, "limit of 20 bytes")
}

func TestReadUntilTheEnd(t *testing.T) {
	data := save(t, newStats(t, Config{}, goldenLog...))
	stream := bytes.NewReader(slices.Concat(data, data))
	for range 2 {
		s, err := Read(stream, int64(len(data)))
		require.NoError(t, err)
		requireMatches(t, s, goldenLog)
	}
	_, err := Read(stream, 1<<10)
	require.ErrorIs(t, err, io.EOF)
	require.ErrorIs(t, err, ErrCorrupt)

	for n := 1; n < len(data); n++ {
		_, err := Read(bytes.NewReader(data[:n]), int64(n))
		require.ErrorIs(t, err, ErrCorrupt, "%d bytes", n)
		require.NotErrorIs(t, err, io.EOF, "%d bytes", n)
	}
}

// FuzzRead frames its input, so that the checksum does not turn it away.
func FuzzRead(f *testing.F) {
	data := save(f, newStats(f, Config{}, goldenLog...))
	f.Add(data[12 : len(data)-4])
	f.Fuzz(func(t *testing.T, body []byte) {
		data, err := format.Marshal(func(w *frame.Writer) { w.Bytes(body) })
		require.NoError(t, err)
		s, err := Read(bytes.NewReader(data), 1<<20)
		if err != nil {
			return
		}
		saved := save(t, s)
		again, err := Read(bytes.NewReader(saved), 1<<21)
		require.NoError(t, err)
		require.Equal(t, saved, save(t, again))
	})
}
