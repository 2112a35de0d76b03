package ratelimit

import (
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

const (
	// maxTicks bounds each quantity in an atomicBucket, so that their sums fit an int64.
	maxTicks = 1 << 61
	// closed stands in place of the ticks spent while the TokenBucket's lock is held.
	closed = -1
)

// An atomicBucket lets goroutines share a token bucket through one atomic word.
//
// The moment at which a bucket is full takes 128 bits to state exactly, but its
// change over a stretch of time fits in 64. So an atomicBucket records the bucket
// as it was at the start, and counts the ticks that have left it since:
//
//	held = heldAtStart + gained - spent
//
// where gained is the time since the start, in ticks. Tokens that arrive at a
// full bucket spill over, and count as spent.
//
// When the clock or the count passes maxTicks, the TokenBucket takes its lock and
// starts a new atomicBucket. At round rates that takes years, and at awkward ones
// a fraction of a second.
type atomicBucket struct {
	rate      rate.Rate
	start     time.Time
	startedAt time.Duration // start, on the TokenBucket's clock
	span      time.Duration // how long after start gained stays within maxTicks
	maxTokens int64         // the most tokens whose cost is within maxTicks

	debt        rate.Ticks // at start
	headroom    int64      // what the bucket can gain before it spills: debt, up to maxTicks
	heldAtStart int64      // within ±maxTicks; negative if the bucket was overdrawn
	clipped     bool       // heldAtStart is at one of those bounds

	_     [64]byte // keeps the word that is written off the cache lines that are only read
	spent atomic.Int64
}

// newAtomicBucket returns a bucket that has this debt when a clock that began at
// epoch reads now. It returns nil if the rate is so extreme that the bucket would
// be used up at once.
func newAtomicBucket(r *rate.Rate, epoch time.Time, now time.Duration, debt rate.Ticks) *atomicBucket {
	span := time.Duration(maxTicks / max(r.PerNano, 1))
	if span < time.Microsecond || r.PerToken > maxTicks/4 {
		return nil
	}
	held := r.Size.Minus(debt).AtMost(maxTicks) - debt.Minus(r.Size).AtMost(maxTicks)
	return &atomicBucket{
		rate:        *r,
		start:       epoch.Add(now),
		startedAt:   now,
		span:        span,
		maxTokens:   min(r.Burst, int64(maxTicks/max(r.PerToken, 1))),
		debt:        debt,
		headroom:    debt.AtMost(maxTicks),
		heldAtStart: held,
		clipped:     held == maxTicks || held == -maxTicks,
	}
}

// covers reports whether n tokens may be asked of a, which may be nil.
func (a *atomicBucket) covers(n int64) bool { return a != nil && n >= 0 && n <= a.maxTokens }

// try works out a charge of n tokens, given the ticks spent and the time since
// start. It returns what would then be spent, and by how many ticks the bucket
// falls short, which is not positive if it can pay. If ok is false it cannot
// tell, and the caller must take the lock.
//
// Callers load spent before they read the clock. So the time is no earlier than
// that of any charge counted in spent, and a refusal is sound.
func (a *atomicBucket) try(spent int64, elapsed time.Duration, n int64) (next, short int64, ok bool) {
	gained := int64(elapsed) * int64(a.rate.PerNano)
	next = max(spent, gained-a.headroom) + n*int64(a.rate.PerToken)
	short = next - gained - a.heldAtStart
	return next, short, uint64(spent) < 2*maxTicks && uint64(elapsed) <= uint64(a.span) && (short <= 0 || !a.clipped)
}

func (a *atomicBucket) debtAt(spent int64, elapsed time.Duration) rate.Ticks {
	return a.debt.Plus(rate.Ticks{Lo: uint64(spent)}).Minus(a.rate.At(elapsed))
}

// close stops the calls that take no lock, and returns when the bucket is full.
func (a *atomicBucket) close() rate.Ticks {
	return a.fullAtStart().Plus(rate.Ticks{Lo: uint64(a.spent.Swap(closed))})
}

// reopen lets those calls go on, with a bucket that is full at this moment.
// It reports false if the word cannot express that, or if a is nil.
func (a *atomicBucket) reopen(full rate.Ticks, now time.Duration) bool {
	if a == nil || full.Less(a.fullAtStart()) || now-a.startedAt > a.span {
		return false
	}
	spent := full.Minus(a.fullAtStart()).AtMost(maxTicks)
	if spent < maxTicks {
		a.spent.Store(spent)
	}
	return spent < maxTicks
}

func (a *atomicBucket) fullAtStart() rate.Ticks { return a.rate.At(a.startedAt).Plus(a.debt) }
