package quadtree

import (
	"fmt"
	"iter"
	"time"
)

// Fences holds moving objects and zones, each by ID, and reports when an object
// enters or leaves a zone. It has the searches of a [Tracker].
//
// An object is in a zone while the zone's polygon contains its latest position.
// Every call that changes this returns a [Crossing], whether it was the object or the
// zone that changed. So for each object and zone, the crossings alternate: entered,
// left, entered. Within one result, the crossings that leave come first.
//
// The zero Fences is empty and ready to use, and must not be copied after use.
// Goroutines may share it: searches run together, and changes take turns. If several
// goroutines make changes, and their crossings must reach one log or queue in order,
// hold a mutex from each call until its result has been sent.
//
// If K or Z is an interface type, its values must be valid map keys.
type Fences[K, Z comparable] struct {
	byPointer
	lockedGlobe[K]
	objects objectQueue[K]
	zones   zoneIndex[Z] // which of them an object is in is never stored, so it cannot go stale
}

// A Crossing says that an object entered a zone, or left it.
type Crossing[K, Z comparable] struct {
	ID      K
	Zone    Z
	Entered bool
}

// Move puts an object at a position, and adds it if it is new. It returns the zones
// that the object left and entered. The object's age starts again, even if its
// position is the same. It returns an error, and changes nothing, if the position is
// off the globe or id is not equal to itself, as a NaN is not.
//
// It costs about as much as [Tracker.Set] and [Zones.AppendAt] together. When nothing
// is crossed, it allocates only if a cell of the tree must grow, shrink or split.
func (f *Fences[K, Z]) Move(id K, at LatLon) ([]Crossing[K, Z], error) {
	if err := checkObject(id, at); err != nil {
		return nil, fmt.Errorf("quadtree: %w", err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	now := f.objects.now()
	o := f.objects.byID[id]
	if o == nil {
		f.objects.add(&tracked[K]{id: id, at: at, moved: now})
		f.globe.index.insert(&world, toPoint(at), id)
		return f.appendAll(nil, id, at, true), nil
	}
	from := o.at
	f.objects.move(o, at, now)
	f.globe.index.move(&world, toPoint(from), toPoint(at), id)
	var left, entered []Crossing[K, Z]
	f.zones.crossed(from, at, func(z Z, in bool) {
		if in {
			entered = append(entered, Crossing[K, Z]{id, z, true})
		} else {
			left = append(left, Crossing[K, Z]{id, z, false})
		}
	})
	return append(left, entered...), nil
}

// appendAll appends a crossing for every zone that holds a position.
func (f *Fences[K, Z]) appendAll(dst []Crossing[K, Z], id K, at LatLon, entered bool) []Crossing[K, Z] {
	for _, z := range f.zones.appendAt(make([]Z, 0, 8), at) {
		dst = append(dst, Crossing[K, Z]{id, z, entered})
	}
	return dst
}

// Get returns the position of an object, in constant time.
func (f *Fences[K, Z]) Get(id K) (LatLon, bool) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if o := f.objects.byID[id]; o != nil {
		return o.at, true
	}
	return LatLon{}, false
}

// Delete removes an object, which leaves every zone that it was in. It takes amortised
// O(depth) time. Memory is given back as objects are deleted.
func (f *Fences[K, Z]) Delete(id K) []Crossing[K, Z] {
	f.mu.Lock()
	defer f.mu.Unlock()
	if o := f.objects.byID[id]; o != nil {
		return f.remove(nil, o)
	}
	return nil
}

// Expire deletes the objects whose last Move was at least age ago. It returns their
// IDs, oldest first, and the zones that they left. Its time follows the number that
// expire. Nothing expires by itself, so call it from a ticker.
func (f *Fences[K, Z]) Expire(age time.Duration) (gone []K, left []Crossing[K, Z]) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := f.objects.now()
	for o := f.objects.oldest; o != nil && now-o.moved >= age; o = f.objects.oldest {
		gone, left = append(gone, o.id), f.remove(left, o)
	}
	return gone, left
}

// remove deletes an object, and appends its crossings to dst.
func (f *Fences[K, Z]) remove(dst []Crossing[K, Z], o *tracked[K]) []Crossing[K, Z] {
	f.objects.remove(o)
	f.globe.Delete(o.at, o.id)
	return f.appendAll(dst, o.id, o.at, false)
}

// SetZone adds a zone or replaces its polygon. Objects that only the old polygon holds
// leave the zone, and those that only p holds enter it. Its time follows the size of p
// and the number of objects in or near the two polygons. It ignores an ID that is not
// equal to itself, as a NaN is not.
func (f *Fences[K, Z]) SetZone(z Z, p *Polygon) []Crossing[K, Z] {
	patches := appendPatches(make([]patch, 0, usualPatches), p.region())
	f.mu.Lock()
	defer f.mu.Unlock()
	old := f.zones.zones[z].polygon
	if !f.zones.set(z, p, patches) {
		return nil
	}
	return f.redraw(z, old, p)
}

// DeleteZone removes a zone, and every object in it leaves. Its time follows the
// number of objects in or near the zone.
func (f *Fences[K, Z]) DeleteZone(z Z) []Crossing[K, Z] {
	f.mu.Lock()
	defer f.mu.Unlock()
	old := f.zones.zones[z].polygon
	f.zones.delete(z)
	return f.redraw(z, old, nil)
}

// redraw returns the crossings of a zone whose polygon has changed. Either may be nil.
func (f *Fences[K, Z]) redraw(z Z, old, p *Polygon) (crossings []Crossing[K, Z]) {
	for at, id := range f.globe.InPolygon(old) {
		if !p.Contains(at) {
			crossings = append(crossings, Crossing[K, Z]{id, z, false})
		}
	}
	for at, id := range f.globe.InPolygon(p) {
		if !old.Contains(at) {
			crossings = append(crossings, Crossing[K, Z]{id, z, true})
		}
	}
	return crossings
}

// Zones yields every zone, as [Zones.All] does. Pass a zone's polygon to InPolygon
// to learn which objects are in it.
func (f *Fences[K, Z]) Zones() iter.Seq2[Z, *Polygon] { return f.zones.all(&f.mu) }
