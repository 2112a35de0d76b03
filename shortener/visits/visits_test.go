package visits

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/geohash"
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
	for range maxBacklog + 3 {
		s.Record(Visit{Code: "a"})
	}
	s.release()
	s.Record(Visit{Code: "a"})
	got, _ := s.Get("a")
	require.Equal(t, uint64(maxBacklog+1), got.Visits)
	require.Equal(t, Losses{Visits: 3}, s.Losses())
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
	visit := func(code string, id uint64) Visit {
		return Visit{code, id, true, geohash.LatLon{Lat: float64(id)}, true}
	}
	bounds := Config{MaxLinks: 2, MaxVisitors: 3, MaxCells: 2}
	log := []Visit{visit("a", 1), visit("b", 1), visit("a", 2), visit("a", 3), visit("a", 1)}
	s := newStats(t, bounds, log...)
	require.Equal(t, Losses{Visitors: 1, Places: 2}, s.Losses())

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
