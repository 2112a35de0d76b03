package shortener

import (
	"context"
	"sync"
	"time"
)

const (
	leaseSize    = 1_000_000
	leaseTimeout = time.Second
	leaseBackoff = 5 * time.Second
)

// A counter hands out numbers from leased ranges. Its callers do the leasing,
// one at a time, so it needs no goroutine.
type counter struct {
	leaser Leaser
	size   uint64

	mu        sync.Mutex
	next, end uint64        // what is left of the range in use
	spare     uint64        // the start of the range after it
	hasSpare  bool          // whether spare is set
	leasing   chan struct{} // closed when the lease under way ends; nil if there is none
	retryAt   time.Time     // zero unless the last lease failed
}

// take returns an unused number, or false if it has none and can get none.
func (c *counter) take(ctx context.Context) (n uint64, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.hasSpare && c.end-c.next <= c.size/2 {
		switch done := c.leasing; {
		case done == nil && !time.Now().Before(c.retryAt):
			c.lease(ctx)
		case done != nil && c.next == c.end && c.retryAt.IsZero(): // wait for another caller's lease
			c.unlocked(ctx, func(ctx context.Context) {
				select {
				case <-done:
				case <-ctx.Done():
				}
			})
		}
	}
	if c.next == c.end {
		if !c.hasSpare {
			return 0, false
		}
		c.next, c.end, c.hasSpare = c.spare, c.spare+c.size, false
	}
	c.next++
	return c.next - 1, true
}

// lease fetches the spare range, and unlocks c meanwhile.
func (c *counter) lease(ctx context.Context) {
	done := make(chan struct{})
	c.leasing = done
	var start uint64
	var err error
	c.unlocked(ctx, func(ctx context.Context) { start, err = c.leaser.Lease(ctx, c.size) })
	c.leasing = nil
	close(done)

	switch {
	case err == nil:
		c.spare, c.hasSpare, c.retryAt = start, true, time.Time{}
	case ctx.Err() == nil: // a caller that gives up says nothing about the Leaser
		c.retryAt = time.Now().Add(leaseBackoff)
	}
}

// unlocked runs f without the lock, under a deadline that leaves the caller at
// least half its time for the write that follows.
func (c *counter) unlocked(ctx context.Context, f func(context.Context)) {
	c.mu.Unlock()
	defer c.mu.Lock()
	timeout := leaseTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline)/2)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	f(ctx)
}
