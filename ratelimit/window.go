package ratelimit

import (
	"sync/atomic"
	"time"
)

const (
	// reach bounds each quantity in a window, so that sums of three fit an int64.
	reach = 1 << 61
	// closed is the value of window.spent once the window is out of use.
	closed = -1
)

// A window lets goroutines share a token bucket through one atomic word.
//
// The moment at which a bucket is full takes 128 bits to state exactly, but
// its change over a stretch of time fits in 64. A window fixes the state at
// its start and counts the change in spent. When the clock or the count passes
// reach, the bucket takes its lock, folds the count in and opens a new window.
// At round rates that takes years, and at awkward ones a fraction of a second.
type window struct {
	start     time.Time
	span      time.Duration // how long after start the window may be used
	maxTokens int64         // the most that one request may ask of it
	rate      rate
	debt      ticks   // at start
	owed      int64   // debt, or reach if that is less
	room      int64   // the tokens at start, in ticks, or reach if that is less
	short     verdict // on a request that room does not cover

	_     [64]byte     // keeps the line that is written apart from those that are read
	spent atomic.Int64 // the ticks by which the moment of being full has moved
}

// newWindow returns a window on a bucket that has this debt at start, or nil
// if the rate is so extreme that a window would be used up at once.
func newWindow(start time.Time, r *rate, debt ticks) *window {
	span := time.Duration(reach / max(r.perNano, 1))
	if span < time.Microsecond || r.perToken > reach/4 {
		return nil
	}
	w := &window{
		start:     start,
		span:      span,
		maxTokens: min(r.burst, int64(reach/r.perToken)),
		rate:      *r,
		debt:      debt,
		owed:      debt.atMost(reach),
		room:      r.size.minus(debt).atMost(reach),
	}
	if w.room < reach { // otherwise there may be more room than the window knows
		w.short = refused
	}
	return w
}

// block makes a new window refuse every request, and end before d has passed.
func (w *window) block(d time.Duration) {
	w.room, w.short = -reach, refused
	w.span = min(w.span, d-1)
}

// covers reports whether n tokens may be asked of w, which may be nil.
func (w *window) covers(n int64) bool { return w != nil && n >= 0 && n <= w.maxTokens }

type verdict uint8

const (
	undecided verdict = iota // the caller must take the bucket's lock
	admitted
	refused
)

// try judges a request for n tokens, given the word and the time since start.
// If it is admitted, next is the word that the caller must swap in.
func (w *window) try(spent int64, elapsed time.Duration, n int64) (v verdict, next int64) {
	if spent == closed || uint64(elapsed) > uint64(w.span) {
		return undecided, 0
	}
	now := int64(elapsed) * int64(w.rate.perNano)
	next = max(spent, now-w.owed) + n*int64(w.rate.perToken)
	if next <= w.room+now {
		return admitted, next
	}
	return w.short, 0
}

// take tries to take n tokens, which w must cover. With its verdict it returns
// the debt that it left.
func (w *window) take(n int64) (verdict, ticks) {
	for {
		// The word is read before the clock. So the time is no earlier than
		// that of any request counted in the word, and a refusal is sound.
		spent := w.spent.Load()
		elapsed := time.Since(w.start)
		v, next := w.try(spent, elapsed, n)
		if v != admitted {
			return v, w.debtAt(spent, elapsed)
		}
		if w.spent.CompareAndSwap(spent, next) {
			return admitted, w.debtAt(next, elapsed)
		}
		if next, ok := w.retry(elapsed, n); ok {
			return admitted, w.debtAt(next, elapsed)
		}
	}
}

// retry goes on with a request that has lost a race for the word, and returns
// the word that it swapped in. It does not read the clock again: an old time
// can only understate the tokens, so it will do to admit, though not to refuse.
func (w *window) retry(elapsed time.Duration, n int64) (next int64, ok bool) {
	for {
		standBack()
		spent := w.spent.Load()
		v, next := w.try(spent, elapsed, n)
		if v != admitted {
			return 0, false
		}
		if w.spent.CompareAndSwap(spent, next) {
			return next, true
		}
	}
}

// standBack spins for about a microsecond. Cores that take the word by turns
// spend longer passing its cache line than doing the work, so the loser of a
// race leaves the winner a run of calls.
//
//go:noinline
func standBack() {
	for range 2000 {
	}
}

func (w *window) debtAt(spent int64, elapsed time.Duration) ticks {
	return w.debt.plus(ticks{lo: uint64(spent)}).minus(w.rate.at(elapsed))
}

// close ends the use of w, and returns the ticks spent through it.
func (w *window) close() ticks { return ticks{lo: uint64(w.spent.Swap(closed))} }
