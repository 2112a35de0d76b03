package redislimit

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// A Limiter is a [ratelimit.Limiter] whose buckets are in Redis. Limiters with
// the same prefix and the same limits, in the same order, share their buckets.
// A change of limits starts new, full ones.
//
// Use [New] to make one: the zero Limiter fails. Goroutines may share it.
type Limiter struct {
	backend *backend
	prefix  string // the caller's, and then a checksum of the limits
	rates   []rate
	burst   int64  // the smallest of any rate
	one     []byte // the request for one token
}

// New returns a limiter that applies all the limits to each key. The names of
// its Redis keys start with prefix, such as "api:". outage says what happens
// while Redis is away, and must not be nil. New sends nothing to Redis.
//
// An empty bucket must refill within 100 years. Any Count up to 4 × 10^12 is
// accepted, and a larger one if it is round enough to be counted exactly.
func New(client redis.Scripter, prefix string, outage Outage, limits ...ratelimit.Limit) (*Limiter, error) {
	backend, err := newBackend(client, outage)
	if err != nil {
		return nil, err
	}
	if len(limits) == 0 {
		return nil, errors.New("redislimit: no limit is given")
	}
	l := &Limiter{backend: backend, burst: math.MaxInt64}
	for _, limit := range limits {
		r, err := newRate(limit)
		if err != nil {
			return nil, err
		}
		l.rates = append(l.rates, r)
		l.burst = min(l.burst, r.burst)
	}
	l.one = l.request(1)
	l.prefix = withChecksum(prefix, l.one)
	return l, nil
}

// Take takes n tokens from every bucket of key, if each has that many. An n of
// 0 reads the buckets and changes nothing. It costs one round trip, and one
// more the first time that a server sees the script.
//
// It is an error if n is negative or above any Burst ([ratelimit.ErrTooLarge]),
// if ctx has already ended, or if ctx is cancelled. Any other failure, a
// deadline that passes during the call included, goes to the limiter's
// [Outage].
func (l *Limiter) Take(ctx context.Context, key string, n int64) (ratelimit.Decision, error) {
	if err := l.backend.checkTokens(n, l.burst); err != nil {
		return ratelimit.Decision{}, err
	}
	return l.backend.decide(ctx, key, n, func() (ratelimit.Decision, error) { return l.ask(ctx, key, n, n) })
}

// Peek describes the buckets of key, and takes nothing. OK and RetryAfter are
// those that a request for one token would get. It costs and fails as Take
// does, and asks the Outage for no tokens. So if a fallback's bucket is empty,
// RetryAfter is the time until it is full.
func (l *Limiter) Peek(ctx context.Context, key string) (ratelimit.Decision, error) {
	return l.backend.peek(ctx, key, func() (ratelimit.Decision, error) { return l.ask(ctx, key, 1, 0) })
}

// Adjust charges n tokens to every bucket of key, and overdraws a bucket if need
// be, by as much as takes 100 years to refill. A negative n refunds, but never
// above Burst. It costs one round trip. Any failure is an error: it does not go
// to the Outage, and the charge may or may not have been made.
func (l *Limiter) Adjust(ctx context.Context, key string, n int64) error {
	var request []byte
	for i := range l.rates {
		request = l.rates[i].appendRequest(request, n, l.rates[i].maxDebt)
	}
	return l.backend.do(ctx, func() error {
		_, err := l.backend.run(ctx, bucketsScript, l.prefix+key, request, "adjust")
		return err
	})
}

// Reset fills every bucket of key. It costs and fails as Adjust does.
func (l *Limiter) Reset(ctx context.Context, key string) error {
	return l.backend.delete(ctx, l.prefix+key)
}

// ask takes n tokens from key, if it holds need tokens.
func (l *Limiter) ask(ctx context.Context, key string, need, n int64) (ratelimit.Decision, error) {
	request := l.one
	if n != 1 {
		request = l.request(n)
	}
	reply, err := l.backend.run(ctx, bucketsScript, l.prefix+key, request)
	if err != nil {
		return ratelimit.Decision{}, err
	}
	return decide(l.rates, reply, need, n)
}

// withChecksum returns the start of the keys whose request for one token is this.
func withChecksum(prefix string, one []byte) string {
	return fmt.Sprintf("%s%08x:", prefix, crc32.ChecksumIEEE(one))
}

// request returns the script's argument for n tokens.
func (l *Limiter) request(n int64) []byte {
	const bytesPerLimit = 40
	request := make([]byte, 0, bytesPerLimit*len(l.rates))
	for i := range l.rates {
		request = l.rates[i].appendRequest(request, n, l.rates[i].size)
	}
	return request
}
