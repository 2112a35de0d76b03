package httplimit

import (
	"errors"
	"net/http"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// Queue returns a function that wraps a handler, so that each client's requests
// reach it at the pace of w. A request waits for its turn, and is refused only
// if the client's queue is full. The refusal has a Retry-After of one second.
//
// A request that is cancelled, or whose deadline would pass before its turn,
// goes to [Config.Failed]. The wait counts towards the server's WriteTimeout.
// A request that is turned away is refunded to any [Middleware] outside the queue.
func Queue(w ratelimit.Waiter, c Config) (func(http.Handler) http.Handler, error) {
	if w == nil {
		return nil, errors.New("httplimit: the waiter is nil")
	}
	if err := c.prepare(); err != nil {
		return nil, err
	}
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) { c.serveInTurn(w, next, rw, r) })
	}, nil
}

func (c *Config) serveInTurn(waiter ratelimit.Waiter, next http.Handler, w http.ResponseWriter, r *http.Request) {
	if c.Choose != nil && c.Choose(r) == nil {
		next.ServeHTTP(w, r)
		return
	}
	switch err := waiter.Wait(r.Context(), c.key(r)); {
	case err == nil:
		next.ServeHTTP(w, r)
	case errors.Is(err, ratelimit.ErrFull):
		claimCharges(r).refund(r.Context())
		serveDecided(c.Refused, w, r, ratelimit.Decision{RetryAfter: time.Second}, charge{})
	default:
		claimCharges(r).refund(r.Context())
		c.Failed(w, r, err)
	}
}
