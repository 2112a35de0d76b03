package ratelimit

import (
	"context"
	"errors"
	"sync"
	"time"
)

// ErrFull means that a queue had no room for a request, or that a limiter had
// no place for another key.
var ErrFull = errors.New("ratelimit: queue is full")

// A LeakyConfig describes a [LeakyBucket], or each one of a [KeyedLeaky].
//
// Capacity, MaxWait or both set the size of the queue. With neither there is
// no queue, and a request that cannot go at once is refused.
type LeakyConfig struct {
	// Count requests leave in every Per, evenly spaced. Both must be positive.
	Count int64
	Per   time.Duration

	// Capacity is the most requests that may wait. One that goes at once does
	// not count. 0 leaves the size to MaxWait.
	Capacity int

	// MaxWait is the longest wait that a request may be given.
	// 0 leaves the size to Capacity.
	MaxWait time.Duration

	// DropOldest makes a full queue drop its oldest request, not the newcomer.
	DropOldest bool
}

// A LeakyBucket is a bounded queue that lets requests out at an even pace,
// first in, first out. Idle time earns nothing, so no burst follows it.
//
// Timers fire late, often by more than the gap between requests. The bucket
// keeps to its schedule all the same: requests whose turns have passed go
// together, for up to 50 ms of lateness. None goes before its turn.
//
// Use [NewLeakyBucket] to make one: the zero LeakyBucket refuses everything.
// Goroutines may share it.
type LeakyBucket struct {
	noJSON
	pacer pacer
	start time.Time

	mu    sync.Mutex
	queue leakyQueue
	alarm alarm
}

// NewLeakyBucket returns an empty bucket, which lets its first request go at once.
func NewLeakyBucket(c LeakyConfig) (*LeakyBucket, error) {
	p, err := newPacer(c)
	if err != nil {
		return nil, err
	}
	b := &LeakyBucket{pacer: p, start: time.Now()}
	b.alarm.wake = b.wake
	return b, nil
}

// Wait blocks until it is the caller's turn. It does O(1) work.
//
// It fails at once if the queue is full ([ErrFull]), or if its turn would come
// after the deadline of ctx ([context.DeadlineExceeded]). It fails later if it
// is dropped for a newer request (ErrFull), or if ctx ends (ctx.Err()).
// A request that fails uses no turn: those behind it move up.
func (b *LeakyBucket) Wait(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w, err := b.join(ctx)
	if w == nil {
		return err
	}
	if err := w.await(ctx, b.cancel); err != nil {
		return err
	}
	b.lock()
	b.pacer.markActive(&b.queue)
	b.unlock()
	return nil
}

// Len returns the number of requests that are waiting.
func (b *LeakyBucket) Len() int {
	b.lock()
	defer b.unlock()
	return b.queue.len
}

// lock takes the lock, and lets go the waiters whose turn has come.
func (b *LeakyBucket) lock() {
	b.mu.Lock()
	b.pacer.advance(b.start)
	b.pacer.serve(&b.queue)
}

// unlock sets the timer and releases the lock.
func (b *LeakyBucket) unlock() {
	wait := Never
	if b.queue.len > 0 {
		wait = b.pacer.wait(&b.queue, 0)
	}
	b.alarm.set(wait)
	b.mu.Unlock()
}

func (b *LeakyBucket) wake() {
	b.lock()
	b.unlock()
}

func (b *LeakyBucket) join(ctx context.Context) (*waiter, error) {
	if b.start.IsZero() {
		return nil, errZero
	}
	b.lock()
	defer b.unlock()
	return b.pacer.join(ctx, &b.queue)
}

func (b *LeakyBucket) cancel(w *waiter, err error) {
	b.lock()
	defer b.unlock()
	if w.queued {
		b.queue.finish(w, err)
	}
}
