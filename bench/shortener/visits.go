package shortenerbench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/examples/shortener/site"
	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/visits"
)

const visitsALink = 10

// visitLog returns ten visits for each link, by a million users, from places
// within spread degrees of one spot.
func visitLog(links int, spread float64) []visits.Visit {
	rng, log := rand.New(rand.NewPCG(1, 2)), make([]visits.Visit, visitsALink*links)
	for i := range log {
		log[i] = visits.Visit{
			Code:    base62(rng.Uint64N(uint64(links))),
			Visitor: rng.Uint64N(1_000_000), HasVisitor: true,
			Place: geohash.LatLon{Lat: 40 + spread*rng.Float64(), Lon: spread * rng.Float64()}, HasPlace: true,
		}
	}
	return log
}

// exampleServer starts the server that the examples run, and returns its address.
func exampleServer(s *measure.Session, store shortener.Store) string {
	options := site.Options{Addr: "127.0.0.1:0", Visits: filepath.Join(s.TempDir(), "visits")}
	unswept := struct{ shortener.Store }{store} // or the day's sweep would run into the races
	ctx, stop := context.WithCancel(context.Background())
	greeting, stdout := io.Pipe()
	var running sync.WaitGroup
	running.Go(func() {
		stdout.CloseWithError(site.Run(ctx, options, unswept, shortener.Config{}, stdout, os.Stderr))
	})
	s.Cleanup(func() { stop(); running.Wait() })
	var url string
	_, err := fmt.Fscanf(greeting, "Serving on %s", &url)
	s.Check(errors.Join(err, greeting.Close()))
	return strings.TrimPrefix(url, "http://")
}

// statistics records visits in a Stats that is full, so that it must forget
// links as it goes.
func statistics(s *measure.Session) {
	n, ops := s.Size(10_000, 100), s.Size(20_000, 100)
	replay := func(log []visits.Visit, record func(visits.Visit)) measure.Entrant {
		for _, v := range log {
			record(v)
		}
		next := 0
		return measure.Entrant{Run: func() uint64 {
			for range ops {
				record(log[next])
				next = (next + 1) % len(log)
			}
			return uint64(next)
		}}
	}
	records := func(links int, spread float64) measure.Entrant {
		stats, err := visits.New(visits.Config{MaxLinks: links * 9 / 10, MaxCells: links * visitsALink})
		s.Check(err)
		return replay(visitLog(links, spread), stats.Record)
	}

	var mu sync.Mutex
	totals := map[string]uint64{}
	floor := replay(visitLog(n, 10), func(v visits.Visit) {
		mu.Lock()
		defer mu.Unlock()
		totals[v.Code]++
	})
	floor.Name, floor.Role = "a locked map of totals", measure.Floor
	usual := records(n, 10)
	s.Race(measure.Race{
		Name: "Record/links=10k", Note: "Each visit has a visitor and a place, and one in ten displaces a link. The floor keeps neither.",
		Ops: ops, Brief: true, Ours: usual, Others: []measure.Entrant{floor},
	})
	usual.Name, usual.Role = "10k links, far apart", measure.Self
	s.Race(measure.Race{Name: "Record/links=100k", Ops: ops, Ours: records(10*n, 10), Others: []measure.Entrant{usual}})
	s.Race(measure.Race{Name: "Record/links=10k/one-spot", Ops: ops, Ours: records(n, 0), Others: []measure.Entrant{usual}})

	bytesAVisit := func(links int) float64 {
		log := visitLog(links, 10)
		_, bytes := measure.Heap(func() *visits.Stats {
			stats, err := visits.New(visits.Config{MaxCells: len(log)})
			s.Check(err)
			for _, v := range log {
				stats.Record(v)
			}
			return stats
		})
		runtime.KeepAlive(log)
		return bytes / float64(len(log))
	}
	s.Figure(measure.Figure{
		Name: "Stats/links=100k", Note: "Nearly every visit brings its link a new visitor and a new cell, which is the worst case.", Unit: "bytes a visit", Brief: true,
		Ours: bytesAVisit(10 * n), Others: []measure.Value{{Name: "10k links", Value: bytesAVisit(n)}},
	})

	stats := new(visits.Stats)
	for _, v := range visitLog(10*n, 10) {
		stats.Record(v)
	}
	before, probe := liveHeap(), new(heapProbe)
	_, err := stats.WriteTo(probe)
	s.Check(err)
	s.Figure(measure.Figure{
		Name: "WriteTo/links=100k", Note: "The memory that a save holds beside the Stats, with ten visits to each link.", Unit: "bytes a link",
		Ours: (probe.bytes - before) / float64(10*n),
	})
}

// A heapProbe discards what it is given, and weighs the heap at the first write.
type heapProbe struct{ bytes float64 }

func (p *heapProbe) Write(b []byte) (int, error) {
	if p.bytes == 0 {
		p.bytes = liveHeap()
	}
	return len(b), nil
}

func liveHeap() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}
