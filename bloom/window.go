package bloom

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/internal/murmur"
)

// A Window is a filter that forgets. It holds a key for at least its span after
// the key's last Add, and forgets it within a quarter of a span more.
//
// Its error rate is at most p while no span has more than n distinct keys, be
// they spread evenly, in one burst, or repeated all the time. With more keys it
// errs more often, but never forgets early, and its memory stays bounded.
//
// Goroutines may share a Window. Lookups take no lock. When several goroutines
// add one key, at most one is told that it is new. A Window has no goroutine or
// timer: an Add releases the memory of what has been forgotten. It runs on the
// monotonic clock, so setting the time does not disturb it.
//
// Make one with [NewWindow] or [ReadWindow]. Like a nil map, the zero Window is
// empty, and adding to it panics. A Window must not be copied.
type Window struct {
	state atomic.Pointer[view]
	locks keyLocks
	mu    sync.Mutex // orders changes of state
}

// Time is cut into quarters of a span, each of which starts with an Add. A
// quarter's keys go into layers of its own, which are forgotten a span after it
// closes. Layers are made as they are needed, so even traffic takes one for each
// quarter, and only a quarter that brings all n keys takes three.
const (
	quarters         = 4
	layersPerQuarter = 3
	windowLayers     = (quarters + 1) * layersPerQuarter

	minSpan = time.Microsecond
	maxSpan = 50 * 365 * 24 * time.Hour // so that sums of times cannot overflow
)

// A view is the state of a Window from one layer to the next.
type view struct {
	stack // at least one, which may be forgotten
	keys  uint64
	rate  float64
	span  time.Duration

	start time.Time // the layers' times count from here
	// What the wall clock read at start, or should have read if it was found to
	// have stepped back.
	wallStart time.Time
}

// NewWindow returns an empty filter that holds keys for the given span, with an
// error rate of at most p for up to n distinct keys in a span. It fails as [New]
// does, if p is below 1e-20, and if span is under a microsecond or over 50 years.
func NewWindow(n uint64, p float64, span time.Duration) (*Window, error) {
	if err := cmp.Or(checkLayered(n, p), checkSpan(span)); err != nil {
		return nil, fmt.Errorf("bloom: %w", err)
	}
	first, err := makeLayer((n-1)/layersPerQuarter+1, p/windowLayers, uint64(MaxBytes)/windowLayers)
	if err != nil {
		return nil, fmt.Errorf("bloom: a window for %d keys at error rate %v: %w", n, p, err)
	}
	first.closes = span / quarters
	now, w := time.Now(), new(Window)
	w.state.Store(&view{stack: newStack(first), keys: n, rate: p, span: span, start: now, wallStart: now.Round(0)})
	return w, nil
}

func checkSpan(span time.Duration) error {
	if span < minSpan || span > maxSpan {
		return fmt.Errorf("span %v is outside [%v, 50 years]", span, minSpan)
	}
	return nil
}

// load returns the present state. It is never nil.
func (w *Window) load() *view {
	if v := w.state.Load(); v != nil {
		return v
	}
	return &noView
}

var noView view

func (v *view) now() time.Duration { return time.Since(v.start) }

func (v *view) remembers(l *layer, now time.Duration) bool { return now < l.closes+v.span }

// remembered returns the layers that are not forgotten.
func (v *view) remembered(now time.Duration) layers {
	n := len(v.layers)
	for n > 0 && !v.remembers(v.layers[n-1], now) {
		n--
	}
	return v.layers[:n]
}

// Add adds key, or starts its span again, and reports whether it was absent
// before. True is always right. False is wrong at the filter's error rate.
//
// So a key that keeps coming is never forgotten. To let it through again once a
// span has passed, add it only when [Window.Contains] says no.
func (w *Window) Add(key []byte) (isNew bool) {
	h := hashOf(key)
	lock := w.locks.of(h)
	lock.Lock()
	defer lock.Unlock()
	v := w.load()
	if len(v.layers) == 0 {
		panic(errZero)
	}
	now := v.now()
	found := v.find(h)
	if found != nil && now < found.closes {
		return false
	}
	isNew = found == nil || !v.remembers(found, now)
	for now >= v.layers[0].closes || !v.layers[0].admit() && !v.quarterIsFull() {
		v = w.advance(v)
	}
	v.layers[0].addShared(h)
	return isNew
}

// quarterIsFull reports whether the newest quarter has all its layers.
func (v *view) quarterIsFull() bool {
	return len(v.layers) >= layersPerQuarter && v.layers[layersPerQuarter-1].closes == v.layers[0].closes
}

// advance returns the state that follows one whose newest layer takes no more keys.
func (w *Window) advance(v *view) *view {
	w.mu.Lock()
	defer w.mu.Unlock()
	if now := w.load(); now != v {
		return now
	}
	l, now := v.layers[0].emptied(), v.now()
	if l.closes = v.layers[0].closes; now >= l.closes {
		l.closes = now + v.span/quarters
	}
	next := *v
	next.stack = newStack(slices.Concat(layers{l}, v.remembered(now))...)
	w.state.Store(&next)
	return &next
}

// AddString is [Window.Add] for a string.
func (w *Window) AddString(key string) (isNew bool) { return w.Add(murmur.Bytes(key)) }

// Contains reports whether key was probably added within the window. False is
// always right. It costs one hash and about five cache misses, reads the clock
// only if it finds the key, and allocates nothing.
func (w *Window) Contains(key []byte) bool {
	h := hashOf(key)
	v := w.load()
	l := v.find(h)
	return l != nil && v.remembers(l, v.now())
}

// ContainsString is [Window.Contains] for a string.
func (w *Window) ContainsString(key string) bool { return w.Contains(murmur.Bytes(key)) }

// Clear removes every key in one step.
func (w *Window) Clear() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if v := *w.load(); len(v.layers) > 0 {
		l := v.layers[0].emptied()
		l.closes, v.stack = v.now()+v.span/quarters, newStack(l)
		w.state.Store(&v)
	}
}

// Span returns the span that the window was made with.
func (w *Window) Span() time.Duration { return w.load().span }

// Stats measures the filter, in time proportional to its size. Its ErrorRate is
// the sum of the layers', and EstimatedKeys counts a key once for each quarter of
// a span in which it was added.
func (w *Window) Stats() Stats {
	v := w.load()
	stats := Stats{Bits: 8 * v.layers.bytes(), Capacity: v.keys, TargetRate: v.rate}
	v.remembered(v.now()).measure(&stats)
	return stats
}
