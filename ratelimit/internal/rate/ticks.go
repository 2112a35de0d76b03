package rate

import (
	"math"
	"math/bits"
)

// Ticks is an unsigned 128-bit number: a moment or a length of time in the
// unit of a [Rate]. It has room for the sum of four products of int64 values.
type Ticks struct{ Hi, Lo uint64 }

func product(a, b uint64) Ticks {
	hi, lo := bits.Mul64(a, b)
	return Ticks{hi, lo}
}

// Plus returns t + u.
func (t Ticks) Plus(u Ticks) Ticks {
	lo, carry := bits.Add64(t.Lo, u.Lo, 0)
	hi, _ := bits.Add64(t.Hi, u.Hi, carry)
	return Ticks{hi, lo}
}

// Minus returns t - u, or zero if u is the greater.
func (t Ticks) Minus(u Ticks) Ticks {
	lo, borrow := bits.Sub64(t.Lo, u.Lo, 0)
	hi, borrow := bits.Sub64(t.Hi, u.Hi, borrow)
	keep := borrow - 1
	return Ticks{hi & keep, lo & keep}
}

// Less reports whether t < u.
func (t Ticks) Less(u Ticks) bool { return t.Hi < u.Hi || t.Hi == u.Hi && t.Lo < u.Lo }

// IsZero reports whether t is 0.
func (t Ticks) IsZero() bool { return t.Hi|t.Lo == 0 }

// Min returns the smaller of t and u.
func (t Ticks) Min(u Ticks) Ticks {
	if u.Less(t) {
		return u
	}
	return t
}

// Max returns the larger of t and u.
func (t Ticks) Max(u Ticks) Ticks { return u.Plus(t.Minus(u)) }

// AtMost returns the smaller of t and limit, which must not be negative.
func (t Ticks) AtMost(limit int64) int64 {
	if t.Hi != 0 || t.Lo > uint64(limit) {
		return limit
	}
	return int64(t.Lo)
}

// divUp returns t/d rounded up, or math.MaxInt64 if that is too large.
// A d of zero gives math.MaxInt64 unless t is zero too.
func (t Ticks) divUp(d uint64) int64 {
	if t.Hi == 0 && t.Lo < math.MaxInt64 && (d == 1 || t.Lo == 0) { // as is usual at a round rate
		return int64(t.Lo)
	}
	if t.Hi >= d {
		return math.MaxInt64
	}
	q, rem := bits.Div64(t.Hi, t.Lo, d)
	if q >= math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(q + min(rem, 1))
}
