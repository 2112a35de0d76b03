package consistent

import "slices"

// A change to a few nodes edits a copy of the circle, which is many times faster
// than to lay it out again. The number of homes stays, so the table may become
// this much fuller or emptier than its usual half.
const minFill, maxFill = 0.4, 0.6

// edited returns a copy of the circle without the gone points and with the fresh
// ones. size is the number of points that result, and less orders the owners of
// points that collide. It reports false if the circle must be laid out again.
func (c *circle) edited(gone, fresh []point, size int, less func(a, b int) bool) (_ circle, ok bool) {
	if fill := float64(size) / float64(c.homes); fill < minFill || fill > maxFill {
		return circle{}, false
	}
	e := *c
	e.slots, e.positions = slices.Clone(c.slots), slices.Clone(c.positions)
	for _, p := range gone {
		if !e.remove(p) {
			return circle{}, false
		}
	}
	for _, p := range fresh {
		if !e.insert(p, less) {
			return circle{}, false
		}
	}
	e.markEnd()
	return e, true
}

// insert adds p, and moves later points on as far as the next gap. It gives up
// if that would move the end.
func (c *circle) insert(p point, less func(a, b int) bool) (ok bool) {
	first := c.find(uint64(p))
	for first < c.end && c.positions[first] == p.position() && less(c.owner(first), p.owner()) {
		first++
	}
	for slot := first; slot < c.end; slot++ {
		displaced, wasGap := c.at(slot), c.isGap(slot)
		if c.set(slot, p); wasGap {
			c.fillGapsBefore(first)
			return true
		}
		p = displaced
	}
	return false
}

// remove takes p out, and moves later points back towards their homes. It gives
// up if that would move the end.
func (c *circle) remove(p point) (ok bool) {
	first := c.find(uint64(p))
	for ; first < c.end && c.at(first) != p; first++ {
		if c.positions[first] != p.position() {
			return true // its node hit this position twice, and one point stood for both
		}
	}
	for slot := first; slot+1 < c.end; slot++ {
		if c.set(slot, c.at(slot+1)); c.isGap(slot) {
			c.fillGapsBefore(first)
			return true
		}
	}
	return false
}

func (c *circle) fillGapsBefore(slot int) {
	for i := slot - 1; i >= 0 && c.isGap(i); i-- {
		c.set(i, c.at(slot))
	}
}

func (c *circle) at(slot int) point { return newPoint(c.positions[slot], c.owner(slot)) }

// isGap reports whether a slot holds a copy of a point whose home is further on.
func (c *circle) isGap(slot int) bool { return c.scale(c.positions[slot])>>32 > int64(slot) }
