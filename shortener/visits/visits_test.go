package visits

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/shortener"
)

func newStats(tb testing.TB, c Config, log ...Visit) *Stats {
	tb.Helper()
	s, err := New(c)
	require.NoError(tb, err)
	for _, v := range log {
		s.Record(v)
	}
	return s
}

// randomLog crowds a few links and visitors round the antimeridian.
func randomLog(rng *rand.Rand, n int) []Visit {
	log := make([]Visit, n)
	for i := range log {
		log[i] = Visit{
			Code:    fmt.Sprint("c", rng.IntN(12)),
			Visitor: rng.Uint64N(60) << 58, HasVisitor: rng.IntN(4) > 0,
			Place:    geohash.LatLon{Lat: rng.Float64() * 0.3, Lon: math.Remainder(179.8+rng.Float64()*0.4, 360)},
			HasPlace: rng.IntN(4) > 0,
		}
	}
	return log
}

// requireMatches compares s with a scan of the log.
func requireMatches(t *testing.T, s *Stats, log []Visit) {
	t.Helper()
	cellOf := func(p geohash.LatLon) geohash.Hash {
		cell, err := geohash.Encode(p, 5)
		require.NoError(t, err)
		return cell
	}
	byCode := map[string][]Visit{}
	for _, v := range log {
		byCode[v.Code] = append(byCode[v.Code], v)
	}
	require.Equal(t, len(byCode), s.Len())
	require.Zero(t, s.Losses())
	for code, visits := range byCode {
		visitors, cells := map[uint64]bool{}, map[geohash.Hash]uint64{}
		for _, v := range visits {
			if v.HasVisitor {
				visitors[v.Visitor] = true
			}
			if v.HasPlace {
				cells[cellOf(v.Place)]++
			}
		}
		got, ok := s.Get(code)
		require.True(t, ok)
		require.Equal(t, uint64(len(visits)), got.Visits)
		require.Equal(t, uint64(len(visitors)), got.Visitors)
		require.Len(t, got.Cells, len(cells))
		for i, c := range got.Cells {
			require.Equal(t, cells[c.Cell], c.Visits)
			require.LessOrEqual(t, c.Visits, got.Cells[max(i-1, 0)].Visits)
		}
	}
	for i, meters := range []float64{0, 4000, 15_000, math.Inf(1)} {
		p := log[i].Place
		var want []LinkCount
		for code, visits := range byCode {
			near := LinkCount{Code: code}
			for _, v := range visits {
				if cell := cellOf(v.Place); v.HasPlace && (cell == cellOf(p) || geohash.Distance(p, cell.Center()) <= meters) {
					near.Visits++
				}
			}
			if near.Visits > 0 {
				want = append(want, near)
			}
		}
		slices.SortFunc(want, func(a, b LinkCount) int {
			return cmp.Or(cmp.Compare(b.Visits, a.Visits), cmp.Compare(a.Code, b.Code))
		})
		got, err := s.TopNear(p, meters, 5)
		require.NoError(t, err)
		require.Equal(t, want[:min(5, len(want))], got)
	}
}

func TestAgainstALog(t *testing.T) {
	log := randomLog(rand.New(rand.NewPCG(1, 2)), 3000)
	requireMatches(t, newStats(t, Config{}, log...), log)

	merged := newStats(t, Config{}, log[:1000]...)
	merged.Merge(newStats(t, Config{Chars: 7}, log[1000:]...))
	requireMatches(t, merged, log)

	restored, err := Read(bytes.NewReader(save(t, merged)), 1<<20)
	require.NoError(t, err)
	requireMatches(t, restored, log)

	require.True(t, restored.Delete("c3"))
	require.False(t, restored.Delete("c3"))
	requireMatches(t, restored, slices.DeleteFunc(log, func(v Visit) bool { return v.Code == "c3" }))
}

func TestAll(t *testing.T) {
	s := newStats(t, Config{}, Visit{Code: "c"}, Visit{Code: "a"}, Visit{Code: "d"}, Visit{Code: "b"})
	var got []LinkCount
	for code, summary := range s.All() {
		if got = append(got, LinkCount{code, summary.Visits}); code == "c" {
			break
		}
		s.Delete("b")
		s.Record(Visit{Code: "c"})
	}
	require.Equal(t, []LinkCount{{"a", 1}, {"c", 2}}, got)
}

func TestSharing(t *testing.T) {
	log := randomLog(rand.New(rand.NewPCG(3, 4)), 8000)
	var s Stats
	var wg sync.WaitGroup
	for part := range slices.Chunk(log, 2000) {
		wg.Go(func() {
			for i, v := range part {
				if s.Record(v); i%200 == 0 {
					new(Stats).Merge(&s)
				}
			}
		})
	}
	wg.Wait()
	requireMatches(t, &s, log)
}

func TestRecordDoesNotWait(t *testing.T) {
	var s Stats
	s.hold() // as a long query does
	for range 70_000 {
		s.Record(Visit{Code: "a"})
	}
	s.release()
	s.Record(Visit{Code: "a"})
	got, _ := s.Get("a")
	require.Equal(t, Summary{Visits: 70_001}, got)
}

func TestNoTotalIsDroppedByDefault(t *testing.T) {
	var s Stats
	for range 1000 {
		s.Record(Visit{Code: "first"})
	}
	for i := range 100_500 {
		s.Record(Visit{Code: strconv.Itoa(i)})
	}
	got, _ := s.Get("first")
	require.Equal(t, Summary{Visits: 1000}, got)
}

var allLow = AtLeast{Visits: true, Visitors: true, Cells: true}

// linkAt returns a link that was created at that Unix millisecond, for an hour.
func linkAt(code string, created int64) shortener.Link {
	return shortener.Link{Code: code, Created: time.UnixMilli(created), Expires: time.UnixMilli(created).Add(time.Hour)}
}

func visitTo(l shortener.Link) Visit {
	return Visit{Code: l.Code, Created: l.Created, Expires: l.Expires}
}

func TestACodeThatIsUsedAgainStartsAtZero(t *testing.T) {
	older, newer := linkAt("x", 1000), linkAt("x", 2000)
	busy := func(l shortener.Link) *Stats {
		v := visitFrom("x", 7, 1, 1)
		v.Created = l.Created
		return newStats(t, Config{}, v, v)
	}
	requireOnly := func(s *Stats, l, other shortener.Link) {
		t.Helper()
		require.Equal(t, Summary{Visits: 1}, s.Of(l))
		require.Zero(t, s.Of(other))
		near, err := s.TopNear(geohash.LatLon{Lat: 1, Lon: 1}, 1e4, 1)
		require.NoError(t, err)
		require.Empty(t, near)
	}
	for was, is := range map[shortener.Link]shortener.Link{older: newer, newer: older} { // a sweep, and a restore
		s := load(t, save(t, busy(was)))
		require.Zero(t, s.Of(is))
		s.hold()
		s.Record(visitTo(was))
		s.Record(visitTo(was))
		s.release()
		s.Record(visitTo(is)) // it must not overtake the backlog
		requireOnly(s, is, was)

		s, err := ReadLog(slices.Concat(save(t, busy(was)), save(t, newStats(t, Config{}, visitTo(is)))))
		require.NoError(t, err)
		requireOnly(s, is, was)
	}

	a, b := busy(older), newStats(t, Config{}, visitTo(newer))
	b.Merge(a)
	requireOnly(b, newer, older)
	a.Merge(b)
	requireOnly(a, newer, older)
}

// A failingStore cannot read the code "unreadable".
type failingStore struct{ shortener.Store }

func (s failingStore) Get(ctx context.Context, code string) (shortener.Record, error) {
	if code == "unreadable" {
		return shortener.Record{}, io.ErrUnexpectedEOF
	}
	return s.Store.Get(ctx, code)
}

func TestSweep(t *testing.T) {
	store := shortener.NewMemoryStore()
	links, err := shortener.New(failingStore{store}, shortener.Config{BaseURL: "https://sho.rt"})
	require.NoError(t, err)
	for _, code := range []string{"expired", "reused", "undated"} {
		require.NoError(t, store.Create(t.Context(), shortener.Record{Link: linkAt(code, 2000)}))
	}
	s := newStats(t, Config{}, visitTo(linkAt("unreadable", 2000)), visitTo(linkAt("expired", 2000)),
		visitTo(linkAt("reused", 1000)), visitTo(linkAt("swept", 1000)), Visit{Code: "undated"}, Visit{Code: "unknown"},
		visitTo(linkAt("elsewhere", time.Now().UnixMilli())))
	require.ErrorIs(t, s.Sweep(t.Context(), links), io.ErrUnexpectedEOF)
	require.Equal(t, []string{"elsewhere", "expired", "undated", "unreadable"}, slices.Sorted(maps.Keys(maps.Collect(s.All()))))
	require.Equal(t, Summary{Visits: 1}, s.Of(linkAt("undated", 2000)))
	require.Zero(t, s.Of(linkAt("undated", 3000)), "the sweep learnt which link it is")
}

// Whatever the bounds, a figure is the true one or is marked, and is never too high.
func TestAFigureIsExactOrMarked(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	var exact, low int
	for range 300 {
		bounded := func(log []Visit) *Stats {
			return newStats(t, Config{MaxLinks: rng.IntN(14), MaxVisitors: rng.IntN(30), MaxCells: rng.IntN(30)}, log...)
		}
		log, links := randomLog(rng, 30), map[string]shortener.Link{}
		for i, v := range log {
			if _, ok := links[v.Code]; !ok {
				links[v.Code] = linkAt(v.Code, rng.Int64N(20))
			}
			log[i].Created = links[v.Code].Created
		}
		s, truth := bounded(log[:15]), newStats(t, Config{}, log...)
		s.Merge(bounded(log[15:]))
		s = load(t, save(t, s))
		for _, l := range links {
			got, want := s.Of(l), truth.Of(l)
			require.True(t, got.Visits == want.Visits || got.AtLeast.Visits && got.Visits < want.Visits)
			require.True(t, got.Visitors == want.Visitors || got.AtLeast.Visitors && got.Visitors < want.Visitors)
			require.True(t, slices.Equal(got.Cells, want.Cells) || got.AtLeast.Cells)
			if got.AtLeast == (AtLeast{}) {
				exact++
			} else {
				low++
			}
		}
	}
	require.Greater(t, min(exact, low), 100)
}

func TestAStalledSaveHoldsUpNothing(t *testing.T) {
	s := newStats(t, Config{}, Visit{Code: "a"})
	src, dst := io.Pipe()
	failed := make(chan error)
	go func() {
		_, err := s.WriteTo(dst)
		failed <- err
	}()
	_, err := src.Read(make([]byte, 1))
	require.NoError(t, err)
	s.Record(Visit{Code: "b"})
	require.Equal(t, 2, s.Len())
	require.NoError(t, src.Close())
	require.ErrorIs(t, <-failed, io.ErrClosedPipe)
}

func TestBounds(t *testing.T) {
	visit := func(code string, id uint64) Visit { return visitFrom(code, id, float64(id), 0) }
	bounds := Config{MaxLinks: 2, MaxVisitors: 3, MaxCells: 2}
	log := []Visit{visit("a", 1), visit("b", 1), visit("a", 2), visit("a", 3), visit("a", 1)}
	s := newStats(t, bounds, log...)
	require.Equal(t, Losses{Visitors: 1, Places: 2}, s.Losses())
	require.Equal(t, AtLeast{Visitors: true, Cells: true}, s.Of(shortener.Link{Code: "a"}).AtLeast)
	require.Zero(t, s.Of(shortener.Link{Code: "b"}).AtLeast)

	s.Record(visit("c", 9)) // displaces b, and takes its room
	require.Equal(t, Losses{Links: 1, Visitors: 1, Places: 2}, s.Losses())
	_, ok := s.Get("b")
	require.False(t, ok)
	a, _ := s.Get("a")
	require.Equal(t, []uint64{4, 2}, []uint64{a.Visits, a.Visitors})

	merged := newStats(t, bounds)
	merged.Merge(newStats(t, Config{}, log...))
	require.Equal(t, Losses{Visitors: 1, Places: 2}, merged.Losses())
}

func TestBadInput(t *testing.T) {
	_, err := New(Config{Chars: 8})
	require.ErrorContains(t, err, "Chars 8")
	_, err = New(Config{MaxCells: -1})
	require.ErrorContains(t, err, "MaxCells -1")

	s := newStats(t, Config{}, Visit{}, Visit{Code: strings.Repeat("x", 65)},
		Visit{Code: "a", Place: geohash.LatLon{Lat: -118}, HasPlace: true})
	require.Equal(t, Losses{Visits: 2, Places: 1}, s.Losses())
	_, err = s.TopNear(geohash.LatLon{Lat: -118}, 1, 1)
	require.ErrorContains(t, err, "-118")
	_, err = s.TopNear(geohash.LatLon{}, math.NaN(), 1)
	require.ErrorContains(t, err, "NaN")
	_, err = s.TopNear(geohash.LatLon{}, 1, -1)
	require.ErrorContains(t, err, "-1")
}

func BenchmarkRecord(b *testing.B) {
	log := randomLog(rand.New(rand.NewPCG(5, 6)), 1<<12)
	var s Stats
	for i := 0; b.Loop(); i++ {
		s.Record(log[i%len(log)])
	}
}
