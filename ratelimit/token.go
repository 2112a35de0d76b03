package ratelimit

import (
	"context"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"
)

// A TokenBucket admits a burst at once, and a steady rate after it. However
// many goroutines call it and however long it has been idle, it hands out at
// most Burst + rate × time tokens in any stretch of time. A waiter's tokens
// count at its turn, even if its goroutine wakes later.
//
// Use [NewTokenBucket] to make one: the zero TokenBucket refuses everything.
// Goroutines may share it.
type TokenBucket struct {
	// At most one of these is open, for calls that need no lock. The fields
	// below leave out what has been spent through it, until lock folds that in.
	window atomic.Pointer[window]
	lanes  atomic.Pointer[lanes]
	start  time.Time

	mu       sync.Mutex
	now      time.Duration // since start, as of lock
	rate     rate
	full     ticks // when the bucket will be full, if no waiter is paid
	promised ticks // to the waiters
	queue    queue
	alarm    alarm
}

// NewTokenBucket returns a full bucket.
func NewTokenBucket(l Limit) (*TokenBucket, error) {
	r, err := newRate(l)
	if err != nil {
		return nil, err
	}
	b := &TokenBucket{start: time.Now(), rate: r}
	b.alarm.wake = b.wake
	b.window.Store(newWindow(b.start, &r, ticks{}))
	return b, nil
}

// Allow takes one token if there is one, and reports whether it did.
// It costs one clock read and one compare-and-swap. A refusal writes nothing.
// A call that collides with another stands back for about a microsecond.
// If that keeps happening while the bucket is full, each core gets its own word.
func (b *TokenBucket) Allow() bool {
	if w := b.window.Load(); w != nil {
		// The first round of w.take is spelt out here, to save a call.
		spent := w.tally.Load()
		switch v, next := w.judge(spent, time.Since(w.start), 1); v {
		case refused:
			return false
		case admitted:
			if w.tally.CompareAndSwap(spent, next) {
				return true
			}
			if _, _, ok := w.retry(1); ok {
				b.noteCollision(w)
				return true
			}
		}
	} else if l := b.lanes.Load(); l != nil && l.allow() {
		return true
	}
	return b.allowAgain()
}

// allowAgain goes on with a call that has no answer yet. Another call may be
// opening a window or lanes, so it tries those before it closes them.
func (b *TokenBucket) allowAgain() bool {
	b.mu.Lock()
	w, l := b.window.Load(), b.lanes.Load()
	b.mu.Unlock()
	if w != nil {
		if v, _ := w.take(1); v != undecided {
			return v == admitted
		}
	} else if l != nil && l.allow() {
		return true
	}
	d, _ := b.takeLocked(1) // one token always fits
	return d.OK
}

// Take takes n tokens if they are there, and does not wait. An n of 0 reads
// the bucket and changes nothing. It is an error if n is negative, or above
// Burst ([ErrTooLarge]). It costs what Allow does, and two divisions.
func (b *TokenBucket) Take(n int64) (d Decision, err error) {
	if w := b.window.Load(); w.covers(n) {
		switch v, debt := w.take(n); v {
		case admitted:
			w.rate.describe(&d, debt, 0)
			return d, nil
		case refused:
			w.rate.describe(&d, debt, w.rate.delay(debt, n))
			return d, nil
		}
	}
	return b.takeLocked(n)
}

func (b *TokenBucket) takeLocked(n int64) (d Decision, err error) {
	if b.start.IsZero() {
		return Decision{}, errZero
	}
	b.lock()
	defer b.unlock()
	if err := checkTokens(n, b.rate.burst); err != nil {
		return Decision{}, err
	}
	debt, delay := b.settle(taking(n))
	b.rate.describe(&d, debt, delay)
	return d, nil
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
	if w := b.window.Load(); w.covers(n) {
		if v, _ := w.take(n); v == admitted {
			return nil
		}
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
	if err := checkTokens(n, math.MaxInt64); err != nil {
		return err
	}
	b.lock()
	defer b.unlock()
	b.settle(adjusting(-n))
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
	r, err := newRate(l)
	if err != nil {
		return err
	}
	b.lock()
	defer b.unlock()
	held, _ := b.rate.convert(b.rate.size.minus(b.debt()), &r)
	b.rate, b.full, b.promised = r, r.at(b.now).plus(r.size.minus(held)), ticks{}
	for range b.queue.len {
		w := b.queue.first
		if _, err := b.turn(w.tokens); err != nil {
			b.queue.finish(w, err)
			continue
		}
		b.promised = b.promised.plus(r.cost(w.tokens))
		b.queue.moveToBack(w)
	}
	b.serve()
	return nil
}

// lock takes the lock, closes the window or lanes, and brings the fields up to date.
func (b *TokenBucket) lock() {
	b.mu.Lock()
	if w := b.window.Swap(nil); w != nil {
		b.full = b.rate.at(b.now).plus(b.debt()).plus(w.close())
	}
	var missing int64
	if l := b.lanes.Swap(nil); l != nil {
		missing = l.close()
	}
	b.now = max(b.now, time.Since(b.start))
	if missing > 0 {
		b.settle(adjusting(missing))
	}
	b.serve()
}

// unlock sets the timer, opens a new window unless lanes are open, and
// releases the lock.
func (b *TokenBucket) unlock() {
	if first := b.queue.first; first != nil {
		b.alarm.set(b.rate.delay(b.debt(), first.tokens))
	} else {
		b.alarm.stop()
	}
	if b.lanes.Load() == nil {
		b.window.Store(newWindow(b.start.Add(b.now), &b.rate, b.debt().plus(b.promised)))
	}
	b.mu.Unlock()
}

func (b *TokenBucket) wake() {
	b.lock()
	b.unlock()
}

// debt leaves out what is promised to the waiters.
func (b *TokenBucket) debt() ticks { return b.full.minus(b.rate.at(b.now)) }

// serve pays the waiters whose turn has come. Each is charged as of that turn
// and not as of now, so a late timer costs no tokens.
func (b *TokenBucket) serve() {
	for w := b.queue.first; w != nil && b.rate.delay(b.debt(), w.tokens) == 0; w = b.queue.first {
		cost := b.rate.cost(w.tokens)
		b.full, b.promised = b.full.plus(cost), b.promised.minus(cost)
		b.queue.finish(w, nil)
	}
}

// settle carries out q after the waiters, and returns the debt that it leaves,
// with theirs.
func (b *TokenBucket) settle(q request) (debt ticks, delay time.Duration) {
	debt, delay = b.rate.settle(b.debt().plus(b.promised), q)
	b.full = b.rate.at(b.now).plus(debt.minus(b.promised))
	return debt, delay
}

// turn returns how long a new waiter for n tokens would wait.
func (b *TokenBucket) turn(n int64) (time.Duration, error) {
	if err := checkTokens(n, b.rate.burst); err != nil {
		return 0, err
	}
	delay := b.rate.delay(b.debt().plus(b.promised), n)
	if delay == Never {
		return 0, fmt.Errorf("%w: the bucket will not refill by %d tokens", ErrTooLarge, n)
	}
	return delay, nil
}

// join takes n tokens or queues for them. The waiter is nil unless it queued.
func (b *TokenBucket) join(ctx context.Context, n int64) (*waiter, error) {
	if b.start.IsZero() {
		return nil, errZero
	}
	b.lock()
	defer b.unlock()
	delay, err := b.turn(n)
	if err != nil {
		return nil, err
	}
	if delay == 0 {
		b.settle(taking(n))
		return nil, nil
	}
	if err := checkDeadline(ctx, delay); err != nil {
		return nil, err
	}
	b.promised = b.promised.plus(b.rate.cost(n))
	return b.queue.push(n), nil
}

func (b *TokenBucket) cancel(w *waiter, err error) {
	b.lock()
	defer b.unlock()
	if w.queued {
		b.promised = b.promised.minus(b.rate.cost(w.tokens))
		b.queue.finish(w, err)
		b.serve()
	}
}
