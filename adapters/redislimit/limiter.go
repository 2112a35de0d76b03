package redislimit

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// A Limiter is a [ratelimit.Limiter] and a [ratelimit.Reserver] whose buckets are
// in Redis. Limiters with the same prefix share what each key has used, even if
// their limits differ. So give each job a prefix of its own.
//
// Use [New] to make one: the zero Limiter fails. Goroutines may share it.
type Limiter struct {
	backend *backend
	prefix  string
	buckets atomic.Pointer[buckets]
}

// New returns a limiter that applies all the limits to each key. The names of
// its Redis keys start with prefix, such as "api:". outage says what happens
// while Redis is away, and must not be nil. New sends nothing to Redis.
//
// An empty bucket must refill within 100 years. Any Count up to 4 × 10^12 is
// accepted, and a larger one if it is round enough to be counted exactly.
func New(client redis.Scripter, prefix string, outage Outage, limits ...ratelimit.Limit) (*Limiter, error) {
	backend, err := newBackend(client, prefix, outage)
	if err != nil {
		return nil, err
	}
	l := &Limiter{backend: backend, prefix: prefix}
	if err := l.SetLimits(limits...); err != nil {
		return nil, err
	}
	return l, nil
}

// SetLimits changes the limits of l, and sends nothing to Redis. What each key has
// used stays used, by the rules of [ratelimit.Keyed.SetLimits]. It comes back at
// the new rate from the key's next request on. While every limit is
// [ratelimit.Unlimited], only Reset goes to Redis, and the buckets there refill.
func (l *Limiter) SetLimits(limits ...ratelimit.Limit) error {
	if l.backend == nil {
		return errZero
	}
	b, err := newBuckets(l.backend, l.prefix+"buckets:", l.prefix, limits...)
	if err == nil {
		l.buckets.Store(b)
	}
	return err
}

// Take takes n tokens from every bucket of key, if each has that many. An n of
// 0 reads the buckets and changes nothing. It costs one round trip. In a
// Cluster, a key that Redis does not hold costs two more.
//
// It is an error if n is negative or above any Burst ([ratelimit.ErrTooLarge]),
// if ctx has already ended, or if ctx is cancelled. Any other failure, a
// deadline that passes during the call included, goes to the limiter's
// [Outage].
func (l *Limiter) Take(ctx context.Context, key string, n int64) (ratelimit.Decision, error) {
	b, err := l.bucketsFor(n)
	if err != nil {
		return ratelimit.Decision{}, err
	}
	return l.backend.decide(ctx, key, n, func() (ratelimit.Decision, error) { return b.take(ctx, key, n, n) })
}

// Reserve books n tokens in every bucket of key, and does not wait for them. If
// their turn is more than maxWait away it books nothing. It costs and fails as Take
// does. What the Outage admits has its turn at once, and what it refuses is not OK.
// Cancelling the reservation takes a round trip.
func (l *Limiter) Reserve(ctx context.Context, key string, n int64, maxWait time.Duration) (ratelimit.Reservation, error) {
	b, err := l.bucketsFor(n)
	switch {
	case err != nil:
		return ratelimit.Reservation{}, err
	case maxWait < 0:
		return ratelimit.Reservation{}, fmt.Errorf("redislimit: maxWait %v is negative", maxWait)
	case n == 0:
		return ratelimit.NewReservation(true, 0, nil), nil
	}
	var t turn
	d, err := l.backend.decide(ctx, key, n, func() (_ ratelimit.Decision, err error) {
		t, err = b.reserve(ctx, key, n, func(r *rate) span { return r.span(maxWait) })
		return ratelimit.Decision{OK: t.booked, RetryAfter: t.wait}, err
	})
	return ratelimit.NewReservation(d.OK, d.RetryAfter, func() {
		if t.booked { // and not let through by the Outage
			l.buckets.Load().cancel(ctx, key, n, t)
		}
	}), err
}

// Peek describes the buckets of key, and takes nothing. OK and RetryAfter are those
// that a request for one token would get. It costs and fails as Take does. While Redis
// is away it asks the Outage for 0 tokens, so if a fallback's bucket is empty,
// RetryAfter is the time until that bucket is full.
func (l *Limiter) Peek(ctx context.Context, key string) (ratelimit.Decision, error) {
	return l.backend.peek(ctx, key, func() (ratelimit.Decision, error) { return l.buckets.Load().take(ctx, key, 1, 0) })
}

// Adjust charges n tokens to every bucket of key, and overdraws a bucket if need be, up
// to what 100 years would refill. A negative n refunds, but never above Burst. It costs
// one round trip. Any failure is an error: it does not go to the Outage, and the charge
// may or may not have been made.
func (l *Limiter) Adjust(ctx context.Context, key string, n int64) error {
	return l.backend.do(ctx, func() error { return l.buckets.Load().adjust(ctx, key, "adjust", n) })
}

// Reset fills every bucket of key, and forgets its reservations.
// It costs and fails as Adjust does.
func (l *Limiter) Reset(ctx context.Context, key string) error {
	return l.backend.do(ctx, func() error { return l.buckets.Load().adjust(ctx, key, "reset", math.MinInt64) })
}

// bucketsFor returns the present buckets, if n tokens can be asked of them.
func (l *Limiter) bucketsFor(n int64) (*buckets, error) {
	b := l.buckets.Load()
	if b == nil {
		return nil, errZero
	}
	return b, l.backend.checkTokens(n, b.burst)
}
