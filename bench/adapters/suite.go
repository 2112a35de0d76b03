// Package adaptersbench measures the link stores and the ZooKeeper leaser on
// real servers, beside the bare driver calls that do the same work. It also
// sizes the stores, for docs/scaling.md.
package adaptersbench

import (
	"context"
	"fmt"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener"
)

// Suite holds a group for each engine, and a long one that lists a million links.
var Suite = measure.Suite{Name: "adapters", Groups: []measure.Group{
	{Name: "redis", Run: func(s *measure.Session) { compare(s, "Redis", startRedis(s)) }},
	{Name: "postgres", Run: func(s *measure.Session) { compare(s, "PostgreSQL", startPostgres(s)) }},
	{Name: "mongodb", Run: func(s *measure.Session) { compare(s, "MongoDB", startMongo(s)) }},
	{Name: "durableredis", Run: func(s *measure.Session) { compareIndex(s, "DurableRedis", startRedis(s, engine.DurableRedis()...)) }},
	{Name: "cluster", Run: func(s *measure.Session) { compareIndex(s, "RedisCluster", startCluster(s)) }},
	{Name: "zookeeper", Run: compareLeases},
	{Name: "bbolt", Run: sizeBolt},
	{Name: "listredis", Long: true, Run: func(s *measure.Session) { compareLists(s, "Redis", startRedis(s)) }},
	{Name: "listcluster", Long: true, Run: func(s *measure.Session) { compareLists(s, "RedisCluster", startCluster(s)) }},
	{Name: "listpostgres", Long: true, Run: func(s *measure.Session) { compareLists(s, "PostgreSQL", startPostgres(s)) }},
	{Name: "listmongodb", Long: true, Run: func(s *measure.Session) { compareLists(s, "MongoDB", startMongo(s)) }},
}}

const (
	target = 1.2 // times the bare driver call
	bare   = "the bare call"
	method = " Calls go one at a time over loopback, in turns of four. The figure is the median ratio of 1,000 pairs of turns."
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

	// dropIndex drops the index of owners. It is nil if links with no owner
	// have none, and so are listed by a scan.
	dropIndex func() error

	createNote, sizeNote string
	indexLost            string // why the index costs more than its target
}

// compare makes the same comparisons on every engine. open makes a new table.
func compare(s *measure.Session, engine string, open func(name string) table) {
	urls := loadURLs(s)
	links := records(urls, s.Size(sampleLinks, 1000))
	tenth := links[:len(links)/10]
	fill := func(name string, links []shortener.Record) (table, space) {
		t := open(name)
		s.Check(t.load(links))
		used, err := t.size()
		s.Check(err)
		return t, used
	}
	large, largeSpace := fill("links", links)
	small, smallSpace := fill("tenth", tenth)
	reportSize(s, engine, large.sizeNote, links, largeSpace, smallSpace)

	ours := resolver(s, large)
	paired(s, measure.Figure{
		Name: "Resolve/engine=" + engine, AtMost: target, Brief: true,
		Note: "Shortener.Resolve, with no cache. The bare call takes only the link's URL, and checks nothing." + method,
	}, reading(links, 0, ours), caller{bare, reading(links, len(links)/4, large.get)})
	paired(s, measure.Figure{
		Name: "Resolve/engine=" + engine + "/growth", Note: "100,000 links against 10,000. Both fit in memory.",
	}, reading(links, len(links)/2, ours), caller{"the smaller store", reading(tenth, 0, resolver(s, small))})

	short, fresh := newShortener(s, large), records(urls, pairedCalls(s))
	paired(s, measure.Figure{
		Name: "Shorten/engine=" + engine, AtMost: target,
		Note: "Shortener.Shorten also checks the URL and draws a code. " + large.createNote,
		Lost: "Shorten also checks the URL and draws a code, which the bare call does not.",
	}, func(i int) error {
		_, err := short.Shorten(ctx, shortener.Request{URL: fresh[i].URL})
		return err
	}, caller{bare, func(i int) error { return large.create(fresh[i]) }})

	compareIndex(s, engine, open)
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

// reading returns a call that reads and checks the links in turn. Each starts
// at a place of its own, so that none warms a cache for another.
func reading(links []shortener.Record, start int, get func(code string) (string, error)) func(int) error {
	return func(i int) error {
		want := &links[(start+i)%len(links)]
		url, err := get(want.Code)
		if err == nil && url != want.URL {
			err = fmt.Errorf("%s leads to %q, not %q", want.Code, url, want.URL)
		}
		return err
	}
}
