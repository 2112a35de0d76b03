package redislimit

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// A Waiter is a [ratelimit.Waiter] that spaces each key's requests evenly over
// all the servers that share its prefix. Redis holds only the time of a
// key's next turn. A request books that turn in one round trip, and then sleeps
// on its own server.
//
// It gives the turns that a [ratelimit.KeyedLeaky] would. But a request that sleeps on
// one server cannot be reached from another, so none is dropped or moved up.
//
// Use [NewWaiter] to make one: the zero Waiter fails. Goroutines may share it.
type Waiter struct {
	backend *backend
	buckets *buckets // of one token, whose debt is the time until the next turn
	longest span     // wait that the queue has room for
}

// NewWaiter returns a limiter that gives each key a queue as c describes, which
// must not have DropOldest. The other arguments are those of [New]. While Redis
// is away, a request that the outage admits goes at once, and one that it
// refuses gets [ratelimit.ErrFull].
func NewWaiter(client redis.Scripter, prefix string, outage Outage, c ratelimit.LeakyConfig) (*Waiter, error) {
	backend, err := newBackend(client, prefix, outage)
	if err != nil {
		return nil, err
	}
	if _, err := ratelimit.NewLeakyBucket(c); err != nil {
		return nil, fmt.Errorf("redislimit: %w", err)
	}
	if c.DropOldest {
		return nil, errors.New("redislimit: DropOldest is not supported, since the oldest request may be on another server")
	}
	b, err := newBuckets(backend, prefix+"turns:", prefix+"queue:", ratelimit.Limit{Count: c.Count, Per: c.Per, Burst: 1})
	if err != nil {
		return nil, err
	}
	r := &b.rates[0]
	longest := r.cost(int64(c.Capacity))
	if c.MaxWait > 0 && (c.Capacity == 0 || r.span(c.MaxWait).less(longest)) {
		longest = r.span(c.MaxWait)
	}
	return &Waiter{backend, b, shorter(longest, r.minus(r.maxDebt, r.size))}, nil
}

// Wait blocks until it is the caller's turn among those with this key.
//
// It fails at once, and books no turn, if the queue is full ([ratelimit.ErrFull])
// or the turn would come after the deadline of ctx ([context.DeadlineExceeded]).
// If ctx ends during the wait, a second round trip gives the turn back, unless a
// later one has been booked: then it goes unused.
func (w *Waiter) Wait(ctx context.Context, key string) error {
	timeLeft := ratelimit.Never
	if deadline, ok := ctx.Deadline(); ok {
		timeLeft = max(0, time.Until(deadline))
	}
	var t turn
	d, err := w.backend.decide(ctx, key, 1, func() (_ ratelimit.Decision, err error) {
		t, err = w.reserve(ctx, key, timeLeft)
		return ratelimit.Decision{OK: true}, err
	})
	switch {
	case err != nil:
		return err
	case !d.OK:
		return fmt.Errorf("%w: Redis is away", ratelimit.ErrFull)
	case t.wait == 0:
		return nil
	case !t.booked:
		return w.refusal(t)
	}
	select {
	case <-time.After(t.wait):
		return nil
	case <-ctx.Done():
		w.buckets.cancel(ctx, key, 1, t)
		return ctx.Err()
	}
}

// reserve books the next turn, if it is soon enough.
func (w *Waiter) reserve(ctx context.Context, key string, timeLeft time.Duration) (turn, error) {
	return w.buckets.reserve(ctx, key, 1, func(r *rate) span { return shorter(w.longest, r.span(timeLeft)) })
}

// refusal says why t was not booked.
func (w *Waiter) refusal(t turn) error {
	if w.longest.less(t.debts[0]) {
		return ratelimit.ErrFull
	}
	return fmt.Errorf("redislimit: a wait of %v would end too late: %w", t.wait, context.DeadlineExceeded)
}
