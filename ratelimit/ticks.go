package ratelimit

import (
	"math"
	"math/bits"
)

// ticks is an unsigned 128-bit number: a moment or a length of time in the
// unit of a [rate]. It has room for the sum of four products of int64 values.
type ticks struct{ hi, lo uint64 }

func product(a, b uint64) ticks {
	hi, lo := bits.Mul64(a, b)
	return ticks{hi, lo}
}

func (t ticks) plus(u ticks) ticks {
	lo, carry := bits.Add64(t.lo, u.lo, 0)
	hi, _ := bits.Add64(t.hi, u.hi, carry)
	return ticks{hi, lo}
}

// minus returns t - u, or zero if u is the greater.
func (t ticks) minus(u ticks) ticks {
	lo, borrow := bits.Sub64(t.lo, u.lo, 0)
	hi, borrow := bits.Sub64(t.hi, u.hi, borrow)
	keep := borrow - 1
	return ticks{hi & keep, lo & keep}
}

func (t ticks) less(u ticks) bool { return t.hi < u.hi || t.hi == u.hi && t.lo < u.lo }

func (t ticks) isZero() bool { return t.hi|t.lo == 0 }

// min returns the smaller of t and u.
func (t ticks) min(u ticks) ticks {
	if u.less(t) {
		return u
	}
	return t
}

// atMost returns the smaller of t and limit, which must not be negative.
func (t ticks) atMost(limit int64) int64 {
	if t.hi != 0 || t.lo > uint64(limit) {
		return limit
	}
	return int64(t.lo)
}

// divUp returns t/d rounded up, or math.MaxInt64 if that is too large.
// A d of zero gives math.MaxInt64 unless t is zero too.
func (t ticks) divUp(d uint64) int64 {
	if t.hi == 0 && t.lo < math.MaxInt64 && (d == 1 || t.lo == 0) { // as is usual at a round rate
		return int64(t.lo)
	}
	if t.hi >= d {
		return math.MaxInt64
	}
	q, rem := bits.Div64(t.hi, t.lo, d)
	if q >= math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(q + min(rem, 1))
}
