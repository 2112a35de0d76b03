package adaptersbench

import (
	"fmt"
	"slices"
	"time"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/shortener"
)

const (
	indexTarget = 1.15 // times a create with no index
	pageLinks   = 50
	team        = "team@example.com"
)

// compareIndex measures what the index of owners adds to a create.
func compareIndex(s *measure.Session, engine string, open func(name string) table) {
	urls := loadURLs(s)
	indexed, plain := open("indexed"), open("plain")
	if plain.dropIndex != nil {
		s.Check(plain.dropIndex())
	}
	shorten := func(t table, owner func(i int) string) func(int) error {
		short := newShortener(s, t)
		return func(i int) error {
			_, err := short.Shorten(ctx, shortener.Request{URL: urls[i%len(urls)], Owner: owner(i)})
			return err
		}
	}
	owners := make([]string, 10)
	for i := range owners {
		owners[i] = fmt.Sprint(i, team)
	}
	paired(s, measure.Figure{
		Name: "Shorten/engine=" + engine + "/owned", AtMost: indexTarget, Brief: true, Lost: indexed.indexLost,
		Note: "Shortener.Shorten for ten owners, against links with no owner in a store with no index of owners.",
	}, shorten(indexed, func(i int) string { return owners[i%len(owners)] }),
		caller{"no index", shorten(plain, func(int) string { return "" })})
}

// compareLists times pages from all through a store of a million links, of
// which one owner has half and nobody has the rest.
func compareLists(s *measure.Session, engine string, open func(name string) table) {
	links := records(loadURLs(s), s.Size(1_000_000, 500))
	for i := 0; i < len(links); i += 2 {
		links[i].Owner = team
	}
	few := links[:s.Size(10_000, 200)]
	large, small := open("million"), open("few")
	s.Check(large.load(links))
	s.Check(small.load(few))

	name := "List/engine=" + engine + "/links=1M"
	growth := func(owner, name string) {
		paired(s, measure.Figure{Name: name, AtMost: 2, Note: "A page of 50 from a random place, against the same among 10,000 links."},
			paging(large, links, owner, pageLinks), caller{"the smaller store", paging(small, few, owner, pageLinks)})
	}
	growth(team, name)
	paired(s, measure.Figure{Name: name + "/length", AtMost: 10, Note: "A page of 200 against one of 20."},
		paging(large, links, team, 200), caller{"a tenth of the page", paging(large, links, team, 20)})
	if large.dropIndex != nil {
		growth("", name+"/unowned")
		return
	}
	start := time.Now()
	s.Check(paging(large, links, "", pageLinks)(0))
	s.Figure(measure.Figure{
		Name: name + "/unowned", Unit: "seconds a page", Ours: time.Since(start).Seconds(),
		Note: "Links with no owner have no index in Redis, so a page reads every link.",
	})
}

// paging returns a call that reads and checks a page from a random place.
func paging(t table, links []shortener.Record, owner string, n int) func(int) error {
	list := slices.DeleteFunc(slices.Clone(links), func(r shortener.Record) bool { return r.Owner != owner })
	slices.Reverse(list)
	return func(int) error {
		at := random.IntN(len(list) - n)
		page, err := t.store.List(ctx, owner, list[at].Link, n)
		if err == nil && !slices.Equal(page, list[at+1:][:n]) {
			err = fmt.Errorf("the page after %s is wrong", list[at].Code)
		}
		return err
	}
}
