package redislimit

import (
	"context"
	_ "embed" // for the script
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/ratelimit"
)

//go:embed take.lua
var takeSource string

var takeScript = redis.NewScript(takeSource)

// A Limiter is a [ratelimit.Limiter] whose buckets are in Redis. Limiters with
// the same prefix and the same limits, in the same order, share their buckets.
// A change of limits starts new, full ones.
//
// Use [New] to make one: Take on the zero Limiter fails. Goroutines may share it.
type Limiter struct {
	link   *link
	script *redis.Script
	prefix string // the caller's, and then a checksum of the limits
	rates  []rate
	burst  int64  // the smallest of any rate
	one    []byte // the request for one token
}

// New returns a limiter that applies all the limits to each key. The names of
// its Redis keys start with prefix, such as "api:". outage says what happens
// while Redis is away, and must not be nil. New sends nothing to Redis.
//
// An empty bucket must refill within 100 years. Any Count up to 4 × 10^12 is
// accepted, and a larger one if it is round enough to be counted exactly.
func New(client redis.Scripter, prefix string, outage Outage, limits ...ratelimit.Limit) (*Limiter, error) {
	link, err := newLink(client, outage)
	if err != nil {
		return nil, err
	}
	if len(limits) == 0 {
		return nil, errors.New("redislimit: no limit is given")
	}
	l := &Limiter{link: link, script: takeScript, burst: math.MaxInt64}
	for _, limit := range limits {
		r, err := newRate(limit)
		if err != nil {
			return nil, err
		}
		l.rates = append(l.rates, r)
		l.burst = min(l.burst, r.burst)
	}
	l.one = l.request(1)
	l.prefix = fmt.Sprintf("%s%08x:", prefix, crc32.ChecksumIEEE(l.one))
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
	switch {
	case l.link == nil:
		return ratelimit.Decision{}, errors.New("redislimit: the Limiter is a zero value; make it with New")
	case n < 0:
		return ratelimit.Decision{}, fmt.Errorf("redislimit: token count %d is negative", n)
	case n > l.burst:
		return ratelimit.Decision{}, fmt.Errorf("%w: %d tokens is above Burst %d", ratelimit.ErrTooLarge, n, l.burst)
	}
	return l.link.decide(ctx, key, n, func() (ratelimit.Decision, error) { return l.take(ctx, key, n) })
}

func (l *Limiter) take(ctx context.Context, key string, n int64) (ratelimit.Decision, error) {
	request := l.one
	if n != 1 {
		request = l.request(n)
	}
	reply, err := l.link.run(ctx, l.script, l.prefix+key, request)
	if err != nil {
		return ratelimit.Decision{}, err
	}
	return decide(l.rates, reply, n)
}

// request returns the script's argument for n tokens.
func (l *Limiter) request(n int64) []byte {
	const bytesPerLimit = 40
	request := make([]byte, 0, bytesPerLimit*len(l.rates))
	for i := range l.rates {
		request = l.rates[i].appendRequest(request, n)
	}
	return request
}
