package consistent

import "slices"

// edited returns a copy of the circle without the removed points and with the
// added ones. That is about ten times as fast as a new layout. size is the number of
// points that result, and less orders the owners of points that collide.
//
// It reports false if the circle must be laid out again: when a sector is full,
// or the points are a fifth more or fewer than the homes were made for.
func (c *circle) edited(removed, added []point, size int, less func(a, b int) bool) (_ circle, ok bool) {
	if 5*size < 4*c.laidOut || 5*size > 6*c.laidOut {
		return circle{}, false
	}
	e := *c
	e.slots, e.ends = slices.Clone(c.slots), slices.Clone(c.ends)
	for _, p := range removed {
		e.remove(p)
	}
	for _, p := range added {
		if !e.insert(p, less) {
			return circle{}, false
		}
	}
	e.markEnds()
	return e, true
}

// insert adds p, and moves later points on as far as the next gap. It gives up
// if that would take the sector's last end marker.
func (c *circle) insert(p point, less func(a, b int) bool) (ok bool) {
	sector, offset := c.split(p.position())
	first, end := c.find(uint64(p)), int(c.ends[sector])
	for first < end && c.offset(first) == offset && less(c.owner(first), p.owner()) {
		first++
	}
	slot, carried := first, offset|uint32(p.owner())
	for ; slot < end && !c.isGap(sector, slot); slot++ {
		c.slots[slot], carried = carried, c.slots[slot]
	}
	c.slots[slot], c.ends[sector] = carried, int32(max(end, slot+1))
	c.fillGapsBefore(sector, first)
	return c.ends[sector] < c.starts[sector+1]
}

// remove takes p out, and moves later points back towards their homes.
func (c *circle) remove(p point) {
	sector, offset := c.split(p.position())
	first, end := c.find(uint64(p)), int(c.ends[sector])
	for first < end && c.offset(first) == offset && c.owner(first) != p.owner() {
		first++
	}
	if first >= end || c.offset(first) != offset {
		return // its node hit this position twice, and one point stood for both
	}
	for slot := first; ; slot++ {
		c.slots[slot] = c.slots[slot+1]
		if slot+1 == end {
			c.ends[sector]--
			break
		}
		if c.isGap(sector, slot) {
			break
		}
	}
	if gaps := c.fillGapsBefore(sector, first); first+1 == end {
		c.ends[sector] = int32(gaps) // p was the last point, so its gaps are now end markers
	}
}

// fillGapsBefore copies a slot to the gaps before it, and returns where they start.
func (c *circle) fillGapsBefore(sector, slot int) (start int) {
	for start = slot; start > int(c.starts[sector]) && c.isGap(sector, start-1); start-- {
		c.slots[start-1] = c.slots[slot]
	}
	return start
}

// isGap reports whether a slot holds a copy of a point whose home is further on.
func (c *circle) isGap(sector, slot int) bool {
	return int(c.starts[sector]+c.home(c.offset(slot))) > slot
}
