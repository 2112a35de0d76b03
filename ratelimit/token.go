package ratelimit

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

// A TokenBucket admits a burst at once, and a steady rate after it. However
// many goroutines call it and however long it has been idle, it hands out at
// most Burst + rate × time tokens in any stretch of time. The tokens of a waiter
// or a reservation count at its turn, even if its goroutine wakes later.
//
// Use [NewTokenBucket] to make one: the zero TokenBucket refuses everything.
// Goroutines may share it.
type TokenBucket struct {
	noJSON
	// Most calls take no lock, and charge this. The fields below leave out
	// those charges until lock brings them up to date.
	fast  atomic.Pointer[atomicBucket]
	start time.Time

	mu        sync.Mutex
	now       time.Duration // since start, as of lock
	limit     Limit
	rate      *rate.Rate
	rateSince time.Duration // when the limit was last set
	full      rate.Ticks    // when the bucket will be full, with all that has a fixed turn
	promised  rate.Ticks    // to the waiters whose turns can still move
	lastTurn  time.Duration // the latest turn that is fixed
	heldUntil time.Duration // the overdraft up to this time is keepOrder's, and not owed
	queue     queue         // the waiters with fixed turns come first
	alarm     alarm
	cancels   cancelLog
}

// NewTokenBucket returns a full bucket.
func NewTokenBucket(l Limit) (*TokenBucket, error) {
	r, err := rate.New(rate.Limit(l))
	if err != nil {
		return nil, err
	}
	b := &TokenBucket{start: time.Now(), limit: l, rate: &r}
	b.alarm.wake = b.wake
	b.fast.Store(newAtomicBucket(&r, b.start, 0, rate.Ticks{}))
	return b, nil
}

// Allow takes one token if there is one, and reports whether it did.
// It costs one clock read and one compare-and-swap. A refusal writes nothing.
func (b *TokenBucket) Allow() bool {
	if a := b.fast.Load(); a != nil { // the first round of charge, spelt out to save a call
		spent := a.spent.Load()
		next, short, ok := a.try(spent, time.Since(a.start), 1)
		if ok && (short > 0 || a.spent.CompareAndSwap(spent, next)) {
			return short <= 0
		}
	}
	_, delay, err := b.charge(1, 0)
	return err == nil && delay == 0
}

// Take takes n tokens if they are there, and does not wait. An n of 0 reads
// the bucket and changes nothing. It is an error if n is negative, or above
// Burst ([ErrTooLarge]). It costs what Allow does, and two divisions.
func (b *TokenBucket) Take(n int64) (d Decision, err error) {
	o, delay, err := b.charge(n, 0)
	if err != nil {
		return d, err
	}
	// Field by field, since copying a Decision costs more than computing it.
	d.OK, d.RetryAfter = delay == 0, delay
	d.Limit, d.Remaining = o.rate.Burst, o.rate.Remaining(o.debt)
	d.ResetAfter = o.rate.Duration(o.debt)
	return d, nil
}

// Reserve books n tokens and does not block. If their turn is more than maxWait
// away it books nothing; pass [Never] to accept any wait. Reservations and the
// callers of Wait get their turns in one order, that of arrival, and until the
// last turn has come, Allow and Take are refused.
//
// It is an error if n or maxWait is negative, or if n is above Burst
// ([ErrTooLarge]). Reserve costs what Take does, and allocates nothing.
func (b *TokenBucket) Reserve(n int64, maxWait time.Duration) (r Reservation, err error) {
	if maxWait < 0 {
		return r, maxWaitError(maxWait)
	}
	maxWait = min(maxWait, longestWait)
	o, delay, err := b.charge(n, maxWait)
	if err != nil || delay > maxWait {
		r.turn = delay
		return r, err
	}
	r.limiter, r.tokens, r.turn, r.previous = b, n, o.now+delay, o.now
	r.stamp = stamp{b.cancels.count.Load(), o.rate.At(o.now).Plus(o.debt).Lo}
	if delay > 0 {
		r.previous += o.rate.EmptyAt(o.debt.Minus(o.rate.Cost(n)))
	}
	return r, nil
}

// Wait takes n tokens, and blocks until they are there. Waiters are served in
// order of arrival, and while any waits, Allow and Take are refused.
//
// It returns ctx.Err() if ctx ends. It fails at once if its turn would come after
// the deadline of ctx ([context.DeadlineExceeded]), if n is negative, or if
// the tokens would never come ([ErrTooLarge]). It does O(1) work.
//
// On an error it has taken nothing, and the waiters behind it move up. But once a
// reservation is made behind a waiter, the waiter's turn is fixed too, and it gives
// back only what [Reservation.Cancel] would.
func (b *TokenBucket) Wait(ctx context.Context, n int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if _, delay, err := b.charge(n, 0); err != nil || delay == 0 {
		return err
	}
	w, err := b.join(ctx, n)
	if w == nil {
		return err
	}
	return w.await(ctx, b.leave)
}

// Refund gives back n tokens that were taken and not used. The bucket never
// holds more than Burst, waiters have the tokens first, and nobody gets ahead of
// a reservation. It is an error if n is negative.
func (b *TokenBucket) Refund(n int64) error {
	if b.start.IsZero() {
		return errZero
	}
	if err := rate.CheckTokens(n, math.MaxInt64); err != nil {
		return err
	}
	b.lock()
	defer b.unlock()
	b.refund(n)
	b.serve()
	return nil
}

// Limit returns the limit, as it was given to NewTokenBucket or SetLimit.
func (b *TokenBucket) Limit() Limit {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.limit
}

// SetLimit changes the limit. The bucket keeps the tokens that it holds, up to
// the new Burst, and those that it owes. Waiters keep their order and go on at
// the new rate, but one whose tokens would never come fails with [ErrTooLarge].
// It costs O(waiters).
//
// Reservations keep their turns. No other request goes before the last of them, since
// together they could exceed the new limit. The exception is when l is [Unlimited].
func (b *TokenBucket) SetLimit(l Limit) error {
	if b.start.IsZero() {
		return errZero
	}
	r, err := rate.New(rate.Limit(l))
	if err != nil {
		return err
	}
	b.lock()
	defer b.unlock()
	b.setRate(l, &r)
	b.serve()
	return nil
}

// An outcome is the bucket as a call to charge left it. It is no more than four
// words, so that the compiler keeps it in registers.
type outcome struct {
	rate *rate.Rate
	debt rate.Ticks // with what is promised to the waiters
	now  time.Duration
}

// charge takes n tokens, behind any waiters, unless the delay until their turn is
// more than maxWait. It takes the lock only when the atomicBucket cannot answer.
func (b *TokenBucket) charge(n int64, maxWait time.Duration) (_ outcome, delay time.Duration, _ error) {
	for a := b.fast.Load(); a.covers(n); {
		spent := a.spent.Load()
		elapsed := time.Since(a.start)
		next, short, ok := a.try(spent, elapsed, n)
		if !ok {
			break
		}
		if delay = 0; short > 0 && n > 0 {
			delay = a.rate.Duration(rate.Ticks{Lo: uint64(short)})
		}
		if n == 0 || delay > maxWait {
			next = spent
		} else if !a.spent.CompareAndSwap(spent, next) {
			continue
		}
		return outcome{&a.rate, a.debtAt(next, elapsed), a.startedAt + elapsed}, delay, nil
	}
	return b.chargeLocked(n, maxWait)
}

func (b *TokenBucket) chargeLocked(n int64, maxWait time.Duration) (outcome, time.Duration, error) {
	if b.start.IsZero() {
		return outcome{}, 0, errZero
	}
	b.lock()
	defer b.unlock()
	if err := rate.CheckTokens(n, b.rate.Burst); err != nil {
		return outcome{}, 0, err
	}
	debt, delay := b.apply(rate.Request{Need: n, Charge: n, MaxWait: maxWait})
	return outcome{b.rate, debt, b.now}, delay, nil
}
