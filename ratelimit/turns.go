package ratelimit

import (
	"context"
	"fmt"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

// This file is the part of a TokenBucket that needs its lock.
//
// A reservation is told its turn, so that turn is fixed, and it needs no record:
// it is an overdraft, which ends at lastTurn. A waiter is told nothing, so it is
// not charged until it is served, and it moves up when tokens come back. When a
// reservation is made behind waiters, their turns are fixed too, as they must
// stay ahead of it.

var errNoRefill = fmt.Errorf("%w: the bucket will not refill", ErrTooLarge)

// lock takes the lock, closes the atomicBucket, and brings the fields up to date.
func (b *TokenBucket) lock() {
	b.mu.Lock()
	if a := b.fast.Load(); a != nil {
		b.book(a.close())
	}
	b.now = max(b.now, b.clock())
	b.serve()
}

// unlock sets the timer, opens an atomicBucket, and releases the lock.
func (b *TokenBucket) unlock() {
	b.alarm.set(b.nextDelay())
	b.full = b.rate.At(b.now).Plus(b.debt())
	if !b.fast.Load().reopen(b.full.Plus(b.promised), b.now) {
		b.fast.Store(newAtomicBucket(b.rate, b.start, b.now, b.debt().Plus(b.promised)))
	}
	b.mu.Unlock()
}

func (b *TokenBucket) wake() {
	b.lock()
	b.unlock()
}

func (b *TokenBucket) clock() time.Duration { return time.Since(b.start) }

// debt leaves out what is promised to the waiters.
func (b *TokenBucket) debt() rate.Ticks { return b.full.Minus(b.rate.At(b.now)) }

// apply carries out q behind the waiters, and returns the debt with theirs.
func (b *TokenBucket) apply(q rate.Request) (debt rate.Ticks, delay time.Duration) {
	debt, delay = b.rate.Apply(b.debt().Plus(b.promised), q)
	b.book(b.rate.At(b.now).Plus(debt))
	return debt, delay
}

// book records the charges, if any, that were made behind the waiters and have
// left the bucket full at this moment.
func (b *TokenBucket) book(full rate.Ticks) {
	if !b.full.Plus(b.promised).Less(full) {
		return
	}
	for w := b.queue.last; w != nil && !w.fixed; w = w.ahead {
		w.fixed, w.turn = true, b.rate.EmptyAt(b.full.Plus(b.promised))
		b.promised = b.promised.Minus(b.rate.Cost(w.tokens))
		w.previous = b.rate.EmptyAt(b.full.Plus(b.promised))
	}
	b.full, b.lastTurn = full, max(b.lastTurn, b.rate.EmptyAt(full))
}

// nextDelay returns the time until the turn of the first waiter, or Never.
func (b *TokenBucket) nextDelay() time.Duration {
	switch w := b.queue.first; {
	case w == nil:
		return Never
	case w.fixed:
		return max(0, w.turn-b.now)
	default:
		return b.rate.Delay(b.debt(), w.tokens)
	}
}

// serve lets go the waiters whose turn has come. Each is charged as of that turn
// and not as of now, so a late timer costs no tokens.
func (b *TokenBucket) serve() {
	for b.nextDelay() == 0 {
		w := b.queue.first
		if !w.fixed {
			cost := b.rate.Cost(w.tokens)
			b.full, b.promised = b.full.Plus(cost), b.promised.Minus(cost)
		}
		b.queue.finish(w, nil)
	}
}

// nextTurn returns how long a new waiter for n tokens would wait.
func (b *TokenBucket) nextTurn(n int64) (time.Duration, error) {
	if err := rate.CheckTokens(n, b.rate.Burst); err != nil {
		return 0, err
	}
	delay := b.rate.Delay(b.debt().Plus(b.promised), n)
	if delay == Never {
		return 0, fmt.Errorf("%w by %d tokens", errNoRefill, n)
	}
	return delay, nil
}

// join takes n tokens or queues for them. The waiter is nil unless it queued.
func (b *TokenBucket) join(ctx context.Context, n int64) (*waiter, error) {
	b.lock()
	defer b.unlock()
	delay, err := b.nextTurn(n)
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

// leave ends the Wait of w with err, unless it has just been served.
func (b *TokenBucket) leave(w *waiter, err error) {
	b.lock()
	defer b.unlock()
	if !w.queued {
		return
	}
	if w.fixed {
		b.unbook(w.booking)
	} else {
		b.promised = b.promised.Minus(b.rate.Cost(w.tokens))
	}
	b.queue.finish(w, err)
	b.serve()
}

func (b *TokenBucket) cancel(booked booking, s stamp) {
	b.lock()
	defer b.unlock()
	if b.cancels.add(booked, s, b.now) {
		b.unbook(booked)
		b.serve()
	}
}

// unbook undoes a booking, if its turn is the last and has not passed.
func (b *TokenBucket) unbook(booked booking) {
	if booked.turn != max(b.lastTurn, b.now) {
		return
	}
	b.lastTurn = booked.previous
	if booked.turn > b.now && booked.turn <= b.heldUntil {
		// Refill from the turn before, but do not apply this rate to time before it was set.
		b.holdUntil(max(booked.previous, b.rateSince))
		booked.tokens = 0
	}
	b.refund(booked.tokens) // this also spills what is above Burst, before waiters get it
}

func (b *TokenBucket) refund(n int64) {
	b.full = b.rate.At(b.now).Plus(b.debt().Minus(b.rate.Cost(n)))
	b.keepOrder()
}

// keepOrder makes the overdraft last until the last fixed turn. Otherwise new
// requests would get the same turns as those that are booked, and exceed the limit.
func (b *TokenBucket) keepOrder() {
	if b.lastTurn > max(b.now, b.rate.EmptyAt(b.full)) && b.limit != Unlimited {
		b.holdUntil(b.lastTurn)
	}
}

// holdUntil makes the bucket empty at time t.
func (b *TokenBucket) holdUntil(t time.Duration) {
	b.full, b.heldUntil = b.rate.At(t).Plus(b.rate.Size), t
}

// setRate moves the tokens, the overdraft and the waiters to limit l, whose rate is r.
func (b *TokenBucket) setRate(l Limit, r *rate.Rate) {
	old := b.rate
	tokens, _ := old.Convert(old.Size.Minus(b.debt()), r)
	_, owed := old.Convert(b.full.Minus(old.Size).Minus(old.At(max(b.now, b.heldUntil))), r)
	if b.limit == Unlimited {
		tokens = r.Size
	}
	b.fast.Store(nil) // it has the old rate
	b.limit, b.rate, b.rateSince, b.promised, b.heldUntil = l, r, b.now, rate.Ticks{}, 0
	b.full = r.At(b.now).Plus(r.Size.Minus(tokens)).Plus(owed)
	b.keepOrder()
	for next := b.queue.first; next != nil; {
		w := next
		next = w.behind
		if w.fixed = w.fixed && l != Unlimited; w.fixed {
			continue
		}
		if _, err := b.nextTurn(w.tokens); err != nil {
			b.queue.finish(w, err)
		} else {
			b.promised = b.promised.Plus(r.Cost(w.tokens))
		}
	}
}
