package bloom

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sysalgo/sysalgo/internal/murmur"
)

// A Window is a filter that forgets. It holds a key for at least its span after
// the key's last Add, and forgets it within a quarter of a span more.
//
// It is sized for n distinct keys in a span, whether they come evenly, in one burst
// or over and over. In a rush it adds layers, so its error rate stays at most p for
// up to 128 times n keys in every quarter of a span. Past that ceiling, or past
// [MaxBytes], it errs more often and [Window.Stats] reports Full. It never forgets early.
//
// Goroutines may share a Window. Lookups take no lock. When several goroutines
// add one key, at most one is told that it is new. A Window has no goroutine or
// timer: an Add releases the memory of what has been forgotten. It runs on the
// monotonic clock, so setting the time does not disturb it.
//
// Make one with [NewWindow], or load into the zero Window. Like a nil map, the zero
// Window is empty, and adding to it panics. A Window must not be copied.
type Window struct {
	byPointer
	shared[windowState]
}

// Time is cut into quarters of a span, each of which starts with an Add. A
// quarter's keys go into layers of its own, which are made as they are needed and
// are forgotten a span after it closes. Its first three layers take a third of n
// keys each. Each layer after those is for a rush, and doubles the quarter's room.
const (
	quarters    = 4
	usualLayers = 3 // in a quarter, at most
	rushLayers  = 7 // likewise

	// The shares of the error rate that one layer may use, with five quarters held.
	// Every layer is sized a hundredth under its share, which pays for the rush layers.
	usualShares = (quarters + 1) * usualLayers
	rushShares  = (quarters + 1) * rushLayers * 200

	minSpan = time.Microsecond
	maxSpan = 50 * 365 * 24 * time.Hour // so that sums of times cannot overflow
)

// A windowState is the state of a Window from one layer to the next.
type windowState struct {
	stack // it has at least one layer, which may be forgotten
	span  time.Duration

	start time.Time // the layers' times count from here
	// What the wall clock read at start, or should have read if it was found to
	// have stepped back.
	wallStart time.Time
}

func newWindowState(s stack, span time.Duration) *windowState {
	now := time.Now()
	return &windowState{stack: s, span: span, start: now, wallStart: now.Round(0)}
}

// NewWindow returns an empty filter that holds keys for the given span, with an
// error rate of at most p. n is the number of distinct keys in a usual span. It fails
// as [New] does, if p is below 1e-20, and if span is under a microsecond or over 50 years.
func NewWindow(n uint64, p float64, span time.Duration) (*Window, error) {
	if err := cmp.Or(checkRate(p, minLayeredRate), checkSpan(span)); err != nil {
		return nil, fmt.Errorf("bloom: %w", err)
	}
	n = max(n, 1)
	first, err := makeLayer((n-1)/usualLayers+1, p/usualShares, maxStackBytes/usualShares)
	if err != nil {
		return nil, fmt.Errorf("bloom: a window for %d keys at error rate %v: %w", n, p, err)
	}
	first.closes = span / quarters
	w := new(Window)
	w.state.Store(newWindowState(stack{n: n, p: p}.with(first), span))
	return w, nil
}

func checkSpan(span time.Duration) error {
	if span < minSpan || span > maxSpan {
		return fmt.Errorf("span %v is outside [%v, 50 years]", span, minSpan)
	}
	return nil
}

func (s *windowState) now() time.Duration { return time.Since(s.start) }

func (s *windowState) remembers(l *layer, now time.Duration) bool { return now < l.closes+s.span }

// remembered returns the layers that are not forgotten.
func (s *windowState) remembered(now time.Duration) layers {
	return s.layers.while(func(l *layer) bool { return s.remembers(l, now) })
}

// while returns the layers up to the first for which ok is false.
func (ls layers) while(ok func(*layer) bool) layers {
	n := 0
	for n < len(ls) && ok(ls[n]) {
		n++
	}
	return ls[:n]
}

// Add adds key, or starts its span again, and reports whether it was absent
// before. True is always right. False is wrong at the filter's error rate.
//
// So a key that keeps coming is never forgotten. To let it through again once a
// span has passed, add it only when [Window.Contains] says no.
func (w *Window) Add(key []byte) (isNew bool) {
	h := hashOf(key)
	lock := w.lockOf(h)
	lock.Lock()
	defer lock.Unlock()
	s := w.load()
	if len(s.layers) == 0 {
		panic(errZero)
	}
	now := s.now()
	found := s.find(h)
	if found != nil && now < found.closes {
		return false
	}
	isNew = found == nil || !s.remembers(found, now)
	for now >= s.layers[0].closes || !s.layers[0].admit() && !s.full {
		s = w.advance(s, windowState.next)
	}
	s.layers[0].addShared(h)
	return isNew
}

// next returns the state that follows one whose newest layer takes no more keys.
func (s windowState) next() windowState {
	now, closes := s.now(), s.layers[0].closes
	if now >= closes {
		closes = now + s.span/quarters
	}
	switch quarter := s.layers.while(func(l *layer) bool { return l.closes == closes }); {
	case len(quarter) < usualLayers:
		s.stack = s.with(slices.Concat(layers{s.firstLayer(closes)}, s.remembered(now))...)
	case len(quarter) < usualLayers+rushLayers:
		room, _ := quarter.size()
		s.stack = s.with(s.remembered(now)...).grown(max(room, minLayerKeys), s.p/rushShares)
	default:
		s.full = true
	}
	return s
}

// AddString is [Window.Add] for a string.
func (w *Window) AddString(key string) (isNew bool) { return w.Add(murmur.Bytes(key)) }

// Contains reports whether key was probably added within the window. False is always
// right. It costs one hash and a cache miss for each layer. Steady traffic makes five
// layers. It reads the clock only if it finds the key, and allocates nothing.
func (w *Window) Contains(key []byte) bool {
	h := hashOf(key)
	s := w.load()
	l := s.find(h)
	return l != nil && s.remembers(l, s.now())
}

// ContainsString is [Window.Contains] for a string.
func (w *Window) ContainsString(key string) bool { return w.Contains(murmur.Bytes(key)) }

// Clear removes every key in one step.
func (w *Window) Clear() {
	w.betweenAdds(func() {
		if s := *w.load(); len(s.layers) > 0 {
			s.stack = s.with(s.firstLayer(s.now() + s.span/quarters))
			w.state.Store(&s)
		}
	})
}

// Span returns the span that the window was made with.
func (w *Window) Span() time.Duration { return w.load().span }

// Stats measures the filter, in time proportional to its size. Its ErrorRate is
// the sum of the layers', and EstimatedKeys counts a key once for each quarter of
// a span in which it was added.
func (w *Window) Stats() Stats {
	s := w.load()
	return s.stats(s.remembered(s.now()))
}
