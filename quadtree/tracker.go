package quadtree

import (
	"fmt"
	"iter"
	"maps"
)

// A Tracker holds the latest position of each of many moving objects, by ID.
// Its searches are those of [Globe], with the ID as the value. To learn when
// objects enter and leave areas, use [Fences].
//
// The zero Tracker is empty and ready to use, and must not be copied after use.
// Goroutines may share it: searches run together, and a change waits for them.
// Each search sees the objects as they were at one moment.
//
// If K is an interface type, its values must be valid map keys.
type Tracker[K comparable] struct {
	byPointer
	lockedGlobe[K]
	positions map[K]LatLon
	peak      int // the most objects that this map has held
}

// Set adds an object or moves it to p, in O(depth) time. A move within one cell
// is made in place. It returns an error, and leaves the object where it was, if
// p is off the globe or id is not equal to itself, as a NaN is not.
func (t *Tracker[K]) Set(id K, p LatLon) error {
	_, _, err := t.Swap(id, p)
	return err
}

// Swap is [Tracker.Set], and also returns where the object was. Moved is false if the
// object is new, and otherwise true, even if its position is the same.
func (t *Tracker[K]) Swap(id K, p LatLon) (old LatLon, moved bool, err error) {
	if err := checkObject(id, p); err != nil {
		return LatLon{}, false, fmt.Errorf("quadtree: %w", err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	old, moved = t.put(id, p)
	return old, moved, nil
}

func checkObject[K comparable](id K, p LatLon) error {
	if id != id { // true of a NaN, which could never be found again
		return fmt.Errorf("ID %v is not equal to itself", id)
	}
	_, err := checkLatLon(p)
	return err
}

// put is Swap, for a checked object and under the lock.
func (t *Tracker[K]) put(id K, p LatLon) (old LatLon, moved bool) {
	if t.positions == nil {
		t.positions = map[K]LatLon{}
	}
	old, moved = t.positions[id]
	t.positions[id] = p
	if moved {
		t.globe.index.move(&world, toPoint(old), toPoint(p), id)
	} else {
		t.globe.index.insert(&world, toPoint(p), id)
		t.peak = max(t.peak, len(t.positions))
	}
	return old, moved
}

// Load sets many objects at one moment, in O(depth) time for each. The last position of
// an ID counts. If they outnumber those already held, it is faster than Set. If Set
// would refuse any item, Load changes nothing, and the error gives that item's index.
// It reads all the items before it locks t, so they may come from t.
func (t *Tracker[K]) Load(items iter.Seq2[LatLon, K]) error {
	var objects []item[K]
	for p, id := range items {
		if err := checkObject(id, p); err != nil {
			return fmt.Errorf("quadtree: item %d: %w", len(objects), err)
		}
		objects = append(objects, item[K]{toPoint(p), id})
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(objects) <= len(t.positions) { // too few to pay for a rebuild
		for _, it := range objects {
			t.put(it.value, toLatLon(it.point))
		}
		return nil
	}
	positions := make(map[K]LatLon, len(objects))
	maps.Copy(positions, t.positions)
	for _, it := range objects {
		positions[it.value] = toLatLon(it.point)
	}
	t.positions, t.peak = positions, max(len(objects), len(positions))
	objects = objects[:0]
	for id, p := range positions {
		objects = append(objects, item[K]{toPoint(p), id})
	}
	t.globe.index.reset(build(world, objects))
	return nil
}

// Get returns the position of an object, in constant time.
func (t *Tracker[K]) Get(id K) (LatLon, bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	p, ok := t.positions[id]
	return p, ok
}

// Delete removes an object and reports whether it was there, in amortised O(depth)
// time. Memory is given back as objects are deleted.
func (t *Tracker[K]) Delete(id K) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	p, ok := t.positions[id]
	if !ok {
		return false
	}
	delete(t.positions, id)
	t.globe.Delete(p, id)
	t.positions, t.peak = shrunk(t.positions, t.peak)
	return true
}

// shrunk copies a map that has fallen far below its peak size, since a Go map
// never shrinks, nor does its clone. It returns the map to use, and its peak.
func shrunk[K comparable, V any](m map[K]V, peak int) (map[K]V, int) {
	if len(m) >= peak/4 {
		return m, peak
	}
	smaller := make(map[K]V, len(m))
	maps.Copy(smaller, m)
	return smaller, len(m)
}

// Clear removes every object and frees the memory, in constant time.
func (t *Tracker[K]) Clear() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.positions, t.peak = nil, 0
	t.globe.Clear()
}
