package consistent

import (
	"iter"
	"math/bits"
)

// A circle is a sorted list of points, stretched so that it is its own index.
// Points that collide are in the order of Placement.winsTie.
//
// It is cut into equal sectors, as many as there can be owners. A sector's points
// agree in as many top bits of their position as an owner's number has, so a slot
// leaves those out and holds a whole point in 32 bits:
//
//	| offset within the sector | owner |
//
// A sector has about two slots for each point, and an offset's home is the slot
// that lies as far along them as the offset lies along the sector. Each point
// sits in its home, or just after if earlier points have taken it. A gap holds
// a copy of the next point:
//
//	points      12 31 33 58
//	home for    0.. 10.. 20.. 30.. 40.. 50.. 60.. 70..
//	slots       12  12   31   31   33   58   end  end
//
// So the first point at or after a position is in its home or, on average, half
// a slot further: one cache miss, however large the ring. An end marker has the
// last offset and the owner of the next point clockwise, which joins the sectors.
type circle struct {
	slots     []uint32
	starts    []int32 // each sector's first slot, and then the number of slots
	ends      []int32 // each sector's first end marker
	homes     int32   // the slots of a sector that are some offset's home
	ownerBits uint8   // at most 24, as there are at most MaxPoints nodes
	ownerMask uint32
	laidOut   int // the number of points that the homes were made for
}

const (
	probeSlots = 4  // slots that find compares without branching
	spareSlots = 12 // at the end of a sector, for points that edits push there
)

// newCircle lays out sorted points, whose owners are less than nodes.
func newCircle(points []point, nodes int) circle {
	if len(points) == 0 {
		return circle{}
	}
	ownerBits := bits.Len(uint(nodes - 1))
	c := circle{
		starts: make([]int32, 1<<ownerBits+1), ends: make([]int32, 1<<ownerBits),
		homes:     int32((2*len(points)-1)>>ownerBits + 1),
		ownerBits: uint8(ownerBits), ownerMask: 1<<ownerBits - 1, laidOut: len(points),
	}
	for _, p := range points {
		sector, offset := c.split(p.position())
		c.ends[sector] = max(c.ends[sector], c.home(offset)) + 1
	}
	for sector, used := range c.ends {
		c.starts[sector+1] = c.starts[sector] + max(used+1, c.homes+probeSlots-1) + min(c.homes/4, spareSlots)
		c.ends[sector] += c.starts[sector]
	}
	c.slots = make([]uint32, c.starts[len(c.ends)])
	next := 0
	for sector, end := range c.ends {
		slots := c.slots[c.starts[sector]:end]
		for i := range slots {
			_, offset := c.split(points[next].position())
			slots[i] = offset | uint32(points[next].owner())
			next += btoi(int(c.home(offset)) <= i)
		}
	}
	c.markEnds()
	return c
}

// markEnds fills the slots after each sector's last point.
func (c *circle) markEnds() {
	first := 0
	for c.ends[first] == c.starts[first] {
		first++
	}
	next := c.slots[c.starts[first]]
	for sector := len(c.ends) - 1; sector >= 0; sector-- {
		for slot := c.ends[sector]; slot < c.starts[sector+1]; slot++ {
			c.slots[slot] = next | ^c.ownerMask
		}
		next = c.slots[c.starts[sector]]
	}
}

// split returns a position's sector, and its offset as a slot would hold it.
func (c *circle) split(position uint32) (sector int, offset uint32) {
	wide := uint64(position) << (c.ownerBits % 32)
	return int(wide >> 32), uint32(wide)
}

// home returns the home of an offset, counted from the start of its sector.
func (c *circle) home(offset uint32) int32 { return int32(uint64(offset) * uint64(c.homes) >> 32) }

func (c *circle) offset(slot int) uint32 { return c.slots[slot] &^ c.ownerMask }
func (c *circle) owner(slot int) int     { return int(c.slots[slot] & c.ownerMask) }

// position returns the position in one of a sector's slots.
func (c *circle) position(sector, slot int) uint32 {
	return uint32((uint64(sector)<<32 | uint64(c.slots[slot])) >> (c.ownerBits % 32))
}

// find returns the slot of the first point at or after a key's position, or of
// an end marker. The circle must not be empty.
func (c *circle) find(position uint64) (slot int) {
	sector, offset := c.split(uint32(position >> 32))
	home, key := int(c.starts[sector]+c.home(offset)), uint64(offset)
	// Count the slots that lie before the key, by the sign of the difference.
	// A loop's exit would be mispredicted, which costs more than the hash.
	w := (*[probeSlots]uint32)(c.slots[home : home+probeSlots])
	slot = home + int((uint64(w[0])-key)>>63+(uint64(w[1])-key)>>63+(uint64(w[2])-key)>>63+(uint64(w[3])-key)>>63)
	for c.slots[slot] < offset {
		slot++
	}
	return slot
}

// clockwise yields the owners of the points from a slot on, with repeats, round
// and round until the caller stops.
func (c *circle) clockwise(slot int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := slot; ; i++ {
			if i >= len(c.slots) {
				i = 0
			}
			if !yield(c.owner(i)) {
				return
			}
		}
	}
}

// renumbered returns the points in order, with owner i changed to owners[i].
// It leaves out those whose new owner is negative. At most size may remain,
// and the result has the capacity for that many.
func (c *circle) renumbered(owners []int, size int) []point {
	points, n := make([]point, size+1), 0
	previous := newPoint(0, -1) // no point that is kept
	for sector, end := range c.ends {
		for slot := int(c.starts[sector]); slot < int(end); slot++ {
			owner := owners[c.owner(slot)]
			p := newPoint(c.position(sector, slot), owner)
			points[n] = p
			n += btoi(owner >= 0) & btoi(p != previous)
			previous = p
		}
	}
	return points[:n]
}

// btoi returns 1 for true, and compiles to no branch. The processor cannot
// predict whether a slot is a gap, so a branch on that would be slow.
func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}
