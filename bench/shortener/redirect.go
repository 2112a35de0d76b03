package shortenerbench

import (
	"net/http"
	"net/http/httptest"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/links"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/httpapi"
)

// raceRedirects sends skewed traffic over 16 connections on loopback. The clients are
// in the same process, so their time is in every figure.
func raceRedirects(s *measure.Session, short *shortener.Shortener, peer links.Service, all []shortener.Link) {
	const connections = 16
	visited := input.Convert(input.Skewed(s.Size(4000, 64), len(all)), func(i int) shortener.Link { return all[i] })
	serving := func(name string, h http.Handler) measure.Entrant {
		server, transport := httptest.NewServer(h), &http.Transport{MaxIdleConnsPerHost: connections}
		s.Cleanup(server.Close)
		s.Cleanup(transport.CloseIdleConnections)
		return measure.Parallel(name, connections, visited, func(link shortener.Link) uint64 {
			resp, err := transport.RoundTrip(measure.Must(http.NewRequest(http.MethodGet, server.URL+"/"+link.Code, nil)))
			if err != nil {
				return 0
			}
			defer resp.Body.Close()
			return measure.One(resp.StatusCode == http.StatusFound && resp.Header.Get("Location") == link.URL)
		}).WantAll()
	}
	redirecting := func(resolve func(code string) (string, error)) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			url, _ := resolve(r.URL.Path[1:]) // a failure shows in the answer
			w.Header().Set("Cache-Control", "no-store")
			w.Header().Set("Location", url)
			w.WriteHeader(http.StatusFound)
		}
	}
	urls := map[string]string{}
	for _, link := range visited {
		urls[link.Code] = link.URL
	}
	s.Race("Redirect/links=200k",
		serving(measure.Ours, httpapi.Redirects(short, httpapi.Config{})),
		serving("net/http and bbolt (checks nothing)", redirecting(peer.Resolve)),
		serving("net/http and a Go map", redirecting(func(code string) (string, error) { return urls[code], nil })).ForScale())
}
