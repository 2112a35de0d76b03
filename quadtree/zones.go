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
// If K is an interface type, its values must be fit to be map keys.
type Zones[K comparable] struct {
	mu    sync.RWMutex
	zones map[K]zone
	peak  int // the most zones that this map has held
	root  zoneNode[K]
}

// The layout.
//
// The nodes are the cells of a quadtree over the globe, with two halvings to a
// step. A zone is cut into patches, which are the cells that it touches at one
// depth: a few, or a few hundred if it has many vertices. Each is listed in its
// node. A search reads the lists on the way down to its position, and asks the
// polygon only if a patch's bits say that an edge is near.

type zone struct {
	polygon *Polygon
	slots   []slot
}

// A slot is where a patch is listed.
type slot struct {
	cell  zoneCell
	index int32
}

type zoneNode[K comparable] struct {
	present uint16 // a bit for each of the 16 children that exists
	kids    []zoneNode[K]
	entries []zoneEntry[K]
}

type zoneEntry[K comparable] struct {
	raster
	shape *region.Polygon
	id    K
}

// place returns where in kids a child is or would be, and whether it exists.
func (n *zoneNode[K]) place(child uint32) (int, bool) {
	mask := uint32(1) << (child & 15)
	return bits.OnesCount32(uint32(n.present) & (mask - 1)), uint32(n.present)&mask != 0
}

// Set adds a zone or replaces its polygon. Its time follows the size of p and of
// the polygon that it replaces, not the number of zones, and searches wait for only
// a small part of it. It ignores an ID that is not equal to itself, as a NaN is not.
func (z *Zones[K]) Set(id K, p *Polygon) {
	if id != id { // it could never be found again
		return
	}
	shape := p.region()
	patches := patchesOf(shape)
	slots := make([]slot, len(patches))

	z.mu.Lock()
	defer z.mu.Unlock()
	if z.zones == nil {
		z.zones = map[K]zone{}
	}
	z.unlist(z.zones[id].slots)
	for i, patch := range patches {
		n := z.root.reach(patch.cell)
		slots[i] = slot{patch.cell, int32(len(n.entries))}
		n.entries = append(n.entries, zoneEntry[K]{patch.raster, shape, id})
	}
	z.zones[id] = zone{p, slots}
	z.peak = max(z.peak, len(z.zones))
}

// reach returns the node of a cell, and makes it if need be.
func (n *zoneNode[K]) reach(c zoneCell) *zoneNode[K] {
	for depth := range c.depth {
		child := c.childAt(depth)
		i, ok := n.place(child)
		if !ok {
			n.kids = slices.Insert(n.kids, i, zoneNode[K]{})
			n.present |= 1 << child
		}
		n = &n.kids[i]
	}
	return n
}

// unlist takes a zone's patches out. The last entry of each list fills the gap,
// so the cost does not depend on how many zones share the cell.
func (z *Zones[K]) unlist(slots []slot) {
	for _, s := range slots {
		n := z.root.reach(s.cell)
		last := len(n.entries) - 1
		n.entries[s.index] = n.entries[last]
		others := z.zones[n.entries[last].id].slots
		others[slices.Index(others, slot{s.cell, int32(last)})].index = s.index
		if n.entries = slices.Delete(n.entries, last, last+1); last <= cap(n.entries)/4 {
			n.entries = append([]zoneEntry[K](nil), n.entries...)
		}
		if last == 0 {
			z.root.prune(s.cell, 0)
		}
	}
}

// prune drops the empty nodes on the way from n, at some depth, down to a cell.
func (n *zoneNode[K]) prune(c zoneCell, depth uint8) {
	if depth == c.depth {
		return
	}
	child := c.childAt(depth)
	i, _ := n.place(child)
	kid := &n.kids[i]
	if kid.prune(c, depth+1); kid.present == 0 && len(kid.entries) == 0 {
		n.kids = slices.Delete(n.kids, i, i+1)
		n.present &^= 1 << child
	}
}

// Get returns the polygon of a zone, in constant time.
func (z *Zones[K]) Get(id K) (*Polygon, bool) {
	z.mu.RLock()
	defer z.mu.RUnlock()
	found, ok := z.zones[id]
	return found.polygon, ok
}

// Delete removes a zone and reports whether it was there. Its amortised time
// follows the size of that zone alone. Memory follows the number of zones down.
func (z *Zones[K]) Delete(id K) bool {
	z.mu.Lock()
	defer z.mu.Unlock()
	found, ok := z.zones[id]
	if !ok {
		return false
	}
	z.unlist(found.slots)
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
func (z *Zones[K]) All() iter.Seq2[K, *Polygon] {
	return func(yield func(K, *Polygon) bool) {
		z.mu.RLock()
		zones := maps.Clone(z.zones)
		z.mu.RUnlock()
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
	if !world.holds(at.point()) {
		return dst
	}
	row, col := zoneRow(at.Lat), zoneCol(at.Lon)
	z.mu.RLock()
	defer z.mu.RUnlock()
	for n := &z.root; ; row, col = row<<stepBits, col<<stepBits {
		dot := uint64(1) << topCell(row, col, rasterBits)
		for i := range n.entries {
			e := &n.entries[i]
			if e.touched&dot != 0 && (e.filled&dot != 0 || e.shape.Contains(region.Point(at))) {
				dst = append(dst, e.id)
			}
		}
		i, ok := n.place(topCell(row, col, stepBits))
		if !ok {
			return dst
		}
		n = &n.kids[i]
	}
}
