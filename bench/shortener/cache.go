package shortenerbench

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/links"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/shortener"
)

// An everyLink is a store that has a link under every code, and counts its reads.
// It costs next to nothing, so the time measured is the cache's.
type everyLink struct {
	shortener.Store
	expires time.Time
	reads   atomic.Int64
}

func (e *everyLink) Get(_ context.Context, code string) (shortener.Record, error) {
	e.reads.Add(1)
	return shortener.Record{Link: shortener.Link{Code: code, URL: "https://example.com/", Expires: e.expires}}, nil
}

// cache sends skewed traffic for a million links through a cache of 10,000. The peer
// is otter as its manual has it: it loads, shares loads and expires.
func cache(s *measure.Session) {
	const ttl = time.Hour // so long that no figure depends on the speed of the machine
	ctx, size := context.Background(), s.Size(10_000, 100)
	codes := input.Convert(input.Skewed(20*size, 1_000_000), func(rank int) string { return fmt.Sprintf("c%06d", rank) })

	store := &everyLink{expires: time.Now().Add(24 * time.Hour)}
	ours := measure.Must(shortener.New(store, shortener.Config{BaseURL: "https://sho.example", CacheSize: size, CacheTTL: ttl}))
	peer := measure.Must(otter.New(&otter.Options[string, shortener.Link]{
		MaximumSize: size, ExpiryCalculator: otter.ExpiryWriting[string, shortener.Link](ttl),
	}))
	s.Cleanup(func() { peer.StopAllGoroutines() })
	uncached, _ := links.Ours(store)
	load := otter.LoaderFunc[string, shortener.Link](uncached.Resolve)

	resolving := func(goroutines int) (_, _ measure.Entrant) {
		return measure.Parallel(measure.Ours, goroutines, codes, func(code string) uint64 {
				link, _ := ours.Resolve(ctx, code)
				return measure.One(link.Code == code)
			}).WantAll(), measure.Parallel("otter", goroutines, codes, func(code string) uint64 {
				link, _ := peer.Get(ctx, code, load)
				return measure.One(link.Code == code)
			})
	}
	misses := func(e measure.Entrant) float64 {
		store.reads.Store(0)
		e.Answer()
		return 100 * float64(store.reads.Load()) / float64(len(codes))
	}
	a, b := resolving(1)
	s.Figure("Misses/cache=10k", "store reads in 100 visits", misses(a), measure.Others{"otter": misses(b)})
	s.Race("Resolve/cache=10k/goroutines=1", a, b)
	a, b = resolving(2)
	s.Race("Resolve/cache=10k/goroutines=2", a, b)
}
