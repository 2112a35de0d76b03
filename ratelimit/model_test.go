package ratelimit

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"
)

const day = 24 * time.Hour

// testLimits runs from the ordinary to the edges of int64.
var testLimits = []Limit{
	{Count: 3, Per: time.Second},
	{Count: 1, Per: day},
	{Count: 1, Per: day, Burst: 1 << 40},
	{Count: 7, Per: time.Minute, Burst: 2},
	{Count: 600e6, Per: time.Second},
	{Count: 12.5e9, Per: time.Second},
	{Count: 12.5e9, Per: time.Second, Burst: 5},
	{Count: 12_500_000_001, Per: time.Second},
	{Count: 1_000_003, Per: day},
	{Burst: 9},
	{Burst: math.MaxInt64},
	{Count: math.MaxInt64, Per: 1},
	{Count: math.MaxInt64, Per: math.MaxInt64 - 1},
	{Count: 1, Per: math.MaxInt64, Burst: math.MaxInt64},
}

// A model is the textbook token bucket: a count of tokens, in exact fractions,
// topped up at each call.
type model struct {
	burst   int64
	perNano *big.Rat
	tokens  *big.Rat
	last    time.Time
}

func newModel(l Limit) *model {
	burst := cmp.Or(l.Burst, l.Count)
	return &model{burst, big.NewRat(l.Count, int64(max(l.Per, 1))), whole(burst), time.Now()}
}

func whole(n int64) *big.Rat { return big.NewRat(n, 1) }

func floor(x *big.Rat) *big.Int { return new(big.Int).Div(x.Num(), x.Denom()) }

func (m *model) refill() {
	m.tokens.Add(m.tokens, new(big.Rat).Mul(m.perNano, whole(int64(time.Since(m.last)))))
	if m.tokens.Cmp(whole(m.burst)) > 0 {
		m.tokens = whole(m.burst)
	}
	m.last = time.Now()
}

// until returns the time until the bucket holds n tokens.
func (m *model) until(n int64) time.Duration {
	m.refill()
	surplus := new(big.Rat).Sub(m.tokens, whole(n))
	if surplus.Sign() >= 0 {
		return 0
	}
	if m.perNano.Sign() == 0 {
		return Never
	}
	nanos := floor(surplus.Quo(surplus, m.perNano))
	if !nanos.Neg(nanos).IsInt64() {
		return Never
	}
	return time.Duration(nanos.Int64())
}

func (m *model) setLimit(l Limit) {
	m.refill()
	tokens := m.tokens
	*m = *newModel(l)
	m.tokens = tokens
}

// adjust charges n tokens, into an overdraft of at most an int64 of them.
func (m *model) adjust(n int64) {
	m.refill()
	m.tokens.Sub(m.tokens, whole(n))
	if least := whole(m.burst - math.MaxInt64); m.tokens.Cmp(least) < 0 {
		m.tokens = least
	}
	m.refill()
}

// takeFromModels charges all the buckets or none.
func takeFromModels(n int64, buckets ...*model) Decision { return askModels(n, n, buckets) }

// askModels charges all the buckets, if each holds need tokens.
func askModels(need, charge int64, buckets []*model) Decision {
	var d Decision
	for _, m := range buckets {
		if m.refill(); need > 0 {
			d.RetryAfter = max(d.RetryAfter, m.until(need))
		}
	}
	d.OK = d.RetryAfter == 0
	for i, m := range buckets {
		if d.OK {
			m.tokens.Sub(m.tokens, whole(charge))
		}
		if left := max(0, floor(m.tokens).Int64()); i == 0 || left < d.Remaining {
			d.Limit, d.Remaining = m.burst, left
		}
		d.ResetAfter = max(d.ResetAfter, m.until(m.burst))
	}
	return d
}

// anyScale returns a number from 0 to limit, as likely tiny as huge.
func anyScale(rng *rand.Rand, limit int64) int64 {
	if rng.IntN(8) == 0 {
		return limit
	}
	return rng.Int64N(limit>>rng.IntN(big.NewInt(limit).BitLen()) | 1)
}

// pause sleeps for a random time, and often to just before or exactly the
// moment at which the last decision said that things would change.
func pause(rng *rand.Rand, last Decision) {
	d := []time.Duration{0, 0, time.Duration(anyScale(rng, int64(3*day))), last.RetryAfter, last.ResetAfter}[rng.IntN(5)]
	if d <= 3*day {
		time.Sleep(d - time.Duration(rng.IntN(2)))
	}
}

// rounds returns n, or an eighth of it under -short.
func rounds(n int) int {
	if testing.Short() {
		return n / 8
	}
	return n
}
