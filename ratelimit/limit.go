package ratelimit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

// Never is the RetryAfter or ResetAfter of something that will not happen,
// or not within the 292 years that a Duration can hold.
const Never time.Duration = math.MaxInt64

// ErrTooLarge means that no amount of waiting would cover a request.
var ErrTooLarge = rate.ErrTooLarge

var (
	errNoPlace = fmt.Errorf("%w: the limiter holds maxKeys other keys", ErrFull)
	errZero    = errors.New("ratelimit: the limiter is a zero value; make it with its New function")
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

// Unlimited is the Limit that admits everything, and is valid wherever a Limit is.
// Under it, a [Decision] has a Limit and a Remaining of [math.MaxInt64]. Nothing is
// counted, so a bucket starts full if it is later given another limit.
var Unlimited = Limit(rate.Unlimited)

// Validate reports why l cannot be used, or nil if it can.
func (l Limit) Validate() error {
	_, err := rate.New(rate.Limit(l))
	return err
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

func taking(n int64) rate.Request    { return rate.Request{Need: n, Charge: n} }
func adjusting(n int64) rate.Request { return rate.Request{Charge: n} }

var peeking = rate.Request{Need: 1}

// checkMaxKeys reports why a limiter cannot hold this many keys.
func checkMaxKeys(maxKeys int) error {
	if maxKeys <= 0 {
		return fmt.Errorf("ratelimit: maxKeys %d is not positive", maxKeys)
	}
	return nil
}
