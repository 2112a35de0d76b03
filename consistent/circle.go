package consistent

import (
	"iter"
	"math"
	"math/bits"
)

// A point holds a 32-bit position above the index of its owner, so one load
// fetches both. Nodes are indexed in order of name, so points that collide sort
// by name.
type point uint64

func newPoint(position uint32, owner int) point { return point(position)<<32 | point(owner) }

func (p point) position() uint32 { return uint32(p >> 32) }
func (p point) owner() int       { return int(uint32(p)) }

// last returns the greatest 64-bit key position that is not past p.
func (p point) last() uint64 { return uint64(p) | math.MaxUint32 }

// A circle is a sorted list of points, stretched so that it is its own index.
//
// There are two slots for each point, and a position's home is the slot that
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
type circle struct {
	slots []point
	homes uint64 // number of slots that are some position's home
	end   int    // index of the first end marker
}

// window is the number of slots that find compares without branching.
const window = 4

// newCircle lays out the points of two sorted lists.
func newCircle(a, b []point) circle {
	if len(a)+len(b) == 0 {
		return circle{}
	}
	c := circle{homes: 2 * uint64(len(a)+len(b))}
	const overhang = 32 // room for points that are pushed past the last home
	slots := make([]point, 0, c.homes+overhang)
	for len(a)+len(b) > 0 {
		if len(a) == 0 || len(b) > 0 && b[0] < a[0] {
			a, b = b, a
		}
		p := a[0]
		a = a[1:]
		slots = append(slots, p)
		for home := c.home(p.position()); len(slots) <= home; {
			slots = append(slots, p)
		}
	}
	c.end = len(slots)
	for range max(int(c.homes)-c.end, 0) + window + 1 {
		slots = append(slots, newPoint(math.MaxUint32, slots[0].owner()))
	}
	c.slots = slots
	return c
}

func (c *circle) home(position uint32) int { return int(uint64(position) * c.homes >> 32) }

// find returns the first point at or after a key's position, or an end marker,
// and its slot. The circle must not be empty.
func (c *circle) find(position uint64) (p point, slot int) {
	key := newPoint(uint32(position>>32), 0)
	home := c.home(key.position())
	// A loop's exit would be mispredicted, which costs more than the hash.
	w := (*[window]point)(c.slots[home : home+window])
	i := stepIfLess(uint64(home), w[0], key)
	i = stepIfLess(i, w[1], key)
	i = stepIfLess(i, w[2], key)
	i = stepIfLess(i, w[3], key)
	for c.slots[i] < key {
		i++
	}
	return c.slots[i], int(i)
}

// stepIfLess adds one to i if a < b, in two instructions and with no branch.
func stepIfLess(i uint64, a, b point) uint64 {
	_, borrow := bits.Sub64(uint64(a), uint64(b), 0)
	i, _ = bits.Add64(i, 0, borrow)
	return i
}

// clockwise yields the owners of the points from a key's position on, with
// repeats, round and round until the caller stops.
func (c *circle) clockwise(position uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, i := c.find(position); ; i++ {
			if i >= c.end {
				i = 0
			}
			if !yield(c.slots[i].owner()) {
				return
			}
		}
	}
}

// appendRenumbered appends the points in order, with owner i changed to
// owners[i]. It leaves out those whose new owner is negative.
func (c *circle) appendRenumbered(dst []point, owners []int) []point {
	for i, p := range c.slots[:c.end] {
		if owner := owners[p.owner()]; owner >= 0 && (i == 0 || p != c.slots[i-1]) {
			dst = append(dst, newPoint(p.position(), owner))
		}
	}
	return dst
}
