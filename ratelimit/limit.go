package ratelimit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"
)

// Never is the RetryAfter or ResetAfter of something that will not happen,
// or not within the 292 years that a Duration can hold.
const Never time.Duration = math.MaxInt64

// ErrTooLarge means that no amount of waiting would cover a request.
var ErrTooLarge = errors.New("ratelimit: request can never fit")

var (
	errNoLimits = errors.New("ratelimit: no limit is given")
	errZero     = errors.New("ratelimit: the limiter is a zero value; make it with its New function")
)

// A Limit is the size of a token bucket and the rate at which it refills.
// The zero Limit is not valid.
type Limit struct {
	// Count tokens arrive in every Per, evenly spread. A Count of 0 makes a
	// bucket that never refills, and needs no Per.
	Count int64
	Per   time.Duration

	// Burst is the most tokens that the bucket holds. 0 means Count.
	Burst int64
}

// Validate reports why l cannot be used, or nil if it can.
func (l Limit) Validate() error {
	switch {
	case l.Count < 0:
		return fmt.Errorf("ratelimit: Count %d is negative", l.Count)
	case l.Burst < 0:
		return fmt.Errorf("ratelimit: Burst %d is negative", l.Burst)
	case l.Per < 0, l.Per == 0 && l.Count > 0:
		return fmt.Errorf("ratelimit: Per %v is not positive", l.Per)
	case l.Count == 0 && l.Burst == 0:
		return errors.New("ratelimit: Count 0 with Burst 0 admits nothing")
	}
	return nil
}

// A Decision is the answer to a request for tokens. It describes the bucket
// as the request left it. Durations are rounded up to a nanosecond.
//
// Under several limits at once, Limit and Remaining come from the first bucket
// with the fewest tokens, and each duration is the longest of any bucket.
type Decision struct {
	OK         bool          // the tokens were taken; a refusal takes none
	Limit      int64         // the size of the bucket, its Burst
	Remaining  int64         // the whole tokens left in it
	RetryAfter time.Duration // until the same request would pass; 0 if OK
	ResetAfter time.Duration // until the bucket is full
}

// A Limiter keeps separate buckets for each key, such as a client's address.
// [Keyed] and [Quota] are two. Goroutines may share a Limiter.
type Limiter interface {
	// Take takes n tokens from the buckets of key if they are there, and does
	// not wait for them. A refusal is not an error. An error means that n is
	// negative, that it can never fit ([ErrTooLarge]), or that the Limiter
	// could not decide.
	Take(ctx context.Context, key string, n int64) (Decision, error)
}

// checkTokens reports why n tokens cannot be asked of a bucket of size burst.
func checkTokens(n, burst int64) error {
	if n < 0 || n > burst {
		return tokensError(n, burst)
	}
	return nil
}

// checkMaxKeys reports why a limiter cannot hold this many keys.
func checkMaxKeys(maxKeys int) error {
	if maxKeys <= 0 {
		return fmt.Errorf("ratelimit: maxKeys %d is not positive", maxKeys)
	}
	return nil
}

// tokensError stands apart so that checkTokens can be inlined.
func tokensError(n, burst int64) error {
	if n < 0 {
		return fmt.Errorf("ratelimit: token count %d is negative", n)
	}
	return fmt.Errorf("%w: %d tokens is above Burst %d", ErrTooLarge, n, burst)
}
