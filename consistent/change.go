package consistent

import "slices"

// A change is what one snapshot has in common with the membership that follows.
type change struct {
	from    *Snapshot
	members []Node
	counts  []int // the points of each member
	kept    []int // by old number, the index of the member that keeps those points, or -1
	added   []int // the other members, whose points must be hashed

	points, addedPoints, removedPoints int
}

// with returns the snapshot that has the given canonical nodes in place of
// those of s. It hashes only the nodes whose points come or go.
func (s *Snapshot) with(members []Node) *Snapshot {
	c := change{from: s, members: members, counts: s.config.counts(members), kept: make([]int, len(s.nodes))}
	stays := make([]bool, len(members))
	for number, n := range s.nodes {
		if i, ok := search(members, n.Name); ok && c.counts[i] == s.counts[number] {
			c.kept[number], stays[i] = i, true
		} else {
			c.kept[number] = -1
			c.removedPoints += s.counts[number]
		}
	}
	for i, count := range c.counts {
		if c.points += count; !stays[i] {
			c.added = append(c.added, i)
			c.addedPoints += count
		}
	}
	if next, ok := c.edit(); ok {
		return next
	}
	return c.layOut()
}

// edit makes a small change on a copy of the circle. Added members take the
// numbers that are free.
func (c *change) edit() (next *Snapshot, ok bool) {
	old := c.from
	size := max(len(old.nodes), len(c.members))
	if 4*(c.addedPoints+c.removedPoints) >= c.points || size-1 > int(old.circle.ownerMask) {
		return nil, false
	}
	numbers, waiting := make([]int, len(c.members)), c.added
	removed := make([]point, 0, c.removedPoints)
	for number := range size {
		if number < len(c.kept) {
			if i := c.kept[number]; i >= 0 {
				numbers[i] = number
				continue
			}
			removed = old.config.Placement.appendPoints(removed, old.nodes[number].Name, number, old.counts[number])
		}
		if len(waiting) > 0 {
			numbers[waiting[0]], waiting = number, waiting[1:]
		}
	}
	next = c.numbered(numbers, size)
	next.circle, ok = old.circle.edited(removed, c.hashAdded(numbers), c.points, func(a, b int) bool {
		return old.config.Placement.winsTie(next.nodes[a].Name, next.nodes[b].Name)
	})
	return next, ok
}

// layOut makes a new circle. Points that collide sort by their owners' numbers,
// so it numbers the members in the order in which they win ties.
func (c *change) layOut() *Snapshot {
	numbers := make([]int, len(c.members))
	for i := range numbers {
		numbers[i] = i
	}
	if len(numbers) > 1 && c.from.config.Placement.winsTie(c.members[1].Name, c.members[0].Name) {
		slices.Reverse(numbers)
		slices.Reverse(c.added)
	}
	owners := slices.Clone(c.kept) // by old number, the new one or -1
	for old, i := range c.kept {
		if i >= 0 {
			owners[old] = numbers[i]
		}
	}
	next, added := c.numbered(numbers, len(numbers)), sortByPosition(c.hashAdded(numbers))
	next.circle = newCircle(merge(c.from.circle.renumbered(owners, c.points), added), len(numbers))
	return next
}

// numbered returns the next snapshot, but for its circle.
func (c *change) numbered(numbers []int, size int) *Snapshot {
	next := &Snapshot{config: c.from.config, members: c.members, nodes: make([]Node, size), counts: make([]int, size)}
	for i, number := range numbers {
		next.nodes[number], next.counts[number] = c.members[i], c.counts[i]
	}
	next.zones = newZones(next.nodes, next.counts)
	return next
}

func (c *change) hashAdded(numbers []int) []point {
	points := make([]point, 0, c.addedPoints)
	for _, i := range c.added {
		points = c.from.config.Placement.appendPoints(points, c.members[i].Name, numbers[i], c.counts[i])
	}
	return points
}
