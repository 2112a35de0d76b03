package ratelimit

import (
	"context"
	"fmt"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

// maxCatchUp is the most lateness that a leaky bucket makes up for. It covers a
// coarse timer or a busy scheduler, but not a process that was suspended.
const maxCatchUp = 50 * time.Millisecond

var errDropped = fmt.Errorf("%w: dropped for a newer request", ErrFull)

// A leakyQueue is the state of one leaky bucket. Its zero value is idle.
type leakyQueue struct {
	queue
	next rate.Ticks // the next turn, which is the first waiter's
	idle rate.Ticks // one gap after a request last went
}

// A pacer gives out the turns of any number of queues. The lock of its owner
// guards it and them.
type pacer struct {
	config LeakyConfig
	rate   rate.Rate
	now    time.Duration // since the owner was made, as of advance
}

func newPacer(c LeakyConfig) (pacer, error) {
	switch {
	case c.Count <= 0:
		return pacer{}, fmt.Errorf("ratelimit: Count %d is not positive", c.Count)
	case c.Capacity < 0:
		return pacer{}, fmt.Errorf("ratelimit: Capacity %d is negative", c.Capacity)
	case c.MaxWait < 0:
		return pacer{}, fmt.Errorf("ratelimit: MaxWait %v is negative", c.MaxWait)
	}
	r, err := rate.New(rate.Limit{Count: c.Count, Per: c.Per, Burst: 1})
	return pacer{config: c, rate: r}, err
}

func (p *pacer) advance(start time.Time) { p.now = max(p.now, time.Since(start)) }

// serve lets go the waiters whose turn has come.
func (p *pacer) serve(q *leakyQueue) {
	if oldest := p.rate.At(max(0, p.now-maxCatchUp)); q.next.Less(oldest) {
		q.next = oldest
	}
	for q.len > 0 && p.wait(q, 0) == 0 {
		p.useTurn(q)
		q.finish(q.first, nil)
	}
}

// wait returns the time until the turn of a request with others ahead of it.
func (p *pacer) wait(q *leakyQueue, ahead int) time.Duration {
	return p.rate.Duration(q.next.Plus(p.rate.Cost(int64(ahead))).Minus(p.rate.At(p.now)))
}

func (p *pacer) useTurn(q *leakyQueue) {
	q.next = q.next.Plus(p.rate.Cost(1))
	p.markActive(q)
}

// markActive puts off the moment at which q is idle. A waiter calls it too, as
// the time that its goroutine took to wake up was not idle time.
func (p *pacer) markActive(q *leakyQueue) { q.idle = p.rate.At(p.now).Plus(p.rate.Cost(1)) }

// join takes a turn in a queue that has just been served, or queues for one.
// The waiter is nil unless it queued.
func (p *pacer) join(ctx context.Context, q *leakyQueue) (*waiter, error) {
	ahead := q.len
	if p.wait(q, ahead) == 0 {
		// Turns lost to a late timer are kept while requests keep coming.
		// Once a whole gap passes without one, the schedule starts afresh.
		if now := p.rate.At(p.now); !now.Less(q.idle) {
			q.next = now
		}
		p.useTurn(q)
		return nil, nil
	}
	drop := !p.fits(q, ahead) && p.config.DropOldest && ahead > 0
	if drop {
		ahead--
	}
	if !p.fits(q, ahead) {
		return nil, ErrFull
	}
	if err := checkDeadline(ctx, p.wait(q, ahead)); err != nil {
		return nil, err
	}
	if drop {
		q.finish(q.first, errDropped)
	}
	return q.push(1), nil
}

// fits reports whether a request may wait with others ahead of it.
func (p *pacer) fits(q *leakyQueue, ahead int) bool {
	c := &p.config
	if c.MaxWait == 0 {
		return ahead < c.Capacity
	}
	return p.wait(q, ahead) <= c.MaxWait && (c.Capacity == 0 || ahead < c.Capacity)
}
