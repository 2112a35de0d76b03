package exampleserver

import (
	"hash/maphash"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/ratelimit/httplimit"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/httpapi"
	"github.com/sysalgo/sysalgo/shortener/visits"
)

// A site routes each request to the page, the API, the operator's routes or the
// redirects.
type site struct {
	options Options
	links   *shortener.Shortener
	store   shortener.Store
	logger  *slog.Logger
	stats   visits.Stats
	seed    maphash.Seed
	prefix  string // the base URL's path, ending in a slash

	page, api, backup, redirects http.Handler
}

func newSite(links *shortener.Shortener, store shortener.Store, o Options, logger *slog.Logger) (*site, error) {
	base, err := url.Parse(links.ShortURL(""))
	if err != nil {
		return nil, err
	}
	s := &site{options: o, links: links, store: store, logger: logger, seed: maphash.MakeSeed(), prefix: base.Path}
	config := httpapi.Config{Client: s.client, OnVisit: s.record, Timeout: storeTimeout, Logger: logger}
	s.page = guard(o.Token, http.HandlerFunc(s.servePage))
	s.api = guard(o.Token, httpapi.API(links, config))
	s.backup = guard(o.Token, http.HandlerFunc(s.serveBackup))
	s.redirects = httpapi.Redirects(links, config)
	return s, nil
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// What follows the base path is a code, unless it has a slash.
	route, ok := strings.CutPrefix(r.URL.Path, s.prefix)
	if !ok {
		route = strings.TrimPrefix(route, "/")
	}
	switch path := r.URL.Path; {
	case route == "api/health":
		s.serveHealth(w, r)
	case route == "api/backup":
		s.backup.ServeHTTP(w, r)
	case path == "/" || path == s.prefix:
		s.page.ServeHTTP(w, r)
	case strings.HasPrefix(path, "/api/links") || strings.HasPrefix(path, s.prefix+"api/links"):
		s.api.ServeHTTP(w, r)
	default:
		s.redirects.ServeHTTP(w, r)
	}
}

func (s *site) client(r *http.Request) string { return httplimit.ClientKey(r, s.options.Proxies...) }

// record counts a visit. An application knows its users' IDs and places. This
// server has no users, so a visitor is a hash of the client's address, and a
// place is given by the link, as on a poster: /code?at=GEOHASH.
func (s *site) record(r *http.Request, link shortener.Link) {
	visit := visits.Visit{Code: link.Code, Visitor: maphash.String(s.seed, s.client(r)), HasVisitor: true}
	if r.URL.RawQuery != "" {
		if at, err := geohash.Parse(r.URL.Query().Get("at")); err == nil && at.Len() > 0 {
			visit.Place, visit.HasPlace = at.Center(), true
		}
	}
	s.stats.Record(visit)
}
