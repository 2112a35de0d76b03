package httplimit

import (
	"errors"
	"net/http"

	"github.com/sysalgo/sysalgo/ratelimit"
)

var errNilLimiter = errors.New("httplimit: the limiter is nil")

// Middleware returns a function that wraps a handler, so that only requests
// admitted by l reach it. All the handlers that it wraps share the buckets of l,
// which may be nil if c has Choose.
//
// Each decision is described with [SetHeaders], and [DecisionFrom] gives it to
// the handler. Where middlewares are nested, both tell of the tightest limit:
// the one that refused, or else the one with the fewest tokens left.
func Middleware(l ratelimit.Limiter, c Config) (func(http.Handler) http.Handler, error) {
	if l == nil && c.Choose == nil {
		return nil, errNilLimiter
	}
	if err := c.prepare(); err != nil {
		return nil, err
	}
	return func(next http.Handler) http.Handler { return &handler{l, c, next} }, nil
}

type handler struct {
	limiter ratelimit.Limiter
	config  Config
	next    http.Handler
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l, c := h.limiter, &h.config
	if c.Choose != nil {
		if l = c.Choose(r); l == nil {
			h.next.ServeHTTP(w, r)
			return
		}
	}
	key, cost := c.key(r), int64(1)
	if c.Cost != nil {
		cost = c.Cost(r)
	}
	switch d, err := l.Take(r.Context(), key, cost); {
	case err == nil && d.OK:
		serveDecided(h.next, w, r, d)
	case err == nil:
		serveDecided(c.Refused, w, r, d)
	case errors.Is(err, ratelimit.ErrTooLarge):
		serveDecided(c.Refused, w, r, ratelimit.Decision{RetryAfter: ratelimit.Never})
	default:
		c.Failed(w, r, err)
	}
}
