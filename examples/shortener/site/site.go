package site

import (
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
	"github.com/sysalgo/sysalgo/ratelimit/httplimit"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/httpapi"
)

// A site routes each request to the page, the API, the operator's routes or the
// redirects.
type site struct {
	options Options
	links   *shortener.Shortener
	store   shortener.Store
	logger  *slog.Logger
	visits  *visitLog
	base    *url.URL // its path ends in a slash

	formLocks  [256]sync.Mutex // of forms that make links, by a byte of their hash
	backupSlot chan struct{}

	wrongTokens   atomic.Uint64
	wrongTokenLog *ratelimit.TokenBucket // so that guesses cannot flood the log

	page, api, backup, redirects http.Handler
}

func newSite(links *shortener.Shortener, store shortener.Store, o Options, logger *slog.Logger) (*site, error) {
	base, err := url.Parse(links.ShortURL(""))
	if err != nil {
		return nil, err
	}
	s := &site{options: o, links: links, store: store, logger: logger, base: base, backupSlot: make(chan struct{}, 1)}
	if s.wrongTokenLog, err = ratelimit.NewTokenBucket(ratelimit.Limit{Count: 6, Per: time.Minute}); err != nil {
		return nil, err
	}
	if s.visits, err = openVisitLog(o.Visits, o.VisitorKey, o.Proxies, logger); err != nil {
		return nil, err
	}
	s.visits.public = !strings.HasSuffix("."+base.Hostname(), ".localhost") && !net.ParseIP(base.Hostname()).IsLoopback()
	sameOrigin := http.NewCrossOriginProtection()
	if err := sameOrigin.AddTrustedOrigin(strings.ToLower(base.Scheme + "://" + base.Host)); err != nil { // a proxy may change the Host
		return nil, err
	}
	config := httpapi.Config{
		TrustCallers: true, CrossOrigin: sameOrigin, Client: s.client, OnVisit: s.visits.record,
		Refused: explainRefusal, Timeout: storeTimeout, Logger: logger,
	}
	s.page = s.requireSignIn(sameOrigin.Handler(http.HandlerFunc(s.servePage)))
	s.api = s.requireToken(httpapi.API(links, config))
	s.backup = s.requireToken(http.HandlerFunc(s.serveBackup))
	s.redirects = httpapi.Redirects(links, config)
	return s, nil
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// What follows the base path is a code, unless it has a slash.
	route, ok := strings.CutPrefix(r.URL.Path, s.base.Path)
	if !ok {
		route = strings.TrimPrefix(route, "/")
	}
	switch path := r.URL.Path; {
	case route == "api/health":
		s.serveHealth(w, r)
	case route == "api/backup":
		s.backup.ServeHTTP(w, r)
	case path == "/" || path == s.base.Path:
		s.page.ServeHTTP(w, r)
	case strings.HasPrefix(path, "/api/links") || strings.HasPrefix(path, s.base.Path+"api/links"):
		s.api.ServeHTTP(w, r)
	default:
		s.redirects.ServeHTTP(w, r)
	}
}

func (s *site) client(r *http.Request) string { return httplimit.ClientKey(r, s.options.Proxies...) }
