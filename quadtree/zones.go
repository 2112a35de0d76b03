package quadtree

import (
	"iter"
	"maps"
	"math/bits"
	"slices"
	"sync"

	"github.com/sysalgo/sysalgo/internal/region"
)

// Zones holds polygons by ID, and finds those that contain a position: delivery
// areas, geofences, countries. They may overlap.
//
// The zero Zones is empty and ready to use, and must not be copied after use.
// Goroutines may share it: searches run together, and a change waits for them.
// Each search sees the zones as they were at one moment.
//
// If K is an interface type, its values must be valid map keys.
type Zones[K comparable] struct {
	byPointer
	mu sync.RWMutex
	zoneIndex[K]
}

// A zoneIndex is a Zones without the lock.
type zoneIndex[K comparable] struct {
	zones   map[K]zone
	peak    int // the most zones that this map has held
	cells   cellTable[zoneEntry[K]]
	atDepth [maxZoneDepth + 1]int // how many patches are there
	depths  uint16                // a bit for each depth that has any
}

// The layout.
//
// A zone is cut into patches: the few cells of a quadtree, all at one depth, that
// it touches. Each is listed under its cell. The cells are in a hash table and not
// linked into a tree, so a search can ask for its position's cell at every depth at
// once, and wait for memory once. It asks a polygon only if the patch's bits say
// that an edge is near.

type zone struct {
	polygon *Polygon
	slots   []slot
}

// A slot is where a patch is listed.
type slot struct {
	cell  zoneCell
	index int
}

type zoneEntry[K comparable] struct {
	raster
	shape *region.Polygon
	id    K
}

// holds reports whether the zone holds a position, given its pixel in the entry's cell.
func (e *zoneEntry[K]) holds(pixel uint64, at LatLon) bool {
	return e.filled&pixel != 0 || e.touched&pixel != 0 && e.shape.Contains(at)
}

// Set adds a zone or replaces its polygon. Its amortised time follows the size of
// p, not the number of zones, and p is cut into cells before z is locked. It ignores
// an ID that is not equal to itself, as a NaN is not.
func (z *Zones[K]) Set(id K, p *Polygon) {
	patches := appendPatches(make([]patch, 0, usualPatches), p.region())
	z.mu.Lock()
	defer z.mu.Unlock()
	z.set(id, p, patches)
}

// set is Set, given the patches of p. It reports false if it ignores the ID.
func (z *zoneIndex[K]) set(id K, p *Polygon, patches []patch) bool {
	if id != id { // it could never be found again
		return false
	}
	if z.zones == nil {
		z.zones = map[K]zone{}
	}
	z.removePatches(z.zones[id].slots)
	shape, slots := p.region(), make([]slot, len(patches))
	for i, patch := range patches {
		list := z.cells.getOrAdd(patch.cell)
		slots[i] = slot{patch.cell, len(*list)}
		*list = append(*list, zoneEntry[K]{patch.raster, shape, id})
		z.count(patch.cell.depth(), 1)
	}
	z.zones[id] = zone{p, slots}
	z.peak = max(z.peak, len(z.zones))
	return true
}

func (z *zoneIndex[K]) count(depth, patches int) {
	z.atDepth[depth] += patches
	z.depths = z.depths&^(1<<depth) | uint16(bit(z.atDepth[depth] > 0))<<depth
}

// removePatches takes a zone's patches out. The last entry of each list fills the gap,
// so the cost does not depend on how many zones share the cell.
func (z *zoneIndex[K]) removePatches(slots []slot) {
	for _, s := range slots {
		list := z.cells.getOrAdd(s.cell)
		last := len(*list) - 1
		moved := (*list)[last]
		(*list)[s.index] = moved
		others := z.zones[moved.id].slots
		others[slices.Index(others, slot{s.cell, last})].index = s.index
		if *list = slices.Delete(*list, last, last+1); last == 0 {
			z.cells.delete(s.cell)
		} else if last <= cap(*list)/4 {
			*list = slices.Clone(*list)
		}
		z.count(s.cell.depth(), -1)
	}
}

// Get returns the polygon of a zone, in constant time.
func (z *Zones[K]) Get(id K) (*Polygon, bool) {
	z.mu.RLock()
	defer z.mu.RUnlock()
	found, ok := z.zones[id]
	return found.polygon, ok
}

// Delete removes a zone and reports whether it was there. It takes amortised constant
// time. Memory is given back as zones are deleted.
func (z *Zones[K]) Delete(id K) bool {
	z.mu.Lock()
	defer z.mu.Unlock()
	return z.delete(id)
}

func (z *zoneIndex[K]) delete(id K) bool {
	found, ok := z.zones[id]
	if !ok {
		return false
	}
	z.removePatches(found.slots)
	delete(z.zones, id)
	z.zones, z.peak = shrunk(z.zones, z.peak)
	return true
}

// Len returns the number of zones, in constant time.
func (z *Zones[K]) Len() int {
	z.mu.RLock()
	defer z.mu.RUnlock()
	return len(z.zones)
}

// All yields every zone, in no promised order and in O(n) time. It copies the list
// before it yields the first, so the loop body may call any method of z.
func (z *Zones[K]) All() iter.Seq2[K, *Polygon] { return z.all(&z.mu) }

// all is All, given the lock that guards z.
func (z *zoneIndex[K]) all(mu *sync.RWMutex) iter.Seq2[K, *Polygon] {
	return func(yield func(K, *Polygon) bool) {
		mu.RLock()
		zones := maps.Clone(z.zones)
		mu.RUnlock()
		for id, found := range zones {
			if !yield(id, found.polygon) {
				return
			}
		}
	}
}

// AppendAt appends to dst the ID of each zone whose polygon contains a position,
// once and in no promised order. A position that is off the globe is in none.
//
// It takes a step for each zone that lies within about its own size of the
// position, and looks at edges only where one is near. It allocates nothing if dst
// has room.
func (z *Zones[K]) AppendAt(dst []K, at LatLon) []K {
	if !world.holds(toPoint(at)) {
		return dst
	}
	z.mu.RLock()
	dst = z.appendAt(dst, at)
	z.mu.RUnlock()
	return dst
}

// appendAt is AppendAt, for a position on the globe.
func (z *zoneIndex[K]) appendAt(dst []K, at LatLon) []K {
	row, col := zoneRow(at.Lat), zoneCol(at.Lon)
	if z.cells.used > cachedCells {
		z.prefetch(row, col)
	}
	// The polygons are asked last, which gives their memory time to arrive.
	var buf [8]*zoneEntry[K]
	undecided := buf[:0]
	for depths := z.depths; depths != 0; depths &= depths - 1 {
		depth := bits.TrailingZeros16(depths)
		list, pixel := z.cells.get(zoneCellAt(row, col, depth)), pixelAt(row, col, depth)
		for i := range list {
			switch e := &list[i]; {
			case e.touched&pixel == 0:
			case e.filled&pixel != 0:
				dst = append(dst, e.id)
			default:
				prefetchShape(e.shape)
				if undecided = append(undecided, e); len(undecided) == len(buf) {
					dst, undecided = appendContaining(dst, undecided, at), buf[:0]
				}
			}
		}
	}
	return appendContaining(dst, undecided, at)
}

// cachedCells is the most cells that are likely to stay in the processor's cache.
const cachedCells = 1 << 14

// prefetch asks for the buckets of a position at every depth, then for their lists.
func (z *zoneIndex[K]) prefetch(row, col uint32) {
	for depths := z.depths; depths != 0; depths &= depths - 1 {
		z.cells.prefetch(zoneCellAt(row, col, bits.TrailingZeros16(depths)))
	}
	for depths := z.depths; depths != 0; depths &= depths - 1 {
		prefetchSlice(z.cells.get(zoneCellAt(row, col, bits.TrailingZeros16(depths))))
	}
}

// appendContaining asks the entries' polygons about a position.
func appendContaining[K comparable](dst []K, entries []*zoneEntry[K], at LatLon) []K {
	for _, e := range entries {
		if e.shape.Contains(at) {
			dst = append(dst, e.id)
		}
	}
	return dst
}

// crossed reports each zone that holds just one end of a move, and whether that is
// the new end. Most moves start and end in one cell, whose list is then read once.
func (z *zoneIndex[K]) crossed(from, to LatLon, report func(id K, entered bool)) {
	fromRow, fromCol, toRow, toCol := zoneRow(from.Lat), zoneCol(from.Lon), zoneRow(to.Lat), zoneCol(to.Lon)
	for depths := z.depths; depths != 0; depths &= depths - 1 {
		depth := bits.TrailingZeros16(depths)
		fromCell, fromPixel := zoneCellAt(fromRow, fromCol, depth), pixelAt(fromRow, fromCol, depth)
		toCell, toPixel := zoneCellAt(toRow, toCol, depth), pixelAt(toRow, toCol, depth)
		list := z.cells.get(toCell)
		if fromCell == toCell {
			for i := range list {
				if e := &list[i]; e.touched&(fromPixel|toPixel) != 0 {
					if in := e.holds(toPixel, to); in != e.holds(fromPixel, from) {
						report(e.id, in)
					}
				}
			}
			continue
		}
		for _, e := range z.cells.get(fromCell) {
			if e.holds(fromPixel, from) && !e.shape.Contains(to) {
				report(e.id, false)
			}
		}
		for _, e := range list {
			if e.holds(toPixel, to) && !e.shape.Contains(from) {
				report(e.id, true)
			}
		}
	}
}
