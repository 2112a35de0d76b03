package consistent

import (
	"iter"
	"math"
	"math/bits"
)

// A point holds a 32-bit position above the number of its owner.
type point uint64

func newPoint(position uint32, owner int) point { return point(position)<<32 | point(owner) }

func (p point) position() uint32 { return uint32(p >> 32) }
func (p point) owner() int       { return int(uint32(p)) }

// A circle is a sorted list of points, stretched so that it is its own index.
// Points that collide are in order of their owners' names.
//
// There are about two slots for each point, and a position's home is the slot that
// lies as far along the table as the position lies round the circle. Each point
// sits in its home, or just after if earlier points have taken it. A gap holds
// a copy of the next point:
//
//	points      12 31 33 58
//	home for    0.. 10.. 20.. 30.. 40.. 50.. 60.. 70..
//	slots       12  12   31   31   33   58   end  end
//
// So the first point at or after a position is in its home or, on average, half
// a slot further: one cache miss, however large the ring. The end marker lies
// after every position and has the first point's owner, which closes the circle.
//
// A search compares only positions that are a few slots apart, so their top
// bits are redundant. A slot therefore fits in 32 bits, which keeps twice as
// many in the cache:
//
//	| home, modulo 16 | how far into that home, rounded down | owner |
//
// The exact positions lie aside, for a search that ends in a tie or goes far.
type circle struct {
	slots     []uint32
	positions []uint32 // by slot
	ownerMask uint32   // at most 24 bits, as there are at most MaxPoints nodes
	homes     int64    // number of slots that are some position's home
	end       int      // index of the first end marker
}

const (
	window   = 4 // slots that find compares without branching
	homeBits = 4 // enough to tell window+1 slots ahead from as many behind
)

// newCircle lays out sorted points, whose owners are less than nodes.
func newCircle(points []point, nodes int) circle {
	if len(points) == 0 {
		return circle{}
	}
	c := circle{homes: 2 * int64(len(points)), ownerMask: 1<<bits.Len(uint(nodes-1)) - 1}
	for _, p := range points {
		c.end = max(c.end, int(c.scale(p.position())>>32)) + 1
	}
	size := max(c.end, int(c.homes)) + window + 1
	c.slots, c.positions = make([]uint32, size), make([]uint32, size)
	next := 0
	for i := range c.end {
		p := points[next]
		c.set(i, p)
		next += one(c.scale(p.position())>>32 <= int64(i))
	}
	c.markEnd()
	return c
}

func (c *circle) markEnd() {
	for i := c.end; i < len(c.slots); i++ {
		c.set(i, newPoint(math.MaxUint32, c.owner(0)))
	}
}

// scale measures a position in slots, with 32 bits after the binary point.
// The whole part is its home.
func (c *circle) scale(position uint32) int64 { return int64(position) * c.homes }

// shorten cuts a scaled position down to the bits that a slot keeps.
func (c *circle) shorten(scaled int64) uint32 { return uint32(scaled>>homeBits) &^ c.ownerMask }

// set puts p in slot i. The keys that look there have homes from i-window to i,
// so a point beyond those is stored as if it were at their edge.
func (c *circle) set(i int, p point) {
	near := min(max(c.scale(p.position()), int64(i-window)<<32), int64(i+1)<<32)
	c.slots[i], c.positions[i] = c.shorten(near)|uint32(p.owner()), p.position()
}

func (c *circle) owner(slot int) int { return int(c.slots[slot] & c.ownerMask) }

// find returns the slot of the first point at or after a key's position, or of
// an end marker. The circle must not be empty.
func (c *circle) find(position uint64) (slot int) {
	exact := uint32(position >> 32)
	scaled := c.scale(exact)
	home, key := int(scaled>>32), c.shorten(scaled)
	// Count the slots that lie before the key, by the sign of the difference.
	// A loop's exit would be mispredicted, which costs more than the hash.
	w := (*[window]uint32)(c.slots[home : home+window])
	slot = home + int((w[0]-key)>>31+(w[1]-key)>>31+(w[2]-key)>>31+(w[3]-key)>>31)
	if int32(c.slots[slot]-key) <= int32(c.ownerMask) { // not clearly after the key
		for c.positions[slot] < exact {
			slot++
		}
	}
	return slot
}

// clockwise yields the owners of the points from a slot on, with repeats, round
// and round until the caller stops.
func (c *circle) clockwise(slot int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := slot; ; i++ {
			if i >= c.end {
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
	for i, position := range c.positions[:c.end] {
		owner := owners[c.owner(i)]
		p := newPoint(position, owner)
		points[n] = p
		n += one(owner >= 0) & one(p != previous)
		previous = p
	}
	return points[:n]
}

// sortByPosition returns the points in order of position, and keeps the order of
// those that collide. It is a radix sort, and uses its argument as scratch space.
func sortByPosition(points []point) []point {
	sorted := make([]point, len(points))
	for shift := 32; shift < 64; shift += 8 {
		var starts [256 + 1]int
		for _, p := range points {
			starts[int(uint8(p>>shift))+1]++
		}
		for digit := range 256 {
			starts[digit+1] += starts[digit]
		}
		for _, p := range points {
			digit := uint8(p >> shift)
			sorted[starts[digit]] = p
			starts[digit]++
		}
		points, sorted = sorted, points
	}
	return points
}

// merge adds the sorted points of b to those of a, and keeps the order.
func merge(a, b []point) []point {
	i := len(a) - 1
	a = append(a, b...)
	for j := len(b) - 1; j >= 0; j-- {
		for ; i >= 0 && a[i] > b[j]; i-- {
			a[i+j+1] = a[i]
		}
		a[i+j+1] = b[j]
	}
	return a
}

// one counts a condition without a branch. Whether a slot is a gap is as hard
// to predict as the toss of a coin.
func one(b bool) int {
	if b {
		return 1
	}
	return 0
}
