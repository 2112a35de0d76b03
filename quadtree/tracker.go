package quadtree

import (
	"fmt"
	"iter"
	"maps"
	"sync"
)

// A Tracker holds the latest position of each of many moving objects, by ID.
// Its searches are those of [Globe], with the ID as the value.
//
// The zero Tracker is empty and ready to use, and must not be copied after use.
// Goroutines may share it: searches run together, and a change waits for them.
// Each search sees the objects as they were at one moment.
//
// If K is an interface type, its values must be fit to be map keys.
type Tracker[K comparable] struct {
	mu        sync.RWMutex
	positions map[K]LatLon
	peak      int // the most objects that this map has held
	globe     Globe[K]
}

// Set adds an object or moves it to p, in O(depth) time. A move within one cell
// is made in place. It returns an error, and leaves the object where it was, if
// p is off the globe or id is not equal to itself, as a NaN is not.
func (t *Tracker[K]) Set(id K, p LatLon) error {
	to, err := p.check()
	if err != nil {
		return fmt.Errorf("quadtree: %w", err)
	}
	if id != id { // true of a NaN, which could never be found again
		return fmt.Errorf("quadtree: ID %v is not equal to itself", id)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.positions == nil {
		t.positions = map[K]LatLon{}
	}
	from, known := t.positions[id]
	t.positions[id] = p
	if known {
		if from == p || t.globe.index.moveInPlace(from.point(), to, id) {
			return nil
		}
		t.globe.Delete(from, id)
	}
	t.globe.index.insert(&world, to, id)
	t.peak = max(t.peak, len(t.positions))
	return nil
}

// Get returns the position of an object, in constant time.
func (t *Tracker[K]) Get(id K) (LatLon, bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	p, ok := t.positions[id]
	return p, ok
}

// Delete removes an object and reports whether it was there, in amortised
// O(depth) time. Memory follows the number of objects down.
func (t *Tracker[K]) Delete(id K) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	p, ok := t.positions[id]
	if !ok {
		return false
	}
	delete(t.positions, id)
	t.globe.Delete(p, id)
	if n := len(t.positions); n < t.peak/4 { // a Go map never shrinks, nor does its clone
		smaller := make(map[K]LatLon, n)
		maps.Copy(smaller, t.positions)
		t.positions, t.peak = smaller, n
	}
	return true
}

// Len returns the number of objects, in constant time.
func (t *Tracker[K]) Len() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.globe.Len()
}

// Clear removes every object and frees the memory, in constant time.
func (t *Tracker[K]) Clear() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.positions, t.peak = nil, 0
	t.globe.Clear()
}

// All yields every object, as InBox does.
func (t *Tracker[K]) All() iter.Seq2[LatLon, K] {
	return t.InBox(Box{-90, -180, 90, 180})
}

// InBox is [Globe.InBox], but copies its results before it yields the first. So
// the loop body holds no lock, and may call any method of t.
func (t *Tracker[K]) InBox(b Box) iter.Seq2[LatLon, K] {
	return func(yield func(LatLon, K) bool) {
		for _, it := range t.copyBox(b) {
			if !yield(toLatLon(it.point), it.value) {
				return
			}
		}
	}
}

func (t *Tracker[K]) copyBox(b Box) []item[K] {
	t.mu.RLock()
	defer t.mu.RUnlock()
	items := make([]item[K], 0, t.globe.Count(b))
	for p, id := range t.globe.InBox(b) {
		items = append(items, item[K]{p.point(), id})
	}
	return items
}

// Count is [Globe.Count].
func (t *Tracker[K]) Count(b Box) int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.globe.Count(b)
}

// Nearest is [Globe.Nearest].
func (t *Tracker[K]) Nearest(p LatLon, k int) ([]Hit[LatLon, K], error) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.globe.Nearest(p, k)
}

// AppendNearest is [Globe.AppendNearest]. Keep runs while t is locked, so it must
// not call any method of t.
func (t *Tracker[K]) AppendNearest(dst []Hit[LatLon, K], p LatLon, k int, radius float64, keep func(K) bool) ([]Hit[LatLon, K], error) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.globe.AppendNearest(dst, p, k, radius, keep)
}

// AppendWithin is [Globe.AppendWithin].
func (t *Tracker[K]) AppendWithin(dst []Hit[LatLon, K], p LatLon, radius float64) ([]Hit[LatLon, K], error) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.globe.AppendWithin(dst, p, radius)
}
