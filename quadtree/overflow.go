package quadtree

// An overflowIndex finds a value among the many items at one point, so that
// emptying an overflow leaf takes linear time. The first delete from the leaf builds
// it, so a tree that only grows never pays for it.
//
// Items with equal values form a doubly linked list, by position in the leaf.
type overflowIndex[T comparable] struct {
	head  map[T]int
	links []link
}

type link struct{ prev, next int } // -1 at either end

// add records that v was appended to the leaf.
func (x *overflowIndex[T]) add(v T) {
	i := len(x.links)
	next, ok := x.head[v]
	if ok {
		x.links[next].prev = i
	} else {
		next = -1
	}
	x.links = append(x.links, link{-1, next})
	x.head[v] = i
}

// take returns a position of v, or -1. It records that the leaf's last item,
// whose value is last, moves to that position.
func (x *overflowIndex[T]) take(v, last T) int {
	i, ok := x.head[v]
	if !ok {
		return -1
	}
	if next := x.links[i].next; next >= 0 {
		x.head[v] = next
		x.links[next].prev = -1
	} else {
		delete(x.head, v)
	}
	end := len(x.links) - 1
	if i != end {
		moved := x.links[end]
		x.links[i] = moved
		if moved.next >= 0 {
			x.links[moved.next].prev = i
		}
		if moved.prev >= 0 {
			x.links[moved.prev].next = i
		} else if _, ok := x.head[last]; ok { // a NaN is never found again
			x.head[last] = i
		}
	}
	x.links = x.links[:end]
	return i
}

// takeFromOverflow returns the position of an item that the caller is about to
// replace with the leaf's last, or -1.
func (x *index[T]) takeFromOverflow(n *node[T], p Point, v T) int {
	if p != n.box.Min {
		return -1
	}
	values := x.overflow[p]
	if values == nil {
		values = &overflowIndex[T]{head: map[T]int{}, links: make([]link, 0, len(n.items))}
		for i := range n.items {
			values.add(n.items[i].value)
		}
		if x.overflow == nil {
			x.overflow = map[Point]*overflowIndex[T]{}
		}
		x.overflow[p] = values
	}
	return values.take(v, n.items[len(n.items)-1].value)
}

// dropOverflowIndex frees the index of an overflow leaf that has shrunk, since maps do not.
func (x *index[T]) dropOverflowIndex(p Point) {
	delete(x.overflow, p)
	if len(x.overflow) == 0 {
		x.overflow = nil
	}
}
