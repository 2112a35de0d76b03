package shortenerbench

import (
	"context"
	"fmt"
	"time"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/shortener"
)

const pageLinks = 50

// memory reads the pages of one owner among a hundred.
func memory(s *measure.Session) {
	ctx, pages := context.Background(), s.Size(200, 2)
	lists := func(store shortener.Store, n int) measure.Entrant {
		var owners [100]string
		for i := range owners {
			owners[i] = fmt.Sprint("user", i)
		}
		for i := range n {
			link := shortener.Link{Code: base62(uint64(i) * 0x9e3779b97f4a7c15 >> 23), URL: urlStart, Created: time.UnixMilli(int64(i)).UTC()}
			s.Check(store.Create(ctx, shortener.Record{Link: link, Owner: owners[i%len(owners)]}))
		}
		links, err := shortener.New(store, shortener.Config{BaseURL: "https://sho.rt"})
		s.Check(err)
		after := ""
		return measure.Entrant{Run: func() (listed uint64) {
			for range pages {
				page, next, err := links.List(ctx, owners[0], after, pageLinks)
				s.Check(err)
				listed, after = listed+uint64(len(page)), next
			}
			return listed
		}}
	}
	few := lists(shortener.NewMemoryStore(), s.Size(10_000, 200))
	few.Name, few.Role = "10k links", measure.Self
	s.Race(measure.Race{
		Name: "List/memory/links=1M", Note: "A page has 50 links.",
		Ops: pages, Ours: lists(shortener.NewMemoryStore(), s.Size(1_000_000, 400)), Others: []measure.Entrant{few},
	})
}
