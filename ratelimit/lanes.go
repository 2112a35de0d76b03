package ratelimit

import (
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// crowd is the number of collisions in a window after which lanes are tried.
	crowd = 256
	// maxLead is the furthest that a lane may run ahead of the clock. It is less
	// than the time that standBack takes.
	maxLead = 250 * time.Nanosecond
)

// lanes let cores call Allow without sharing a word. That is worth it only
// where tokens arrive faster than the cores can take them: at any lower rate,
// most calls are refusals, which write nothing.
//
// A full bucket is split into small ones, each with an equal share of the rate
// and of Burst, or less. What they admit between them, the bucket would have
// admitted too. They never refuse: if a lane is empty, or a caller needs the
// exact state, they are closed. Within maxLead every lane is full again, and so
// the bucket is full too.
type lanes struct {
	start time.Time
	gap   time.Duration // in which a lane gains a token
	lead  time.Duration // in which an empty lane fills
	all   []lane        // a power of two of them
}

type lane struct {
	_    [120]byte // gives each lane its own pair of cache lines
	full tally     // the time since start at which it is full
}

var (
	// A sync.Pool gives each core back what it last put in, so a core keeps
	// its lane number until a collision makes it draw another.
	laneNumbers = sync.Pool{New: func() any { return uint8(lanesDrawn.Add(1)) }}
	lanesDrawn  atomic.Uint32
)

// noteCollision opens lanes in place of a window that cores keep fighting over.
func (b *TokenBucket) noteCollision(w *window) {
	if w.collisions.Add(1)%crowd != 0 || w.rate.duration(w.rate.cost(1)) > maxLead {
		return
	}
	b.lock()
	if b.queue.len == 0 && b.debt().isZero() {
		b.lanes.Store(newLanes(b.start.Add(b.now), &b.rate))
	}
	b.unlock()
}

// newLanes splits a bucket that is full at start. It returns nil if the rate is
// too low for lanes, or Burst too small.
func newLanes(start time.Time, r *rate) *lanes {
	count := int64(1) << min(8, bits.Len(uint(runtime.GOMAXPROCS(0)-1)))
	gap := r.duration(r.cost(count))
	if gap > maxLead || r.burst < count {
		return nil
	}
	tokens := min(r.burst/count, int64(maxLead/gap))
	return &lanes{start, gap, time.Duration(tokens) * gap, make([]lane, count)}
}

// allow tries to take a token from the lane of the caller's core.
func (l *lanes) allow() bool {
	now := int64(time.Since(l.start))
	for {
		number := laneNumbers.Get()
		lane := &l.all[int(number.(uint8))&(len(l.all)-1)]
		full := lane.full.Load()
		next := max(full, now) + int64(l.gap)
		if isClosed(full) || next-now > int64(l.lead) {
			return false
		}
		if lane.full.CompareAndSwap(full, next) {
			laneNumbers.Put(number)
			return true
		}
	}
}

// close ends the use of l, and waits for it to fill. It returns the tokens that
// are still missing, which is none unless the clock is too coarse to have moved.
func (l *lanes) close() (missing int64) {
	fulls := make([]time.Duration, len(l.all))
	for i := range l.all {
		fulls[i] = time.Duration(l.all[i].full.close())
	}
	now := standBack(l.start)
	for _, full := range fulls {
		missing += int64((max(0, full-now) + l.gap - 1) / l.gap)
	}
	return missing
}
