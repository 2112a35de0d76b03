// Package adaptersbench measures the link stores and the ZooKeeper leaser on
// real servers, beside the bare driver calls that do the same work.
package adaptersbench

import (
	"context"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/shortener"
)

// Suite holds a group for each engine.
var Suite = measure.Suite{Name: "adapters", Groups: []measure.Group{
	{Name: "redis", Run: func(s *measure.Session) { compare(s, "Redis", startRedis(s)) }},
	{Name: "postgres", Run: func(s *measure.Session) { compare(s, "PostgreSQL", startPostgres(s)) }},
	{Name: "mongodb", Run: func(s *measure.Session) { compare(s, "MongoDB", startMongo(s)) }},
	{Name: "zookeeper", Run: compareLeases},
}}

const (
	target   = 1.2   // times the bare driver call
	fullSize = 1.8e9 // links: 30 million a month for five years
)

var ctx = context.Background()

// A table is one store, with the driver calls that a program would make if it
// did without the adapter.
type table struct {
	store shortener.Store

	load   func([]shortener.Record) error // in bulk
	get    func(code string) (url string, err error)
	create func(shortener.Record) error
	size   func() (space, error)

	createNote, sizeNote string
}

// space is what a table takes up, in bytes.
type space struct{ total, indexes float64 }

// compare runs the same races on every engine. open makes a new table.
func compare(s *measure.Session, engine string, open func(name string) table) {
	urls := loadURLs(s)
	links := records(urls, s.Size(100_000, 1000))
	large := open("links")
	s.Check(large.load(links))
	reportSize(s, engine, large, links)

	small := open("tenth")
	tenth := links[:len(links)/10]
	s.Check(small.load(tenth))

	ops := s.Size(200, 10)
	ours := resolver(s, large)
	s.Race(measure.Race{
		Name: "Resolve/engine=" + engine,
		Note: "Shortener.Resolve with no cache, one call at a time over loopback. The bare call reads the same link and takes only its URL.",
		Ops:  ops,
		Ours: measure.Entrant{Run: reading(s, links, ops, ours)},
		Others: []measure.Entrant{
			{Name: "the bare driver call", Within: target, Run: reading(s, links, ops, large.get)},
			{Name: "a tenth of the links", Role: measure.Self, Run: reading(s, tenth, ops, resolver(s, small))},
		},
	})
	raceCreate(s, engine, large, urls)
}

func newShortener(s *measure.Session, t table) *shortener.Shortener {
	short, err := shortener.New(t.store, shortener.Config{BaseURL: "https://sho.example"})
	s.Check(err)
	return short
}

func resolver(s *measure.Session, t table) func(code string) (string, error) {
	short := newShortener(s, t)
	return func(code string) (string, error) {
		link, err := short.Resolve(ctx, code)
		return link.URL, err
	}
}

// reading returns a run that reads and checks the next ops of the links. Each
// starts at a place of its own, so that none warms a cache for another.
func reading(s *measure.Session, links []shortener.Record, ops int, get func(code string) (string, error)) func() uint64 {
	next := random.IntN(len(links))
	return func() (right uint64) {
		for range ops {
			want := &links[next%len(links)]
			next++
			url, err := get(want.Code)
			s.Check(err)
			if url != want.URL {
				s.Fatalf("%s leads to %q, not %q", want.Code, url, want.URL)
			}
			right++
		}
		return right
	}
}

func raceCreate(s *measure.Session, engine string, t table, urls []string) {
	ops := s.Size(50, 5)
	short := newShortener(s, t)
	creating := func(create func(shortener.Record) error) measure.Entrant {
		var batch []shortener.Record
		return measure.Entrant{
			Reset: func() { batch = records(urls, ops) },
			Run: func() uint64 {
				for _, r := range batch {
					s.Check(create(r))
				}
				return uint64(len(batch))
			},
		}
	}
	bare := creating(t.create)
	bare.Name, bare.Within = "the bare driver call", target
	s.Race(measure.Race{
		Name: "Shorten/engine=" + engine,
		Note: "Shortener.Shorten also checks the URL and draws a code. " + t.createNote,
		Ops:  ops,
		Ours: creating(func(r shortener.Record) error {
			_, err := short.Shorten(ctx, shortener.Request{URL: r.URL})
			return err
		}),
		Others: []measure.Entrant{bare},
	})
}

func reportSize(s *measure.Session, engine string, t table, links []shortener.Record) {
	used, err := t.size()
	s.Check(err)
	n, urlBytes := float64(len(links)), 0.0
	for _, r := range links {
		urlBytes += float64(len(r.URL))
	}
	parts := func(scale float64) []measure.Value {
		values := []measure.Value{{Name: "the URL alone", Value: urlBytes * scale}}
		if used.indexes > 0 {
			values = append(values, measure.Value{Name: "the indexes alone", Value: used.indexes * scale})
		}
		return values
	}
	s.Figure(measure.Figure{
		Name: "Space for a link/engine=" + engine,
		Note: t.sizeNote,
		Unit: "bytes", Ours: used.total / n, Others: parts(1 / n),
	})
	gigabytes := fullSize / n / 1e9
	s.Figure(measure.Figure{
		Name: "Space for 1.8 billion links, extrapolated/engine=" + engine,
		Note: "Not measured: it is the space for a link, at 100,000 links, times 1.8 billion. It is one copy, with no log, replica or spare room.",
		Unit: "GB", Ours: used.total * gigabytes, Others: parts(gigabytes),
	})
}
