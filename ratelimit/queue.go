package ratelimit

import (
	"context"
	"fmt"
	"time"
)

// A waiter is a goroutine inside a call to Wait.
type waiter struct {
	booking
	fixed         bool // a reservation is behind it, so its turn is set
	queued        bool
	ahead, behind *waiter
	done          chan error // receives the result of Wait
}

// A queue holds waiters, first in, first out. The lock of its owner guards it.
type queue struct {
	first, last *waiter
	len         int
}

func (q *queue) push(tokens int64) *waiter {
	w := &waiter{booking: booking{tokens: tokens}, queued: true, ahead: q.last, done: make(chan error, 1)}
	if q.last == nil {
		q.first = w
	} else {
		q.last.behind = w
	}
	q.last = w
	q.len++
	return w
}

// finish takes w out of the queue and ends its Wait with err.
func (q *queue) finish(w *waiter, err error) {
	if w.ahead == nil {
		q.first = w.behind
	} else {
		w.ahead.behind = w.behind
	}
	if w.behind == nil {
		q.last = w.ahead
	} else {
		w.behind.ahead = w.ahead
	}
	w.queued, w.ahead, w.behind = false, nil, nil
	q.len--
	w.done <- err
}

// An alarm is the one timer that serves all the waiters of a limiter.
type alarm struct {
	timer *time.Timer // nil until it is first set
	wake  func()
}

// set makes the alarm call wake after d, or turns it off if d is Never.
func (a *alarm) set(d time.Duration) {
	switch on := d != Never; {
	case on && a.timer == nil:
		a.timer = time.AfterFunc(d, a.wake)
	case on:
		a.timer.Reset(d)
	case a.timer != nil:
		a.timer.Stop()
	}
}

// await blocks until w is finished. If ctx ends first it calls cancel, which
// must finish w unless that has just happened.
func (w *waiter) await(ctx context.Context, cancel func(*waiter, error)) error {
	select {
	case err := <-w.done:
		return err
	case <-ctx.Done():
		cancel(w, ctx.Err())
		return <-w.done
	}
}

// checkDeadline reports whether ctx would end before a wait of this length.
func checkDeadline(ctx context.Context, wait time.Duration) error {
	if deadline, ok := ctx.Deadline(); ok && wait > time.Until(deadline) {
		return fmt.Errorf("ratelimit: a wait of %v would end too late: %w", wait, context.DeadlineExceeded)
	}
	return nil
}
