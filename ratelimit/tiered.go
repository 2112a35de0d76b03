package ratelimit

import (
	"github.com/sysalgo/sysalgo/ratelimit/internal/keytable"
	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

// A Tiered is a row of token buckets, each with its own size and rate. The
// first that can pay for a request pays for all of it. The caller learns which
// one did, and can serve the later tiers at lower priority.
//
// Use [NewTiered] to make one: the zero Tiered refuses everything.
// Goroutines may share it.
type Tiered struct {
	noJSON
	tiers []tier
	burst int64 // the largest of any tier
}

type tier struct {
	bucket *TokenBucket
	burst  int64
}

// NewTiered returns a full bucket for each limit, in order of priority.
func NewTiered(limits ...Limit) (*Tiered, error) {
	if len(limits) == 0 {
		return nil, keytable.ErrNoLimits
	}
	t := new(Tiered)
	for _, l := range limits {
		b, err := NewTokenBucket(l)
		if err != nil {
			return nil, err
		}
		t.tiers = append(t.tiers, tier{b, b.rate.Burst})
		t.burst = max(t.burst, b.rate.Burst)
	}
	return t, nil
}

// Take takes n tokens from the first bucket that has them, and returns its
// index and its decision. If none has, the index is -1 and the decision is
// that of the bucket that will have them soonest. It is an error if n is
// negative, or above every Burst ([ErrTooLarge]). It costs O(tiers).
func (t *Tiered) Take(n int64) (tier int, d Decision, err error) {
	if len(t.tiers) == 0 {
		return -1, Decision{}, errZero
	}
	if err := rate.CheckTokens(n, t.burst); err != nil {
		return -1, Decision{}, err
	}
	var soonest Decision
	for i, tier := range t.tiers {
		if n > tier.burst {
			continue
		}
		d, err := tier.bucket.Take(n)
		if err != nil {
			return -1, Decision{}, err
		}
		if d.OK {
			return i, d, nil
		}
		if soonest.RetryAfter == 0 || d.RetryAfter < soonest.RetryAfter {
			soonest = d
		}
	}
	return -1, soonest, nil
}
