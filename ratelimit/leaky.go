package ratelimit

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// ErrFull means that a [LeakyBucket] had no room for a request.
var ErrFull = errors.New("ratelimit: queue is full")

var errDropped = fmt.Errorf("%w: dropped for a newer request", ErrFull)

// maxCatchUp is the most lateness that a LeakyBucket makes up for. It covers a
// coarse timer or a busy scheduler, but not a process that was suspended.
const maxCatchUp = 50 * time.Millisecond

// A LeakyConfig describes a [LeakyBucket].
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
	config LeakyConfig
	rate   rate
	start  time.Time

	mu    sync.Mutex
	now   time.Duration // since start, as of lock
	next  ticks         // the next turn, which is the first waiter's
	idle  ticks         // one gap after a request last went
	queue queue
}

// NewLeakyBucket returns an empty bucket, which lets its first request go at once.
func NewLeakyBucket(c LeakyConfig) (*LeakyBucket, error) {
	switch {
	case c.Count <= 0:
		return nil, fmt.Errorf("ratelimit: Count %d is not positive", c.Count)
	case c.Capacity < 0:
		return nil, fmt.Errorf("ratelimit: Capacity %d is negative", c.Capacity)
	case c.MaxWait < 0:
		return nil, fmt.Errorf("ratelimit: MaxWait %v is negative", c.MaxWait)
	}
	r, err := newRate(Limit{Count: c.Count, Per: c.Per, Burst: 1})
	if err != nil {
		return nil, err
	}
	b := &LeakyBucket{config: c, rate: r, start: time.Now()}
	b.queue.wake = b.wake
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
	// The time that this goroutine took to wake up was not idle time.
	b.lock()
	b.markActive()
	b.unlock()
	return nil
}

// Len returns the number of requests that are waiting.
func (b *LeakyBucket) Len() int {
	b.lock()
	defer b.unlock()
	return b.queue.len()
}

// lock takes the lock, and lets go the waiters whose turn has come.
func (b *LeakyBucket) lock() {
	b.mu.Lock()
	b.now = max(b.now, time.Since(b.start))
	if oldest := b.rate.at(max(0, b.now-maxCatchUp)); b.next.less(oldest) {
		b.next = oldest
	}
	for b.queue.len() > 0 && b.wait(0) == 0 {
		b.useTurn()
		b.queue.finish(b.queue.first(), nil)
	}
}

// unlock sets the timer and releases the lock.
func (b *LeakyBucket) unlock() {
	b.queue.wakeAfter(b.wait(0))
	b.mu.Unlock()
}

func (b *LeakyBucket) wake() {
	b.lock()
	b.unlock()
}

// wait returns the time until the turn of a request with others ahead of it.
func (b *LeakyBucket) wait(ahead int) time.Duration {
	return b.rate.duration(b.next.plus(b.rate.cost(int64(ahead))).minus(b.rate.at(b.now)))
}

func (b *LeakyBucket) useTurn() {
	b.next = b.next.plus(b.rate.cost(1))
	b.markActive()
}

func (b *LeakyBucket) markActive() { b.idle = b.rate.at(b.now).plus(b.rate.cost(1)) }

// join takes a turn or queues for one. The waiter is nil unless it queued.
func (b *LeakyBucket) join(ctx context.Context) (*waiter, error) {
	if b.start.IsZero() {
		return nil, errZero
	}
	b.lock()
	defer b.unlock()
	ahead := b.queue.len()
	if b.wait(ahead) == 0 {
		// Turns lost to a late timer are kept while requests keep coming.
		// Once a whole gap passes without one, the schedule starts afresh.
		if now := b.rate.at(b.now); !now.less(b.idle) {
			b.next = now
		}
		b.useTurn()
		return nil, nil
	}
	drop := !b.fits(ahead) && b.config.DropOldest && ahead > 0
	if drop {
		ahead--
	}
	if !b.fits(ahead) {
		return nil, ErrFull
	}
	if err := checkDeadline(ctx, b.wait(ahead)); err != nil {
		return nil, err
	}
	if drop {
		b.queue.finish(b.queue.first(), errDropped)
	}
	return b.queue.push(1), nil
}

// fits reports whether a request may wait with others ahead of it.
func (b *LeakyBucket) fits(ahead int) bool {
	c := &b.config
	if c.MaxWait == 0 {
		return ahead < c.Capacity
	}
	return b.wait(ahead) <= c.MaxWait && (c.Capacity == 0 || ahead < c.Capacity)
}

func (b *LeakyBucket) cancel(w *waiter, err error) {
	b.lock()
	defer b.unlock()
	if w.place != nil {
		b.queue.finish(w, err)
	}
}
