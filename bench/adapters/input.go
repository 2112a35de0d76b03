package adaptersbench

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
	"github.com/sysalgo/sysalgo/shortener"
)

// random is never reset, so no code is drawn twice.
var random = rand.New(rand.NewPCG(1, 2))

// loadURLs returns the real URLs as a Shortener stores them, in random order.
// Without the data it returns generated ones of about their length.
func loadURLs(s *measure.Session) []string {
	var urls []string
	path, ok := dataset.Path("urls/real.txt")
	if !ok {
		for range 10_000 {
			urls = append(urls, fmt.Sprintf("https://www.%s.example/articles/%s", word(8), word(10+random.IntN(30))))
		}
		return urls
	}
	data, err := os.ReadFile(path)
	s.Check(err)
	cleaner := newShortener(s, table{store: shortener.NewMemoryStore()})
	for line := range strings.Lines(string(data)) {
		link, err := cleaner.Shorten(ctx, shortener.Request{URL: line})
		s.Check(err)
		urls = append(urls, link.URL)
	}
	// Sorted URLs would compress better than those that users send.
	random.Shuffle(len(urls), func(i, j int) { urls[i], urls[j] = urls[j], urls[i] })
	return urls
}

// records returns n links with new codes. They are made at the rate of 30
// million a month, so no two share a time and no index can merge them.
func records(urls []string, n int) []shortener.Record {
	const gap, year = 86 * time.Millisecond, 365 * 24 * time.Hour
	created := time.UnixMilli(time.Now().UnixMilli()).UTC()
	links, taken := make([]shortener.Record, n), make(map[string]bool, n)
	for i := range links {
		code := word(7)
		for taken[code] { // among a million, two are the same one time in eight
			code = word(7)
		}
		taken[code], created = true, created.Add(gap)
		links[i] = shortener.Record{
			Link:      shortener.Link{Code: code, URL: urls[i%len(urls)], Created: created, Expires: created.Add(5 * year)},
			Revision:  random.Uint64(),
			KeepUntil: created.Add(6 * year),
		}
	}
	return links
}

// createAll has several writers create the links.
func createAll(store shortener.Store, links []shortener.Record, writers int) error {
	var wg sync.WaitGroup
	errs := make([]error, writers)
	for w := range writers {
		wg.Go(func() {
			for i := w; i < len(links) && errs[w] == nil; i += writers {
				errs[w] = store.Create(ctx, links[i])
			}
		})
	}
	wg.Wait()
	return errors.Join(errs...)
}

func word(length int) string {
	const base62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	b := make([]byte, length)
	for i := range b {
		b[i] = base62[random.IntN(len(base62))]
	}
	return string(b)
}
