package httplimit

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
)

var errNilLimiter = errors.New("httplimit: the limiter is nil")

// Middleware returns a function that wraps a handler, so that only requests
// admitted by l reach it. All the handlers that it wraps share the buckets of l,
// which may be nil if c has Choose.
//
// Each decision is described with [SetHeaders], and [DecisionFrom] gives it to the
// handler. Where middlewares are nested, the headers and DecisionFrom describe the
// tightest limit: the one that refused, or else the one with the fewest tokens left. A
// request that an inner one turns away is refunded to each outer limiter that has an
// Adjust method, as [ratelimit.Keyed] and [ratelimit.Quota] do.
//
// With [Config.MaxWait], a request over the limit books a turn and waits for it. If
// its context ends first, it cancels the turn and goes to [Config.Failed].
func Middleware(l ratelimit.Limiter, c Config) (func(http.Handler) http.Handler, error) {
	if l == nil && c.Choose == nil {
		return nil, errNilLimiter
	}
	if _, ok := l.(ratelimit.Reserver); !ok && l != nil && c.MaxWait > 0 {
		return nil, fmt.Errorf("httplimit: MaxWait needs a ratelimit.Reserver, and %T is not one", l)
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
	outer := claimCharges(r)
	d, err := l.Take(r.Context(), key, cost)
	if err == nil && !d.OK && c.MaxWait > 0 && d.RetryAfter <= c.MaxWait {
		d, err = h.delay(r.Context(), l, key, cost, d)
	}
	if errors.Is(err, ratelimit.ErrTooLarge) {
		d, err = ratelimit.Decision{RetryAfter: ratelimit.Never}, nil
	}
	switch {
	case err != nil:
		outer.refund(r.Context())
		c.Failed(w, r, err)
	case !d.OK:
		outer.refund(r.Context())
		serveDecided(c.Refused, w, r, d, charge{})
	case d.Limit == 0: // let through unseen, as in an outage, so there is nothing to refund
		serveDecided(h.next, w, r, d, charge{outer: outer})
	default:
		serveDecided(h.next, w, r, d, charge{l, key, cost, outer})
	}
}

// delay books a turn for a request that l has refused, and waits for it. It returns
// the refusal if there is no turn within MaxWait and the deadline of ctx.
func (h *handler) delay(ctx context.Context, l ratelimit.Limiter, key string, cost int64, refusal ratelimit.Decision) (ratelimit.Decision, error) {
	reserver, ok := l.(ratelimit.Reserver)
	if !ok {
		return refusal, nil
	}
	maxWait := h.config.MaxWait
	if deadline, ok := ctx.Deadline(); ok {
		maxWait = min(maxWait, max(0, time.Until(deadline)))
	}
	turn, err := reserver.Reserve(ctx, key, cost, maxWait)
	if err != nil || !turn.OK() {
		refusal.RetryAfter = turn.Delay()
		return refusal, err
	}
	select {
	case <-time.After(turn.Delay()):
	case <-ctx.Done():
		turn.Cancel()
		return refusal, ctx.Err()
	}
	d, _ := l.Take(ctx, key, 0) // only for the headers, which are left out if it fails
	d.OK, d.RetryAfter = true, 0
	return d, nil
}
