// Package links holds what the shortener and adapters suites share: filling a store,
// and entrants that make and follow links.
package links

import (
	"context"
	"math/rand/v2"
	"strconv"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/shortener"
)

// A Service makes links and follows them. Goroutines may share it.
type Service struct {
	Name    string
	Shorten func(url string) (shortener.Link, error)
	Resolve func(code string) (url string, err error)
}

// Ours returns a Shortener on the store, with the default settings, and its Service.
func Ours(store shortener.Store) (*shortener.Shortener, Service) {
	ctx := context.Background()
	short := measure.Must(shortener.New(store, shortener.Config{BaseURL: "https://sho.example"}))
	return short, Service{
		Name:    measure.Ours,
		Shorten: func(url string) (shortener.Link, error) { return short.Shorten(ctx, shortener.Request{URL: url}) },
		Resolve: func(code string) (string, error) {
			link, err := short.Resolve(ctx, code)
			return link.URL, err
		},
	}
}

// Bare returns the least that a program could do with an engine: it puts a URL under a
// random code, and checks nothing.
func Bare(name string, put func(code, url string) error, get func(code string) (string, error)) Service {
	return Service{name, func(url string) (shortener.Link, error) {
		code := strconv.FormatUint(rand.Uint64()>>8, 36)
		return shortener.Link{Code: code, URL: url}, put(code, url)
	}, get}
}

// Fill has many writers make n links to the public URLs, and returns the links.
func (v Service) Fill(s *measure.Session, n, writers int) []shortener.Link {
	made, errs := make([]shortener.Link, n), make([]error, n)
	v.shortenInto(made, errs, writers).Answer()
	for _, err := range errs {
		s.Check(err)
	}
	return made
}

func (v Service) shortenInto(made []shortener.Link, errs []error, writers int) measure.Entrant {
	urls := input.URLs()
	return measure.Parallel(v.Name, writers, input.Indexes(len(made)), func(i int) uint64 {
		made[i], errs[i] = v.Shorten(urls[i%len(urls)])
		return 0
	})
}

// Shortening returns an entrant that makes n links. Its answer counts those that then lead to their URLs.
func (v Service) Shortening(n, writers int) measure.Entrant {
	made := make([]shortener.Link, n)
	return v.shortenInto(made, make([]error, n), writers).Then(measure.Count("", made, v.leads).Answer).WantAll()
}

// Resolving returns an entrant that follows n of the links. Each run draws them afresh,
// so that the processor's cache does not hold them.
func (v Service) Resolving(all []shortener.Link, n int) measure.Entrant {
	r, drawn := input.Rand(1), make([]shortener.Link, n)
	return measure.Count(v.Name, drawn, v.leads).Before(func() {
		for i := range drawn {
			drawn[i] = all[r.IntN(len(all))]
		}
	}).WantAll()
}

func (v Service) leads(link shortener.Link) bool {
	url, err := v.Resolve(link.Code)
	return err == nil && url != "" && url == link.URL
}
