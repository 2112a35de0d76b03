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
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap"
	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/internal/frame"
)

func visitFrom(code string, id uint64, lat, lon float64) Visit {
	return Visit{Code: code, Visitor: id, HasVisitor: true, Place: geohash.LatLon{Lat: lat, Lon: lon}, HasPlace: true}
}

var goldenLog = []Visit{
	visitFrom("menu", 7, 48.86, 2.35),
	visitFrom("map", 1<<63, 48.87, 2.33),
	visitFrom("menu", 8, -33.87, 151.21),
	visitFrom("menu", 7, 48.86, 2.35),
	{Code: "map"},
}

func load(tb testing.TB, data []byte) *Stats {
	tb.Helper()
	s, err := Read(bytes.NewReader(data), 1<<20)
	require.NoError(tb, err)
	return s
}

func golden(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return data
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
	for _, name := range []string{"v1.visits", "v2.visits"} {
		s := load(t, golden(t, name))
		requireMatches(t, s, goldenLog)
		require.Equal(t, save(t, newStats(t, Config{}, goldenLog...)), save(t, s), "the bound on links is lifted")
	}

	gone, menu := linkAt("gone", 1000), linkAt("menu", 2000)
	s := newStats(t, Config{MaxLinks: 2}, visitTo(gone), visitTo(menu))
	for _, v := range goldenLog {
		s.Record(v)
	}
	s.Record(Visit{Code: "menu", UnknownVisitor: true})
	require.Equal(t, golden(t, "v3.visits"), save(t, s))
	loaded := load(t, golden(t, "v3.visits"))
	require.Equal(t, maps.Collect(s.All()), maps.Collect(loaded.All()))
	require.Equal(t, AtLeast{Visitors: true}, loaded.Of(menu).AtLeast)
	require.Equal(t, Summary{AtLeast: allLow}, loaded.Of(gone))
	require.Zero(t, loaded.Of(linkAt("menu", 3000)))
}

func TestLossesInAnOldFileMayBeAnyLinks(t *testing.T) {
	s := load(t, golden(t, "v2-lossy.visits"))
	require.Equal(t, Losses{Links: 1, Visitors: 1, Places: 1}, s.Losses())
	menu := s.Of(linkAt("menu", 1000))
	require.Equal(t, uint64(2), menu.Visits)
	require.Equal(t, allLow, menu.AtLeast)
	require.Equal(t, Summary{AtLeast: allLow}, s.Of(linkAt("gone", 1000)))
	require.Zero(t, s.Of(linkAt("new", time.Now().Add(time.Hour).UnixMilli())))
}

func TestReadLog(t *testing.T) {
	first, second := golden(t, "v2.visits"), save(t, newStats(t, Config{}, goldenLog[:2]...))
	whole, want := slices.Concat(first, second), slices.Concat(goldenLog, goldenLog[:2])
	for i := range second {
		for _, torn := range [][]byte{second[:i], slices.Concat(second[:i], make([]byte, 200))} {
			s, err := ReadLog(slices.Concat(whole, torn))
			require.NoError(t, err, "%d bytes", i)
			requireMatches(t, s, want)
		}
	}
	for i := range whole {
		damaged := slices.Concat(whole, second)
		damaged[i] ^= 4
		_, err := ReadLog(damaged)
		require.ErrorIs(t, err, ErrCorrupt, "byte %d", i)
	}
	_, err := ReadLog(first[:len(first)-1])
	require.ErrorIs(t, err, ErrCorrupt)
}

// A few saved bytes can hold billions of visitors, so no step may be taken for each.
func TestHugeRangeOfVisitors(t *testing.T) {
	const all, room = 1 << 32, 1<<31 - 1
	visitors := new(bitmap.Bitmap)
	require.NoError(t, visitors.AddRange(1, all))
	s := newStats(t, Config{MaxVisitors: room})
	s.prepare()
	s.addLink(snapshot{header: header{code: "menu"}, visitors: visitors})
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
		_, logErr := ReadLog(slices.Concat(data, data, data[:len(data)/2]))
		if require.Equal(t, err == nil, logErr == nil); err != nil {
			return
		}
		saved := save(t, s)
		again, err := Read(bytes.NewReader(saved), 1<<21)
		require.NoError(t, err)
		require.Equal(t, saved, save(t, again))
	})
}
