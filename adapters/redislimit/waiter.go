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
// all the servers that share its prefix and rate. Redis holds only the time of a
// key's next turn. A request books that turn in one round trip, and then sleeps
// on its own server.
//
// It gives the turns that a [ratelimit.KeyedLeaky] would. But a sleeper cannot
// be reached from another server, so none is dropped or moved up.
//
// Use [NewWaiter] to make one: the zero Waiter fails. Goroutines may share it.
type Waiter struct {
	backend *backend
	prefix  string // the caller's, "queue:", and then a checksum of the rate
	rate    rate   // a token is the gap between turns
	longest span   // wait that the queue has room for
}

// NewWaiter returns a limiter that gives each key a queue as c describes, which
// must not have DropOldest. The other arguments are those of [New]. While Redis
// is away, a request that the outage admits goes at once, and one that it
// refuses gets [ratelimit.ErrFull].
func NewWaiter(client redis.Scripter, prefix string, outage Outage, c ratelimit.LeakyConfig) (*Waiter, error) {
	backend, err := newBackend(client, outage)
	if err != nil {
		return nil, err
	}
	if _, err := ratelimit.NewLeakyBucket(c); err != nil {
		return nil, fmt.Errorf("redislimit: %w", err)
	}
	if c.DropOldest {
		return nil, errors.New("redislimit: DropOldest is not supported, since the oldest request may be on another server")
	}
	r, err := newRate(ratelimit.Limit{Count: c.Count, Per: c.Per, Burst: 1})
	if err != nil {
		return nil, err
	}
	longest := r.cost(int64(c.Capacity))
	if c.MaxWait > 0 && (c.Capacity == 0 || r.span(c.MaxWait).less(longest)) {
		longest = r.span(c.MaxWait)
	}
	return &Waiter{
		backend: backend,
		prefix:  withChecksum(prefix+"queue:", r.appendRequest(nil, 1, r.size)),
		rate:    r,
		longest: shorter(longest, r.minus(r.maxDebt, r.size)),
	}, nil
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
		return t.refusal
	}
	select {
	case <-time.After(t.wait):
		return nil
	case <-ctx.Done():
		w.giveBack(ctx, key, t)
		return ctx.Err()
	}
}

// A turn is the answer of Redis to one request.
type turn struct {
	refusal error // nil if the turn was booked
	wait    time.Duration
	next    span // the time of the turn after it, which the key holds
}

// reserve books the next turn, if it is soon enough.
func (w *Waiter) reserve(ctx context.Context, key string, timeLeft time.Duration) (turn, error) {
	// A queue is a bucket whose debt is the time until the next turn.
	r := &w.rate
	longest := shorter(w.longest, r.span(timeLeft))
	reply, err := w.backend.run(ctx, bucketsScript, w.prefix+key, r.appendRequest(nil, 1, r.plus(longest, r.size)), "turn")
	if err != nil {
		return turn{}, err
	}
	wait, err := r.readSpan(reply, 0)
	switch {
	case err != nil:
		return turn{}, err
	case w.longest.less(wait):
		return turn{refusal: ratelimit.ErrFull}, nil
	case longest.less(wait):
		return turn{refusal: fmt.Errorf("redislimit: a wait of %v would end too late: %w", r.duration(wait), context.DeadlineExceeded)}, nil
	}
	next, err := r.readSpan(reply, 1)
	if err != nil {
		return turn{}, err
	}
	return turn{wait: r.duration(wait), next: next}, nil
}

// giveBack makes t the next turn again, if it is still the last to be booked.
func (w *Waiter) giveBack(ctx context.Context, key string, t turn) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*replyTimeout)
	defer cancel()
	value := func(s span) []byte { return pack(nil, float64(s.micros), float64(s.part)) }
	// If this fails the turn goes unused, which exceeds no limit.
	_, _ = w.backend.run(ctx, swapScript, w.prefix+key, value(t.next), value(w.rate.minus(t.next, w.rate.size)))
}
