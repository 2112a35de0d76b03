package ratelimit

import (
	"math"
	"math/bits"
	"time"
)

// A rate is a Limit in a unit that makes its arithmetic exact. With Count/Per
// in lowest terms, a nanosecond is Count ticks and a token is Per ticks.
//
// A bucket is described by the moment at which it will be full. Its debt is
// how far that moment lies ahead: zero when full, size when empty, and more
// than that when it is overdrawn.
type rate struct {
	perNano  uint64 // 0 if the bucket never refills: its clock stands still
	perToken uint64
	burst    int64
	size     ticks // burst tokens
	maxDebt  ticks // as many tokens as an int64 can count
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
	r.size, r.maxDebt = r.cost(r.burst), r.cost(math.MaxInt64)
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
	_, delay := r.settle(debt, request{need: n})
	return delay
}

// A request is all that can be asked of a bucket: if it holds need tokens,
// charge it. A negative charge is a refund.
type request struct{ need, charge int64 }

func taking(n int64) request    { return request{need: n, charge: n} }
func adjusting(n int64) request { return request{charge: n} }

var (
	peeking   = request{need: 1}
	resetting = request{charge: math.MinInt64} // more than any debt
)

// settle carries out q on a bucket with this debt, and returns the debt that it
// leaves. If the bucket must first wait for the tokens, it changes nothing.
func (r *rate) settle(debt ticks, q request) (left ticks, delay time.Duration) {
	needed := debt.plus(r.cost(q.need))
	switch {
	case q.need > 0 && r.size.less(needed):
		return debt, r.duration(needed.minus(r.size))
	case q.charge == q.need:
		return needed, 0
	case q.charge < 0:
		return debt.minus(product(-uint64(q.charge), r.perToken)), 0
	}
	return debt.plus(r.cost(q.charge)).min(r.maxDebt), 0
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

// convert returns t, which is at most maxDebt, in the ticks of another rate:
// the same number of tokens, rounded down and rounded up to a tick.
func (r *rate) convert(t ticks, to *rate) (down, up ticks) {
	whole, rem := bits.Div64(t.hi, t.lo, r.perToken)
	scaled := product(rem, to.perToken)
	part, rem := bits.Div64(scaled.hi, scaled.lo, r.perToken)
	down = to.cost(int64(whole)).plus(ticks{lo: part})
	return down, down.plus(ticks{lo: min(rem, 1)})
}
