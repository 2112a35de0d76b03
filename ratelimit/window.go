package ratelimit

import (
	"sync/atomic"
	"time"
)

// reach bounds each quantity in a window, so that sums of three fit an int64.
const reach = 1 << 61

// A window lets goroutines share a token bucket through one atomic word.
//
// The moment at which a bucket is full takes 128 bits to state exactly, but
// its change over a stretch of time fits in 64. So a window fixes the bucket as
// it was at its start, and counts the ticks that have left it since:
//
//	held = room + gained - spent
//
// where gained is the time since the start, in ticks. Tokens that arrive at a
// full bucket spill over, and count as spent.
//
// When the clock or the count passes reach, the bucket takes its lock, folds
// the count in and opens a new window. At round rates that takes years, and at
// awkward ones a fraction of a second.
type window struct {
	rate      rate
	start     time.Time
	span      time.Duration // how long after start gained stays within reach
	maxTokens int64         // the most tokens whose cost is within reach

	debt     ticks // at start
	headroom int64 // what the bucket can gain before it spills: debt, within reach
	room     int64 // what it held at start, within reach; negative if promised to waiters

	_          [64]byte      // keeps the line that is written apart from those that are read
	tally      tally         // spent
	collisions atomic.Uint32 // of calls to Allow
}

// A tally is a count that goroutines share until one of them closes it.
type tally struct{ atomic.Int64 }

// closedFlag is a bit of a tally that no count reaches.
const closedFlag = -1 << 63

func isClosed(count int64) bool { return count&closedFlag != 0 }

// close returns the last count. No compare-and-swap of a count succeeds after it.
func (t *tally) close() int64 { return t.Or(closedFlag) }

// A verdict is a window's answer to a request.
type verdict uint8

const (
	undecided verdict = iota // the caller must take the bucket's lock
	admitted
	refused
)

// newWindow returns a window on a bucket that has this debt at start, or nil
// if the rate is so extreme that a window would be used up at once.
func newWindow(start time.Time, r *rate, debt ticks) *window {
	span := time.Duration(reach / max(r.perNano, 1))
	if span < time.Microsecond || r.perToken > reach/4 {
		return nil
	}
	return &window{
		rate:      *r,
		start:     start,
		span:      span,
		maxTokens: min(r.burst, int64(reach/r.perToken)),
		debt:      debt,
		headroom:  debt.atMost(reach),
		room:      r.size.minus(debt).atMost(reach) - debt.minus(r.size).atMost(reach),
	}
}

// covers reports whether n tokens may be asked of w, which may be nil.
func (w *window) covers(n int64) bool { return w != nil && n >= 0 && n <= w.maxTokens }

// judge answers a request for n tokens, given the tally and the time since
// start. If it is admitted, next is the tally that the caller must swap in.
func (w *window) judge(spent int64, elapsed time.Duration, n int64) (v verdict, next int64) {
	if isClosed(spent) || uint64(elapsed) > uint64(w.span) {
		return undecided, 0
	}
	gained := int64(elapsed) * int64(w.rate.perNano)
	next = max(spent, gained-w.headroom) + n*int64(w.rate.perToken)
	switch {
	case next <= w.room+gained:
		return admitted, next
	case w.room < reach:
		return refused, 0
	}
	return undecided, 0 // the bucket may hold more than the window can count
}

// take tries to take n tokens, which w must cover. With its verdict it returns
// the debt that it left.
func (w *window) take(n int64) (verdict, ticks) {
	for {
		// The tally is read before the clock. So the time is no earlier than
		// that of any request counted in the tally, and a refusal is sound.
		spent := w.tally.Load()
		elapsed := time.Since(w.start)
		v, next := w.judge(spent, elapsed, n)
		if v != admitted {
			return v, w.debtAt(spent, elapsed)
		}
		if w.tally.CompareAndSwap(spent, next) {
			return admitted, w.debtAt(next, elapsed)
		}
		if next, elapsed, ok := w.retry(n); ok {
			return admitted, w.debtAt(next, elapsed)
		}
	}
}

// retry goes on with a request that has lost a race for the tally, and returns
// the tally that it swapped in and when. It reads the clock first, to leave a
// rival less time in which to win again. An old time can only understate the
// tokens, so it will do to admit, though not to refuse.
func (w *window) retry(n int64) (next int64, elapsed time.Duration, ok bool) {
	for {
		elapsed := standBack(w.start)
		spent := w.tally.Load()
		v, next := w.judge(spent, elapsed, n)
		if v != admitted || w.tally.CompareAndSwap(spent, next) {
			return next, elapsed, v == admitted
		}
	}
}

// standBack watches the clock for about a microsecond, and returns the time
// since start. Cores that take a word by turns spend longer passing its cache
// line than doing the work, so the loser of a race leaves the winner a run of
// calls. It counts its readings, since a test's clock may stand still.
func standBack(start time.Time) (elapsed time.Duration) {
	const readings = 32
	for range readings {
		elapsed = time.Since(start)
	}
	return elapsed
}

func (w *window) debtAt(spent int64, elapsed time.Duration) ticks {
	return w.debt.plus(ticks{lo: uint64(spent)}).minus(w.rate.at(elapsed))
}

// close ends the use of w, and returns the ticks spent through it.
func (w *window) close() ticks { return ticks{lo: uint64(w.tally.close())} }
