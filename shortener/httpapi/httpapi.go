// Package httpapi serves a [shortener.Shortener] over HTTP.
//
// There are two handlers. [Redirects] is for everyone. [API] makes, lists, edits
// and revokes links. It has no login of its own, so it stays closed until you say
// how yours works, with [Config.Owner] or [Config.TrustCallers].
//
// If the base URL has a path, both accept requests with or without that prefix,
// so it does not matter whether a router or proxy strips it.
package httpapi

import (
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit/httplimit"
	"github.com/sysalgo/sysalgo/shortener"
)

// Config tunes the handlers. A zero field means the default.
type Config struct {
	// Client names who is asking, for the Shortener's rate limits. The default
	// is [httplimit.ClientKey] with no trusted proxy.
	Client func(*http.Request) string
	// Owner returns the user who sent a request to the [API], as your login found
	// them. Each user then sees and changes only their own links, and gets 404 for
	// any other. If it returns "", the caller can make links but cannot manage any.
	Owner func(*http.Request) string
	// TrustCallers lets whoever reaches the [API] manage every link. Set it only
	// if your own login stands in front. It has no effect if Owner is set.
	TrustCallers bool
	// CrossOrigin decides which web pages may make a browser send a write to the
	// [API]. The default allows only the API's own origin and the base URL's.
	CrossOrigin *http.CrossOriginProtection
	// Refused writes the error when [Redirects] cannot redirect, for example as an
	// HTML page. The default is [http.Error].
	Refused func(w http.ResponseWriter, r *http.Request, status int, message string)
	// OnVisit is called for each redirect of a GET, once it has been sent.
	OnVisit func(*http.Request, shortener.Link)
	// Timeout is how long a request waits for the store before it gets 503.
	// The default is five seconds.
	Timeout time.Duration
	// Logger records the store's failures, which clients are not shown. The
	// default is [slog.Default].
	Logger *slog.Logger
}

// A service is what the two handlers have in common.
type service struct {
	Config
	links  *shortener.Shortener
	prefix string // the base URL's path, ending in a slash
}

func newService(s *shortener.Shortener, c Config) *service {
	if c.Client == nil {
		c.Client = func(r *http.Request) string { return httplimit.ClientKey(r) }
	}
	if c.Refused == nil {
		c.Refused = func(w http.ResponseWriter, _ *http.Request, status int, message string) {
			http.Error(w, message, status)
		}
	}
	if c.Timeout <= 0 {
		c.Timeout = 5 * time.Second
	}
	if c.Logger == nil {
		c.Logger = slog.Default()
	}
	base, err := url.Parse(s.ShortURL(""))
	if err != nil { // net/url refuses a stray '%', which browsers accept
		base = &url.URL{Path: "/"}
	}
	if c.CrossOrigin == nil {
		// A proxy may rewrite Host, and then our own pages would look foreign.
		c.CrossOrigin = http.NewCrossOriginProtection()
		_ = c.CrossOrigin.AddTrustedOrigin(strings.ToLower(base.Scheme + "://" + base.Host)) // on an error, fewer are trusted
	}
	return &service{c, s, base.Path}
}

// Status returns the HTTP status for an error from a Shortener, and a message
// that may be shown to the client. For a 429 it adds the rate-limit headers to
// h. Use it in handlers of your own, and log the error if the status is 500 or
// more.
func Status(h http.Header, err error) (status int, message string) {
	if limited, ok := errors.AsType[*shortener.LimitError](err); ok {
		httplimit.SetHeaders(h, limited.Decision)
		return http.StatusTooManyRequests, "too many requests: try again later"
	}
	switch {
	case errors.Is(err, shortener.ErrInvalid):
		return http.StatusBadRequest, strings.TrimPrefix(err.Error(), shortener.ErrInvalid.Error()+": ")
	case errors.Is(err, shortener.ErrNotFound):
		return http.StatusNotFound, "there is no such link"
	case errors.Is(err, shortener.ErrExists):
		return http.StatusConflict, "that alias is taken"
	case errors.Is(err, shortener.ErrGone):
		return http.StatusGone, "the link has expired or been revoked"
	case errors.Is(err, shortener.ErrConflict):
		return http.StatusPreconditionFailed, "the link has changed since you read it"
	}
	return http.StatusServiceUnavailable, "the service is unavailable: try again later"
}

// status is Status. It also logs a failure, unless the client has disconnected.
func (s *service) status(w http.ResponseWriter, r *http.Request, err error) (int, string) {
	status, message := Status(w.Header(), err)
	if status >= http.StatusInternalServerError && r.Context().Err() == nil {
		s.Logger.ErrorContext(r.Context(), "shortener failed", "method", r.Method, "path", r.URL.Path, "error", err)
	}
	return status, message
}
