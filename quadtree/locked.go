package quadtree

import (
	"iter"
	"sync"

	"github.com/sysalgo/sysalgo/internal/region"
)

// A lockedGlobe is a Globe of IDs that goroutines may share. Tracker and Fences
// embed one for its searches, and guard their other fields with its lock.
type lockedGlobe[K comparable] struct {
	mu    sync.RWMutex
	globe Globe[K]
}

// Len returns the number of objects, in constant time.
func (g *lockedGlobe[K]) Len() int {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.globe.Len()
}

// All yields every object, as InBox does.
func (g *lockedGlobe[K]) All() iter.Seq2[LatLon, K] {
	return g.InBox(Box{-90, -180, 90, 180})
}

// InBox is [Globe.InBox], but copies its results before it yields the first. So
// the loop body holds no lock, and may move and delete objects.
func (g *lockedGlobe[K]) InBox(b Box) iter.Seq2[LatLon, K] {
	return func(yield func(LatLon, K) bool) { yieldEach(g.copyArea(b, nil), yield) }
}

// InPolygon is [Globe.InPolygon], but copies its results as InBox does.
func (g *lockedGlobe[K]) InPolygon(p *Polygon) iter.Seq2[LatLon, K] {
	return func(yield func(LatLon, K) bool) { yieldEach(g.copyArea(Box(p.region().Bounds()), p.region()), yield) }
}

func (g *lockedGlobe[K]) copyArea(b Box, shape *region.Polygon) (items []item[K]) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if shape == nil { // a shape may hold few of the box's items
		items = make([]item[K], 0, g.globe.Count(b))
	}
	g.globe.walk(b, shape, func(p LatLon, id K) bool {
		items = append(items, item[K]{toPoint(p), id})
		return true
	})
	return items
}

func yieldEach[K comparable](items []item[K], yield func(LatLon, K) bool) {
	for _, it := range items {
		if !yield(toLatLon(it.point), it.value) {
			return
		}
	}
}

// Count is [Globe.Count].
func (g *lockedGlobe[K]) Count(b Box) int {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.globe.Count(b)
}

// Nearest is [Globe.Nearest].
func (g *lockedGlobe[K]) Nearest(p LatLon, k int) ([]Hit[LatLon, K], error) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.globe.Nearest(p, k)
}

// AppendNearest is [Globe.AppendNearest]. Keep runs while the objects are locked.
// So it must not call any method of the same value, nor take a lock that anyone
// holds while calling one: either can deadlock. Let it read atomic values, or take
// that lock before the search.
func (g *lockedGlobe[K]) AppendNearest(dst []Hit[LatLon, K], p LatLon, k int, radius float64, keep func(K) bool) ([]Hit[LatLon, K], error) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.globe.AppendNearest(dst, p, k, radius, keep)
}

// AppendWithin is [Globe.AppendWithin].
func (g *lockedGlobe[K]) AppendWithin(dst []Hit[LatLon, K], p LatLon, radius float64) ([]Hit[LatLon, K], error) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.globe.AppendWithin(dst, p, radius)
}
