package httplimit

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// A Config tunes [Middleware]. The zero Config charges one token for each
// request to the peer of the connection.
type Config struct {
	// TrustedProxies are the networks whose X-Forwarded-For is believed.
	// See [ClientKey].
	TrustedProxies []netip.Prefix

	// Key names whom to charge, such as a signed-in user. It must not return
	// text that a client is free to choose. The limiter sees "key:" and then
	// this name. If Key is nil, or returns "", the request is charged to its
	// ClientKey.
	Key func(*http.Request) string

	// Cost gives the tokens that a request takes. Nil means 1. A request that
	// costs more than the bucket holds is refused without a Retry-After.
	Cost func(*http.Request) int64

	// Refused answers a request that is over the limit. The headers are set
	// before it runs. Nil means a plain 429 Too Many Requests.
	Refused http.Handler

	// Failed answers a request on which the limiter could not decide.
	// Nil means a plain 503 Service Unavailable, which does not show the error.
	Failed func(http.ResponseWriter, *http.Request, error)
}

// Middleware returns a function that wraps a handler, so that only requests
// admitted by l reach it. Each decision is described with [SetHeaders].
// All the handlers that it wraps share the buckets of l.
func Middleware(l ratelimit.Limiter, c Config) (func(http.Handler) http.Handler, error) {
	if l == nil {
		return nil, errors.New("httplimit: the limiter is nil")
	}
	for i, p := range c.TrustedProxies {
		if !p.IsValid() {
			return nil, fmt.Errorf("httplimit: TrustedProxies[%d] is not a valid network", i)
		}
	}
	c.TrustedProxies = slices.Clone(c.TrustedProxies)
	if c.Refused == nil {
		c.Refused = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			plainError(w, http.StatusTooManyRequests)
		})
	}
	if c.Failed == nil {
		c.Failed = func(w http.ResponseWriter, _ *http.Request, _ error) {
			plainError(w, http.StatusServiceUnavailable)
		}
	}
	return func(next http.Handler) http.Handler { return &handler{l, c, next} }, nil
}

type handler struct {
	limiter ratelimit.Limiter
	config  Config
	next    http.Handler
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d, err := h.take(r)
	if err != nil {
		h.config.Failed(w, r, err)
		return
	}
	SetHeaders(w.Header(), d)
	if !d.OK {
		h.config.Refused.ServeHTTP(w, r)
		return
	}
	h.next.ServeHTTP(w, r)
}

func (h *handler) take(r *http.Request) (ratelimit.Decision, error) {
	key, cost := "", int64(1)
	if h.config.Key != nil {
		key = h.config.Key(r)
	}
	if key == "" {
		key = ClientKey(r, h.config.TrustedProxies...)
	} else {
		// A user named like an address must not spend that address's tokens.
		key = "key:" + key
	}
	if h.config.Cost != nil {
		cost = h.config.Cost(r)
	}
	d, err := h.limiter.Take(r.Context(), key, cost)
	if errors.Is(err, ratelimit.ErrTooLarge) {
		return ratelimit.Decision{RetryAfter: ratelimit.Never}, nil
	}
	return d, err
}

func plainError(w http.ResponseWriter, status int) {
	http.Error(w, http.StatusText(status), status)
}
