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
	return func(next http.Handler) http.Handler { return &queue{w, c, next} }, nil
}

type queue struct {
	waiter ratelimit.Waiter
	config Config
	next   http.Handler
}

func (q *queue) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := &q.config
	if c.Choose != nil && c.Choose(r) == nil {
		q.next.ServeHTTP(w, r)
		return
	}
	switch err := q.waiter.Wait(r.Context(), c.key(r)); {
	case err == nil:
		q.next.ServeHTTP(w, r)
	case errors.Is(err, ratelimit.ErrFull):
		claimCharges(r).refund(r.Context())
		serveDecided(c.Refused, w, r, ratelimit.Decision{RetryAfter: time.Second}, charge{})
	default:
		claimCharges(r).refund(r.Context())
		c.Failed(w, r, err)
	}
}
