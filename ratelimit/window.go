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
	debt      ticks // at start
	owed      int64 // debt, or reach if that is less
	room      int64 // the tokens at start, in ticks, or reach if that is less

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
	return &window{
		start:     start,
		span:      span,
		maxTokens: min(r.burst, int64(reach/r.perToken)),
		rate:      *r,
		debt:      debt,
		owed:      debt.atMost(reach),
		room:      r.size.minus(debt).atMost(reach),
	}
}

// block makes a new window refuse every request, and end before d has passed.
func (w *window) block(d time.Duration) {
	w.room = -reach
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

// take tries to take n tokens, which w must cover. With its verdict it
// returns the count that it left and the ticks since start.
func (w *window) take(n int64) (v verdict, spent, now int64) {
	for {
		// The word is read before the clock. So the time is no earlier than
		// that of any request counted in the word, and a refusal is sound.
		spent = w.spent.Load()
		elapsed := time.Since(w.start)
		if uint64(elapsed) > uint64(w.span) {
			return undecided, 0, 0
		}
		now = int64(elapsed) * int64(w.rate.perNano)
		for fresh := true; ; fresh = false {
			if spent == closed {
				return undecided, 0, 0
			}
			next := max(spent, now-w.owed) + n*int64(w.rate.perToken)
			if next > w.room+now {
				if w.room == reach { // there may be more room than the window knows
					return undecided, 0, 0
				}
				if fresh {
					return refused, spent, now
				}
				break
			}
			if w.spent.CompareAndSwap(spent, next) {
				return admitted, next, now
			}
			// An old time can only understate the tokens, so it will do to admit.
			spent = w.spent.Load()
		}
	}
}

// decision describes the result of take.
func (w *window) decision(v verdict, spent, now, n int64) Decision {
	debt := w.debt.plus(ticks{lo: uint64(spent)}).minus(ticks{lo: uint64(now)})
	if v == admitted {
		return w.rate.decision(debt, 0)
	}
	return w.rate.decision(debt, w.rate.delay(debt, n))
}

// close ends the use of w, and returns the ticks spent through it.
func (w *window) close() ticks { return ticks{lo: uint64(w.spent.Swap(closed))} }
