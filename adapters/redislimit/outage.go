package redislimit

import (
	"context"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// An Outage answers a request that Redis could not, and err says why not.
// Use [Fail], [Admit], [Refuse] or [Fallback], or wrap one of them to log or
// count the errors. It may be called from many goroutines at once.
//
// A request waits for Redis for half a second, or for half the time to its
// deadline if that is less. After half a second without a reply, one request a
// second tries Redis and the rest go straight to the Outage, until it replies.
// In a Cluster this holds for each node, and the keys of the others go on.
type Outage func(ctx context.Context, key string, n int64, err error) (ratelimit.Decision, error)

// Fail is the [Outage] that hands the error to the caller of Take. As it has no
// answer of its own, every request tries Redis, for as long as the client's
// timeouts allow, and is not sent again after a minute. The client cuts a read
// short at a deadline only with ContextTimeoutEnabled.
func Fail(_ context.Context, _ string, _ int64, err error) (ratelimit.Decision, error) {
	return ratelimit.Decision{}, err
}

// Admit is the [Outage] that lets every request through.
// Its decision has a Limit of 0, since the buckets are unknown.
func Admit(context.Context, string, int64, error) (ratelimit.Decision, error) {
	return ratelimit.Decision{OK: true}, nil
}

// Refuse is the [Outage] that refuses every request, with a RetryAfter of one
// second. Its decision has a Limit of 0, since the buckets are unknown.
func Refuse(context.Context, string, int64, error) (ratelimit.Decision, error) {
	return ratelimit.Decision{RetryAfter: time.Second}, nil
}

// Fallback returns the [Outage] that asks another limiter, such as a
// [ratelimit.Keyed] that holds this server's share of the limit.
// If l is nil so is the result, which [New] refuses.
func Fallback(l ratelimit.Limiter) Outage {
	if l == nil {
		return nil
	}
	return func(ctx context.Context, key string, n int64, _ error) (ratelimit.Decision, error) {
		return l.Take(ctx, key, n)
	}
}
