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
	tiers []*TokenBucket // whose limits never change
	burst int64          // the largest of any tier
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
		t.tiers, t.burst = append(t.tiers, b), max(t.burst, b.rate.Burst)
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
	for i, b := range t.tiers {
		if n > b.rate.Burst {
			continue
		}
		if d, err = b.Take(n); d.OK {
			return i, d, err
		}
		if soonest.RetryAfter == 0 || d.RetryAfter < soonest.RetryAfter {
			soonest = d
		}
	}
	return -1, soonest, nil
}
