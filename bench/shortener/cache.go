package shortenerbench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/shortener"
)

// An everyLink is a store that has a link under every code, and counts its
// reads. It costs next to nothing, so the time measured is the cache's.
type everyLink struct {
	shortener.Store
	expires time.Time
	reads   atomic.Int64
}

func (e *everyLink) Get(_ context.Context, code string) (shortener.Record, error) {
	e.reads.Add(1)
	return shortener.Record{Link: shortener.Link{Code: code, URL: urlStart, Expires: e.expires}}, nil
}

type resolver func(context.Context, string) (shortener.Link, error)

// cacheTTL is so long that no figure depends on how fast the machine is.
const cacheTTL = time.Hour

func ourCache(s *measure.Session, store shortener.Store, size int) resolver {
	links, err := shortener.New(store, shortener.Config{BaseURL: "https://sho.rt", CacheSize: size, CacheTTL: cacheTTL})
	s.Check(err)
	return links.Resolve
}

// otterCache is otter as its manual has it: it loads, shares loads and expires.
func otterCache(s *measure.Session, store shortener.Store, size int) resolver {
	cache, err := otter.New(&otter.Options[string, shortener.Link]{
		MaximumSize:      size,
		ExpiryCalculator: otter.ExpiryWriting[string, shortener.Link](cacheTTL),
	})
	s.Check(err)
	s.Cleanup(func() { cache.StopAllGoroutines() })
	load := otter.LoaderFunc[string, shortener.Link](ourCache(s, store, 0))
	return func(ctx context.Context, code string) (shortener.Link, error) { return cache.Get(ctx, code, load) }
}

// skewed draws n ranks from a million by Zipf's law, as visits to links go, and
// returns the code of the link that choose gives for the i'th.
func skewed(n int, choose func(i, rank uint64) uint64) []string {
	zipf, codes := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 1, 1_000_000), make([]string, n)
	for i := range codes {
		codes[i] = base62(choose(uint64(i), zipf.Uint64()) * 0x9e3779b97f4a7c15 >> 23)
	}
	return codes
}

func steady(_, rank uint64) uint64 { return rank }

func crawled(i, rank uint64) uint64 {
	if i%2 == 1 {
		return i << 20
	}
	return rank
}

func shifting(i, rank uint64) uint64 { return (i+rank*7919)/50_000<<20 | rank }

func resolveEach(resolve resolver, codes []string) (sum uint64, err error) {
	for _, code := range codes {
		link, err := resolve(context.Background(), code)
		if err != nil {
			return 0, err
		}
		sum += uint64(link.Code[len(code)-1])
	}
	return sum, nil
}

func cache(s *measure.Session) {
	size, ops := s.Size(10_000, 100), s.Size(50_000, 200)
	type maker func(*measure.Session, shortener.Store, int) resolver
	warm := func(newCache maker, codes []string) (resolver, *everyLink) {
		store := &everyLink{expires: time.Now().Add(24 * time.Hour)}
		resolve := newCache(s, store, size)
		_, err := resolveEach(resolve, codes)
		s.Check(err)
		return resolve, store
	}

	visits := skewed(10*ops, steady)
	for _, procs := range []int{1, 2} {
		entrant := func(name string, newCache maker) measure.Entrant {
			resolve, _ := warm(newCache, visits)
			next := 0
			return measure.Entrant{Name: name, Run: func() uint64 {
				codes := visits[next:][:ops]
				next = (next + ops) % len(visits)
				return together(s, procs, func(i int) (uint64, error) { return resolveEach(resolve, codes[i*ops/procs:][:ops/procs]) })
			}}
		}
		s.Race(measure.Race{
			Name: fmt.Sprint("Resolve/cache=10k/procs=", procs), Note: "Codes follow Zipf's law over a million links, and the store costs nothing.",
			Lost: "The cache is otter with a check around it, so that a shared read never hides a new link or fails because its first caller left.",
			Ops:  ops, Procs: procs, Ours: entrant("", ourCache), Others: []measure.Entrant{entrant("otter", otterCache)},
		})
	}

	for _, c := range []struct {
		name, note string
		codes      []string
	}{
		{"steady", "", visits},
		{"crawled", "Every other visit is to a link that is never visited again.", skewed(10*ops, crawled)},
		{"shifting", "Each link gives its rank to a new one after 50,000 visits to any.", skewed(10*ops, shifting)},
	} {
		misses := func(newCache maker) float64 {
			half := len(c.codes) / 2
			resolve, store := warm(newCache, c.codes[:half])
			store.reads.Store(0)
			_, err := resolveEach(resolve, c.codes[half:])
			s.Check(err)
			return 100 * float64(store.reads.Load()) / float64(half)
		}
		s.Figure(measure.Figure{
			Name: "Misses/cache=10k/" + c.name, Note: c.note, Unit: "store reads in 100 visits", Brief: c.name == "steady",
			Ours: misses(ourCache), Others: []measure.Value{{Name: "otter", Value: misses(otterCache)}},
		})
	}
}
