package ratelimit

import (
	"context"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

// A TokenBucket admits a burst at once, and a steady rate after it. However
// many goroutines call it and however long it has been idle, it hands out at
// most Burst + rate × time tokens in any stretch of time. A waiter's tokens
// count at its turn, even if its goroutine wakes later.
//
// Use [NewTokenBucket] to make one: the zero TokenBucket refuses everything.
// Goroutines may share it.
type TokenBucket struct {
	// Most calls take no lock, and charge this. The fields below leave out
	// those charges until lock brings them up to date.
	fast  atomic.Pointer[atomicBucket]
	start time.Time

	mu       sync.Mutex
	now      time.Duration // since start, as of lock
	rate     *rate.Rate
	full     rate.Ticks // when the bucket will be full, if no waiter is paid
	promised rate.Ticks // to the waiters
	queue    queue
	alarm    alarm
}

// NewTokenBucket returns a full bucket.
func NewTokenBucket(l Limit) (*TokenBucket, error) {
	r, err := rate.New(rate.Limit(l))
	if err != nil {
		return nil, err
	}
	b := &TokenBucket{start: time.Now(), rate: &r}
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
	o, err := b.charge(1)
	return err == nil && o.delay == 0
}

// Take takes n tokens if they are there, and does not wait. An n of 0 reads
// the bucket and changes nothing. It is an error if n is negative, or above
// Burst ([ErrTooLarge]). It costs what Allow does, and two divisions.
func (b *TokenBucket) Take(n int64) (d Decision, err error) {
	o, err := b.charge(n)
	if err != nil {
		return d, err
	}
	// Field by field, since copying a Decision costs more than computing it.
	d.OK, d.RetryAfter = o.delay == 0, o.delay
	d.Limit, d.Remaining = o.rate.Burst, o.rate.Remaining(o.debt)
	d.ResetAfter = o.rate.Duration(o.debt)
	return d, nil
}

// An outcome is the bucket as a call to charge left it.
type outcome struct {
	rate  *rate.Rate
	debt  rate.Ticks    // with what is promised to the waiters
	delay time.Duration // until the tokens that were asked for are there
}

// charge takes n tokens, behind any waiters, if they are there.
// It takes the lock only when the atomicBucket cannot answer.
func (b *TokenBucket) charge(n int64) (outcome, error) {
	for a := b.fast.Load(); a.covers(n); {
		spent := a.spent.Load()
		elapsed := time.Since(a.start)
		next, short, ok := a.try(spent, elapsed, n)
		if !ok {
			break
		}
		var delay time.Duration
		if short > 0 && n > 0 {
			delay = a.rate.Duration(rate.Ticks{Lo: uint64(short)})
		}
		if n == 0 || delay > 0 {
			next = spent
		} else if !a.spent.CompareAndSwap(spent, next) {
			continue
		}
		return outcome{&a.rate, a.debtAt(next, elapsed), delay}, nil
	}
	return b.chargeLocked(n)
}

func (b *TokenBucket) chargeLocked(n int64) (outcome, error) {
	if b.start.IsZero() {
		return outcome{}, errZero
	}
	b.lock()
	defer b.unlock()
	if err := rate.CheckTokens(n, b.rate.Burst); err != nil {
		return outcome{}, err
	}
	debt, delay := b.apply(taking(n))
	return outcome{b.rate, debt, delay}, nil
}

// Wait takes n tokens, and blocks until they are there. Waiters are served in
// order of arrival, and while any waits, Allow and Take are refused.
//
// On an error it has taken nothing, and the waiters behind it move up. It
// returns ctx.Err() if ctx ends. It fails at once if its turn would come after
// the deadline of ctx ([context.DeadlineExceeded]), if n is negative, or if
// the tokens would never come ([ErrTooLarge]). It does O(1) work.
func (b *TokenBucket) Wait(ctx context.Context, n int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if o, err := b.charge(n); err != nil || o.delay == 0 {
		return err
	}
	w, err := b.join(ctx, n)
	if w == nil {
		return err
	}
	return w.await(ctx, b.cancel)
}

// Refund gives back n tokens that were taken and not used. The bucket never
// holds more than Burst, and waiters have the tokens first. It is an error if n
// is negative.
func (b *TokenBucket) Refund(n int64) error {
	if b.start.IsZero() {
		return errZero
	}
	if err := rate.CheckTokens(n, math.MaxInt64); err != nil {
		return err
	}
	b.lock()
	defer b.unlock()
	b.apply(adjusting(-n))
	b.serve()
	return nil
}

// SetLimit changes the limit. The bucket keeps the tokens that it holds, up to
// the new Burst. Waiters keep their order and go on at the new rate, but one
// whose tokens would never come fails with [ErrTooLarge]. It costs O(waiters).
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
	held, _ := b.rate.Convert(b.rate.Size.Minus(b.debt()), &r)
	b.rate, b.full, b.promised = &r, r.At(b.now).Plus(r.Size.Minus(held)), rate.Ticks{}
	b.fast.Store(nil) // it has the old rate
	for range b.queue.len {
		w := b.queue.first
		if _, err := b.turn(w.tokens); err != nil {
			b.queue.finish(w, err)
			continue
		}
		b.promised = b.promised.Plus(r.Cost(w.tokens))
		b.queue.moveToBack(w)
	}
	b.serve()
	return nil
}

// lock takes the lock, closes the atomicBucket, and brings the fields up to date.
func (b *TokenBucket) lock() {
	b.mu.Lock()
	if a := b.fast.Load(); a != nil {
		b.full = a.close().Minus(b.promised)
	}
	b.now = max(b.now, time.Since(b.start))
	b.serve()
}

// unlock sets the timer, opens an atomicBucket, and releases the lock.
func (b *TokenBucket) unlock() {
	if first := b.queue.first; first != nil {
		b.alarm.set(b.rate.Delay(b.debt(), first.tokens))
	} else {
		b.alarm.stop()
	}
	debt := b.debt().Plus(b.promised)
	if !b.fast.Load().reopen(b.rate.At(b.now).Plus(debt), b.now) {
		b.fast.Store(newAtomicBucket(b.rate, b.start, b.now, debt))
	}
	b.mu.Unlock()
}

func (b *TokenBucket) wake() {
	b.lock()
	b.unlock()
}

// debt leaves out what is promised to the waiters.
func (b *TokenBucket) debt() rate.Ticks { return b.full.Minus(b.rate.At(b.now)) }

// serve pays the waiters whose turn has come. Each is charged as of that turn
// and not as of now, so a late timer costs no tokens.
func (b *TokenBucket) serve() {
	for w := b.queue.first; w != nil && b.rate.Delay(b.debt(), w.tokens) == 0; w = b.queue.first {
		cost := b.rate.Cost(w.tokens)
		b.full, b.promised = b.full.Plus(cost), b.promised.Minus(cost)
		b.queue.finish(w, nil)
	}
}

// apply carries out q after the waiters, and returns the debt that it leaves,
// with theirs.
func (b *TokenBucket) apply(q rate.Request) (debt rate.Ticks, delay time.Duration) {
	debt, delay = b.rate.Apply(b.debt().Plus(b.promised), q)
	b.full = b.rate.At(b.now).Plus(debt.Minus(b.promised))
	return debt, delay
}

// turn returns how long a new waiter for n tokens would wait.
func (b *TokenBucket) turn(n int64) (time.Duration, error) {
	if err := rate.CheckTokens(n, b.rate.Burst); err != nil {
		return 0, err
	}
	delay := b.rate.Delay(b.debt().Plus(b.promised), n)
	if delay == Never {
		return 0, fmt.Errorf("%w: the bucket will not refill by %d tokens", ErrTooLarge, n)
	}
	return delay, nil
}

// join takes n tokens or queues for them. The waiter is nil unless it queued.
func (b *TokenBucket) join(ctx context.Context, n int64) (*waiter, error) {
	b.lock()
	defer b.unlock()
	delay, err := b.turn(n)
	if err != nil {
		return nil, err
	}
	if delay == 0 {
		b.apply(taking(n))
		return nil, nil
	}
	if err := checkDeadline(ctx, delay); err != nil {
		return nil, err
	}
	b.promised = b.promised.Plus(b.rate.Cost(n))
	return b.queue.push(n), nil
}

func (b *TokenBucket) cancel(w *waiter, err error) {
	b.lock()
	defer b.unlock()
	if w.queued {
		b.promised = b.promised.Minus(b.rate.Cost(w.tokens))
		b.queue.finish(w, err)
		b.serve()
	}
}
