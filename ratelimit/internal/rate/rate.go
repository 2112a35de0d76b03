// Package rate is the exact arithmetic of a token bucket.
//
// A limit of Count tokens in every Per is a fraction. With that fraction in
// lowest terms, a nanosecond is Count ticks and a token is Per ticks, so time
// and tokens are whole numbers of one unit and nothing is ever rounded.
//
// A bucket is one 128-bit number of ticks: the moment at which it will be full.
// Its debt is how far that moment lies ahead. The debt is zero when the bucket is
// full, Size when it is empty, and more than that when it is overdrawn:
//
//	now                                       full
//	 |<--------------- debt ------------------>|
//	 |<-- overdraft -->|<-------- Size ------->|
package rate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"time"
)

// Never is a time too long for a Duration.
const Never time.Duration = math.MaxInt64

// ErrTooLarge is ratelimit.ErrTooLarge.
var ErrTooLarge = errors.New("ratelimit: request can never fit")

// A Limit is a ratelimit.Limit, and converts to one.
type Limit struct {
	Count int64
	Per   time.Duration
	Burst int64
}

// Unlimited is ratelimit.Unlimited. It is the highest limit that can be written,
// and its Rate gives tokens away: they cost no ticks.
var Unlimited = Limit{Count: math.MaxInt64, Per: 1, Burst: math.MaxInt64}

// A Decision is a ratelimit.Decision, and converts to one.
type Decision struct {
	OK                     bool
	Limit, Remaining       int64
	RetryAfter, ResetAfter time.Duration
}

// A Rate is a Limit in ticks. It never changes.
type Rate struct {
	PerNano  uint64 // 0 if the bucket never refills: its clock stands still
	PerToken uint64 // 0 if the limit is Unlimited
	Burst    int64
	Size     Ticks // Burst tokens
	maxDebt  Ticks // as many tokens as an int64 can count
}

// New returns the rate of l, or the reason why l cannot be used.
func New(l Limit) (Rate, error) {
	switch {
	case l.Count < 0:
		return Rate{}, fmt.Errorf("ratelimit: Count %d is negative", l.Count)
	case l.Burst < 0:
		return Rate{}, fmt.Errorf("ratelimit: Burst %d is negative", l.Burst)
	case l.Per < 0, l.Per == 0 && l.Count > 0:
		return Rate{}, fmt.Errorf("ratelimit: Per %v is not positive", l.Per)
	case l.Count == 0 && l.Burst == 0:
		return Rate{}, errors.New("ratelimit: Count 0 with Burst 0 admits nothing")
	case l == Unlimited:
		return Rate{PerNano: 1, Burst: l.Burst}, nil
	}
	r := Rate{PerToken: 1, Burst: cmp.Or(l.Burst, l.Count)}
	if l.Count > 0 {
		g := gcd(uint64(l.Count), uint64(l.Per))
		r.PerNano, r.PerToken = uint64(l.Count)/g, uint64(l.Per)/g
	}
	r.Size, r.maxDebt = r.Cost(r.Burst), r.Cost(math.MaxInt64)
	return r, nil
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// CheckTokens reports why n tokens cannot be asked of a bucket of size burst.
func CheckTokens(n, burst int64) error {
	if n < 0 || n > burst {
		return tokensError(n, burst)
	}
	return nil
}

// tokensError stands apart so that CheckTokens can be inlined.
func tokensError(n, burst int64) error {
	if n < 0 {
		return fmt.Errorf("ratelimit: token count %d is negative", n)
	}
	return fmt.Errorf("%w: %d tokens is above Burst %d", ErrTooLarge, n, burst)
}

// At converts time since the limiter was made to ticks.
func (r *Rate) At(now time.Duration) Ticks { return product(uint64(now), r.PerNano) }

// Cost converts tokens to ticks.
func (r *Rate) Cost(n int64) Ticks { return product(uint64(n), r.PerToken) }

// Duration converts ticks to time, rounding up.
func (r *Rate) Duration(t Ticks) time.Duration { return time.Duration(t.divUp(r.PerNano)) }

// Delay returns how long a bucket with this debt needs before it can pay n
// tokens. It is zero only if the bucket can pay at once.
func (r *Rate) Delay(debt Ticks, n int64) time.Duration {
	_, delay := r.Apply(debt, Request{Need: n})
	return delay
}

// A Request is all that can be asked of a bucket: if it will hold Need tokens
// within MaxWait, charge it now. A negative Charge is a refund.
type Request struct {
	Need, Charge int64
	MaxWait      time.Duration // less than Never
}

// Apply carries out q on a bucket with this debt. It returns the debt that it
// leaves, and the time until the bucket holds the tokens that q needs. If that
// is more than q.MaxWait, the debt is unchanged.
func (r *Rate) Apply(debt Ticks, q Request) (left Ticks, delay time.Duration) {
	needed := debt.Plus(r.Cost(q.Need))
	if q.Need > 0 && r.Size.Less(needed) {
		delay = r.Duration(needed.Minus(r.Size))
	}
	switch {
	case delay > q.MaxWait:
		return debt, delay
	case q.Charge == q.Need:
		return needed, delay
	case q.Charge < 0:
		return debt.Minus(product(-uint64(q.Charge), r.PerToken)), delay
	}
	return debt.Plus(r.Cost(q.Charge)).Min(r.maxDebt), delay
}

// EmptyAt returns the time at which a bucket that is full at this moment is
// empty, and so no longer overdrawn. That is the turn of its last reservation.
func (r *Rate) EmptyAt(full Ticks) time.Duration { return r.Duration(full.Minus(r.Size)) }

// Remaining returns the whole tokens in a bucket with this debt.
func (r *Rate) Remaining(debt Ticks) int64 { return max(0, r.Burst-debt.divUp(r.PerToken)) }

// Convert returns t in the ticks of another rate: the same number of tokens, up
// to as many as an int64 can count, rounded down and rounded up to a tick.
func (r *Rate) Convert(t Ticks, to *Rate) (down, up Ticks) {
	if r.PerToken == 0 || to.PerToken == 0 {
		return Ticks{}, Ticks{}
	}
	t = t.Min(r.maxDebt)
	whole, rem := bits.Div64(t.Hi, t.Lo, r.PerToken)
	scaled := product(rem, to.PerToken)
	part, rem := bits.Div64(scaled.Hi, scaled.Lo, r.PerToken)
	down = to.Cost(int64(whole)).Plus(Ticks{Lo: part})
	return down, down.Plus(Ticks{Lo: min(rem, 1)})
}
