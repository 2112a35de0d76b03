package shortenerbench

import (
	"context"
	"math/rand/v2"
	"strings"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/shortener"
)

// lookups returns an entrant that looks up codes of f. Each run has new ones, so
// that the processor's caches do not hold them.
func lookups(s *measure.Session, f file, ops int, get func(code string) (url string, err error)) measure.Entrant {
	rng, codes := rand.New(rand.NewPCG(1, 1)), make([]string, ops)
	return measure.Entrant{
		Reset: func() { f.draw(rng, codes) },
		Run: func() (sum uint64) {
			for _, code := range codes {
				url, err := get(code)
				s.Check(err)
				sum = sum*31 + uint64(url[len(url)-1])
			}
			return sum
		},
	}
}

func resolves(s *measure.Session, f file, ops int, links *shortener.Shortener) measure.Entrant {
	return lookups(s, f, ops, func(code string) (string, error) {
		link, err := links.Resolve(context.Background(), code)
		return link.URL, err
	})
}

// pages returns an entrant that lists a page. Each run reads on from the last.
func pages(s *measure.Session, links *shortener.Shortener, length int) measure.Entrant {
	var after string
	return measure.Entrant{Run: func() uint64 {
		page, next, err := links.List(context.Background(), "", after, length)
		s.Check(err)
		after = next
		return uint64(len(page))
	}}
}

const (
	listNote = "These links were made in the order of their codes. Others cost about a Resolve each."
	fileNote = "URLs have 75 bytes, and their pages are filled to 70%. The index of owners is included."
)

// growth reads a store of a million links.
func growth(s *measure.Session) {
	n, ops := s.Size(1_000_000, 1000), s.Size(10_000, 100)
	usual, twin := newFile(s, n), newFile(s, n)
	links, db := usual.open(s), twin.openBare(s)
	views := lookups(s, twin, ops, func(code string) (url string, err error) {
		err = db.View(func(tx *bolt.Tx) error {
			url = urlIn(tx.Bucket(linksBucket).Get([]byte(code)))
			return nil
		})
		return url, err
	})
	views.Name = "bbolt View"
	tx, err := db.Begin(false)
	s.Check(err)
	s.Cleanup(func() { _ = tx.Rollback() })
	cursor := tx.Bucket(linksBucket).Cursor()
	floor := lookups(s, twin, ops, func(code string) (string, error) {
		_, v := cursor.Seek([]byte(code))
		return urlIn(v), nil
	})
	floor.Name, floor.Role = "one seek", measure.Floor
	s.Race(measure.Race{
		Name: "Resolve/links=1M", Note: "The others check neither the checksum nor the expiry. The floor never ends its transaction.",
		Ops: ops, Ours: resolves(s, usual, ops, links), Others: []measure.Entrant{views, floor},
	})

	short := pages(s, links, 100)
	short.Name, short.Role, short.Within = "a page of 100", measure.Self, 12
	s.Race(measure.Race{Name: "List/links=1M/page=1000", Note: listNote, Ops: 1, Ours: pages(s, links, 1000), Others: []measure.Entrant{short}})
	s.Figure(measure.Figure{Name: "File/links=1M", Note: fileNote, Unit: "bytes a link", Ours: usual.bytesPerLink(s)})
}

// tenfold reads a store of ten million links.
func tenfold(s *measure.Session) {
	n, ops := s.Size(1_000_000, 1000), s.Size(10_000, 100)
	usual, large := newFile(s, n), newFile(s, 10*n)
	usualLinks, largeLinks := usual.open(s), large.open(s)
	against := func(e measure.Entrant) []measure.Entrant {
		e.Name, e.Role, e.Within = "1M links", measure.Self, 2
		return []measure.Entrant{e}
	}
	s.Race(measure.Race{
		Name: "Resolve/links=10M", Note: "Both files are in the page cache.",
		Ops: ops, Ours: resolves(s, large, ops, largeLinks), Others: against(resolves(s, usual, ops, usualLinks)),
	})
	s.Race(measure.Race{
		Name: "List/links=10M/page=100", Note: listNote,
		Ops: 1, Ours: pages(s, largeLinks, 100), Others: against(pages(s, usualLinks, 100)),
	})
	s.Figure(measure.Figure{
		Name: "File/links=10M", Note: fileNote, Unit: "bytes a link",
		Ours: large.bytesPerLink(s), Others: []measure.Value{{Name: "1M links", Value: usual.bytesPerLink(s)}},
	})
}

// input shortens URLs of ten times the length, up to the limit.
func input(s *measure.Session) {
	ops := s.Size(200, 2)
	shortens := func(url string) measure.Entrant {
		var links *shortener.Shortener
		return measure.Entrant{
			Reset: func() {
				var err error
				links, err = shortener.New(shortener.NewMemoryStore(), shortener.Config{BaseURL: "https://example.com/go"})
				s.Check(err)
			},
			Run: func() (sum uint64) {
				for range ops {
					link, err := links.Shorten(context.Background(), shortener.Request{URL: url})
					s.Check(err)
					sum += uint64(len(link.URL))
				}
				return sum
			},
		}
	}
	for _, c := range []struct {
		name, unit string
		repeats    int
	}{{"escapes", "é", 136}, {"dots", "x/%2e./", 116}} {
		self := shortens("https://example.com/" + strings.Repeat(c.unit, c.repeats))
		self.Name, self.Role, self.Within = "a tenth the length", measure.Self, 12
		s.Race(measure.Race{
			Name: "Shorten/url=8KB/" + c.name, Note: "In memory, on the base URL's own host, so that the whole path is examined.",
			Ops: ops, Ours: shortens("https://example.com/" + strings.Repeat(c.unit, 10*c.repeats)), Others: []measure.Entrant{self},
		})
	}
}
