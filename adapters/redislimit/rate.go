package redislimit

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// The script is exact while its numbers stay below 2^53. These bounds leave
// room for a sum of two, and for the clock until the year 2150.
const (
	maxRefill = 100 * 365 * 24 * time.Hour // for a bucket to fill, be it empty or overdrawn
	maxParts  = 1 << 52                    // in a microsecond
	maxQuota  = 1 << 52                    // tokens in a bucket that never refills
)

// A span is an exact length of time: micros + part/rate.parts microseconds.
type span struct{ micros, part uint64 }

func (s span) less(t span) bool {
	return s.micros < t.micros || s.micros == t.micros && s.part < t.part
}

// shorter returns the shorter of two spans.
func shorter(a, b span) span {
	if b.less(a) {
		return b
	}
	return a
}

// A rate is a limit in the units of the script. One token is worth
// perToken/parts microseconds, in lowest terms. In a bucket that never
// refills, a token stands as one microsecond.
type rate struct {
	perToken, parts uint64
	period          time.Duration // 0 if it never refills
	burst           int64
	size            span // burst tokens
	maxDebt         span
}

func newRate(l ratelimit.Limit) (rate, error) {
	if err := l.Validate(); err != nil {
		return rate{}, fmt.Errorf("redislimit: %w", err)
	}
	r := rate{perToken: 1, parts: 1, burst: l.Burst}
	if r.burst == 0 {
		r.burst = l.Count
	}
	if l.Count > 0 {
		r.period = l.Per
		nanos := big.NewRat(int64(l.Per), l.Count)
		refill := new(big.Rat).Mul(nanos, big.NewRat(r.burst, 1))
		if refill.Cmp(big.NewRat(int64(maxRefill), 1)) > 0 {
			return rate{}, fmt.Errorf("redislimit: Burst %d at %d per %v takes over 100 years to refill", r.burst, l.Count, l.Per)
		}
		micros := nanos.Quo(nanos, big.NewRat(1000, 1))
		if micros.Denom().Cmp(big.NewInt(maxParts)) > 0 {
			return rate{}, fmt.Errorf("redislimit: %d per %v is too fine to count exactly; use a rounder Count", l.Count, l.Per)
		}
		r.perToken, r.parts = micros.Num().Uint64(), micros.Denom().Uint64()
	} else if r.burst > maxQuota {
		return rate{}, fmt.Errorf("redislimit: Burst %d with Count 0 is above 2^52", r.burst)
	}
	r.maxDebt = span{micros: maxQuota}
	if r.refills() {
		r.maxDebt = r.span(maxRefill)
	}
	r.size = r.cost(r.burst)
	return r, nil
}

func (r *rate) refills() bool { return r.period > 0 }

// cost converts tokens to time, up to maxDebt. It ignores the sign of n.
func (r *rate) cost(n int64) span {
	tokens := uint64(n)
	if n < 0 {
		tokens = -tokens
	}
	hi, lo := bits.Mul64(tokens, r.perToken)
	if hi >= r.parts {
		return r.maxDebt
	}
	micros, part := bits.Div64(hi, lo, r.parts)
	return shorter(span{micros, part}, r.maxDebt)
}

// span rounds d, which must not be negative, down to a part.
func (r *rate) span(d time.Duration) span {
	return span{uint64(d / time.Microsecond), uint64(d%time.Microsecond) * r.parts / 1000}
}

// appendRequest appends what the script needs to charge n tokens, to this depth.
func (r *rate) appendRequest(dst []byte, n int64, depth span) []byte {
	cost, sign := r.cost(n), 1.0
	if n < 0 {
		sign = -1
	}
	dst = pack(dst, float64(r.period), float64(r.parts), float64(r.perToken))
	return pack(dst, sign*float64(cost.micros), sign*float64(cost.part), float64(depth.micros), float64(depth.part),
		float64(r.size.micros), float64(r.size.part))
}

// appendV1 appends the numbers whose checksum names a key of version 1.
func (r *rate) appendV1(dst []byte) []byte {
	parts, one := r.parts, r.cost(1)
	if !r.refills() {
		parts = 0
	}
	return pack(dst, float64(parts), float64(one.micros), float64(one.part), float64(r.size.micros), float64(r.size.part))
}

// pack appends numbers in the form that the scripts read and write.
func pack(dst []byte, numbers ...float64) []byte {
	for _, x := range numbers {
		dst = binary.BigEndian.AppendUint64(dst, math.Float64bits(x))
	}
	return dst
}

// unpack returns number i of a reply, and whether it is one that a script can count to.
func unpack(reply string, i int) (n uint64, ok bool) {
	x := math.Float64frombits(binary.BigEndian.Uint64([]byte(reply[8*i : 8*i+8])))
	return uint64(x), x >= 0 && x < 1<<53
}

// A state is a key as a request found it.
type state struct {
	backlog time.Duration // until the turn of its last reservation
	debts   []span        // one for each rate
	undo    string        // for cancel.lua, if the request was given a later turn
}

// readState reads the reply of buckets.lua.
func readState(rates []rate, reply string) (s state, err error) {
	size := 8 + 16*len(rates)
	var backlog uint64
	ok := len(reply) >= size
	if ok {
		backlog, ok = unpack(reply, 0)
	}
	for i := 0; ok && i < len(rates); i++ {
		micros, microsOK := unpack(reply, 2*i+1)
		part, partOK := unpack(reply, 2*i+2)
		s.debts, ok = append(s.debts, span{micros, part}), microsOK && partOK && part < rates[i].parts
	}
	if !ok {
		return state{}, fmt.Errorf("the reply %x is not that of these limits", reply)
	}
	s.backlog, s.undo = time.Duration(backlog)*time.Microsecond, reply[size:]
	return s, nil
}

func (r *rate) plus(a, b span) span {
	if a.part+b.part >= r.parts {
		return span{a.micros + b.micros + 1, a.part + b.part - r.parts}
	}
	return span{a.micros + b.micros, a.part + b.part}
}

// minus returns a - b, or zero if b is the longer.
func (r *rate) minus(a, b span) span {
	if a.part < b.part {
		a.part, b.micros = a.part+r.parts, b.micros+1
	}
	if a.micros < b.micros {
		return span{}
	}
	return span{a.micros - b.micros, a.part - b.part}
}

// duration rounds s up to a nanosecond.
func (r *rate) duration(s span) time.Duration {
	switch {
	case s == span{}:
		return 0
	case !r.refills(), s.micros >= uint64(ratelimit.Never/time.Microsecond):
		return ratelimit.Never
	}
	return time.Duration(s.micros*1000 + (s.part*1000+r.parts-1)/r.parts)
}

// remaining returns the whole tokens in a bucket with this debt.
func (r *rate) remaining(debt span) int64 {
	held := r.minus(r.size, debt)
	hi, lo := bits.Mul64(held.micros, r.parts)
	lo, carry := bits.Add64(lo, held.part, 0)
	n, _ := bits.Div64(hi+carry, lo, r.perToken)
	return int64(n)
}

// delay returns the time until n tokens can be taken.
func (s *state) delay(rates []rate, n int64) time.Duration {
	if n == 0 {
		return 0
	}
	longest := s.backlog
	for i, debt := range s.debts {
		r := &rates[i]
		longest = max(longest, r.duration(r.minus(r.plus(debt, r.cost(n)), r.size)))
	}
	return longest
}

// decide returns the decision on a request that needs some tokens to be there
// and then takes n.
func (s *state) decide(rates []rate, need, n int64) ratelimit.Decision {
	d := ratelimit.Decision{Limit: math.MaxInt64, Remaining: math.MaxInt64, RetryAfter: s.delay(rates, need)} // as under Unlimited
	d.OK = d.RetryAfter == 0
	for i, debt := range s.debts {
		r := &rates[i]
		if d.OK {
			debt = r.plus(debt, r.cost(n))
		}
		if left := r.remaining(debt); i == 0 || left < d.Remaining {
			d.Limit, d.Remaining = r.burst, left
		}
		d.ResetAfter = max(d.ResetAfter, r.duration(debt))
	}
	return d
}
