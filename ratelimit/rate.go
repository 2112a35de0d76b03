package ratelimit

import (
	"math/bits"
	"time"
)

// A rate is a Limit in a unit that makes its arithmetic exact. With Count/Per
// in lowest terms, a nanosecond is Count ticks and a token is Per ticks.
//
// A bucket is described by the moment at which it will be full. Its debt is
// how far that moment lies ahead: zero when full, and size when empty.
type rate struct {
	perNano  uint64 // 0 if the bucket never refills: its clock stands still
	perToken uint64
	burst    int64
	size     ticks // burst tokens
}

func newRate(l Limit) (rate, error) {
	if err := l.Validate(); err != nil {
		return rate{}, err
	}
	r := rate{perToken: 1, burst: l.Burst}
	if r.burst == 0 {
		r.burst = l.Count
	}
	if l.Count > 0 {
		g := gcd(uint64(l.Count), uint64(l.Per))
		r.perNano, r.perToken = uint64(l.Count)/g, uint64(l.Per)/g
	}
	r.size = r.cost(r.burst)
	return r, nil
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// at converts time since the limiter was made to ticks.
func (r *rate) at(now time.Duration) ticks { return product(uint64(now), r.perNano) }

// cost converts tokens to ticks.
func (r *rate) cost(n int64) ticks { return product(uint64(n), r.perToken) }

// duration converts ticks to time, rounding up.
func (r *rate) duration(t ticks) time.Duration { return time.Duration(t.divUp(r.perNano)) }

// delay returns how long a bucket with this debt needs before it can pay n
// tokens. It is zero only if the bucket can pay at once.
func (r *rate) delay(debt ticks, n int64) time.Duration {
	if n == 0 {
		return 0
	}
	return r.duration(debt.plus(r.cost(n)).minus(r.size))
}

// remaining returns the whole tokens in a bucket with this debt.
func (r *rate) remaining(debt ticks) int64 { return max(0, r.burst-debt.divUp(r.perToken)) }

// describe fills in d for a request that has left a bucket with this debt.
// It goes field by field, since copying a Decision costs more than computing it.
func (r *rate) describe(d *Decision, debt ticks, delay time.Duration) {
	d.OK, d.RetryAfter = delay == 0, delay
	d.Limit, d.Remaining = r.burst, r.remaining(debt)
	d.ResetAfter = r.duration(debt)
}

// convert returns the debt at which a bucket of rate to holds the tokens that
// one of rate r holds at this debt, or as many of them as fit.
func (r *rate) convert(debt ticks, to *rate) ticks {
	held := r.size.minus(debt)
	whole, rem := bits.Div64(held.hi, held.lo, r.perToken)
	scaled := product(rem, to.perToken)
	part, _ := bits.Div64(scaled.hi, scaled.lo, r.perToken)
	return to.size.minus(to.cost(int64(whole)).plus(ticks{lo: part}))
}
