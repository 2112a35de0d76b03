package ratelimit

import (
	"container/list"
	"context"
	"fmt"
	"time"
)

// A waiter is a goroutine inside a call to Wait.
type waiter struct {
	tokens int64
	place  *list.Element // nil once it has left the queue
	done   chan error    // receives the result of Wait
}

// A queue holds waiters, first in, first out, and one timer for them all.
// The lock of its bucket guards it.
type queue struct {
	waiters list.List
	timer   *time.Timer
	wake    func() // what the timer calls
}

func (q *queue) len() int { return q.waiters.Len() }

// first returns the oldest waiter, or nil.
func (q *queue) first() *waiter {
	if e := q.waiters.Front(); e != nil {
		w, _ := e.Value.(*waiter)
		return w
	}
	return nil
}

func (q *queue) push(tokens int64) *waiter {
	w := &waiter{tokens: tokens, done: make(chan error, 1)}
	w.place = q.waiters.PushBack(w)
	return w
}

// finish takes w out of the queue and ends its Wait with err.
func (q *queue) finish(w *waiter, err error) {
	q.waiters.Remove(w.place)
	w.place = nil
	w.done <- err
}

// wakeAfter sets the timer, or stops it if nobody waits.
func (q *queue) wakeAfter(d time.Duration) {
	switch {
	case q.len() == 0:
		if q.timer != nil {
			q.timer.Stop()
		}
	case q.timer == nil:
		q.timer = time.AfterFunc(d, q.wake)
	default:
		q.timer.Reset(d)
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
