package ratelimit

import (
	"context"
	"fmt"
	"time"
)

// maxCatchUp is the most lateness that a leaky bucket makes up for. It covers a
// coarse timer or a busy scheduler, but not a process that was suspended.
const maxCatchUp = 50 * time.Millisecond

var errDropped = fmt.Errorf("%w: dropped for a newer request", ErrFull)

// A line is the state of one leaky bucket. The zero line is idle.
type line struct {
	queue
	next ticks // the next turn, which is the first waiter's
	idle ticks // one gap after a request last went
}

// A pace gives out the turns of any number of lines. The lock of its owner
// guards it and them.
type pace struct {
	config LeakyConfig
	rate   rate
	now    time.Duration // since the owner was made, as of advance
}

func newPace(c LeakyConfig) (pace, error) {
	switch {
	case c.Count <= 0:
		return pace{}, fmt.Errorf("ratelimit: Count %d is not positive", c.Count)
	case c.Capacity < 0:
		return pace{}, fmt.Errorf("ratelimit: Capacity %d is negative", c.Capacity)
	case c.MaxWait < 0:
		return pace{}, fmt.Errorf("ratelimit: MaxWait %v is negative", c.MaxWait)
	}
	r, err := newRate(Limit{Count: c.Count, Per: c.Per, Burst: 1})
	return pace{config: c, rate: r}, err
}

func (p *pace) advance(start time.Time) { p.now = max(p.now, time.Since(start)) }

// serve lets go the waiters whose turn has come.
func (p *pace) serve(l *line) {
	if oldest := p.rate.at(max(0, p.now-maxCatchUp)); l.next.less(oldest) {
		l.next = oldest
	}
	for l.len > 0 && p.wait(l, 0) == 0 {
		p.useTurn(l)
		l.finish(l.first, nil)
	}
}

// wait returns the time until the turn of a request with others ahead of it.
func (p *pace) wait(l *line, ahead int) time.Duration {
	return p.rate.duration(l.next.plus(p.rate.cost(int64(ahead))).minus(p.rate.at(p.now)))
}

func (p *pace) useTurn(l *line) {
	l.next = l.next.plus(p.rate.cost(1))
	p.markActive(l)
}

// markActive puts off the moment at which l is idle. A waiter calls it too, as
// the time that its goroutine took to wake up was not idle time.
func (p *pace) markActive(l *line) { l.idle = p.rate.at(p.now).plus(p.rate.cost(1)) }

// join takes a turn in a line that has just been served, or queues for one.
// The waiter is nil unless it queued.
func (p *pace) join(ctx context.Context, l *line) (*waiter, error) {
	ahead := l.len
	if p.wait(l, ahead) == 0 {
		// Turns lost to a late timer are kept while requests keep coming.
		// Once a whole gap passes without one, the schedule starts afresh.
		if now := p.rate.at(p.now); !now.less(l.idle) {
			l.next = now
		}
		p.useTurn(l)
		return nil, nil
	}
	drop := !p.fits(l, ahead) && p.config.DropOldest && ahead > 0
	if drop {
		ahead--
	}
	if !p.fits(l, ahead) {
		return nil, ErrFull
	}
	if err := checkDeadline(ctx, p.wait(l, ahead)); err != nil {
		return nil, err
	}
	if drop {
		l.finish(l.first, errDropped)
	}
	return l.push(1), nil
}

// fits reports whether a request may wait with others ahead of it.
func (p *pace) fits(l *line, ahead int) bool {
	c := &p.config
	if c.MaxWait == 0 {
		return ahead < c.Capacity
	}
	return p.wait(l, ahead) <= c.MaxWait && (c.Capacity == 0 || ahead < c.Capacity)
}
