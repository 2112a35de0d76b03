package quadtree

// A pileIndex finds a value among the many items at one point, so that emptying
// a pile takes linear time. It is built by the first delete from the pile: a
// tree that only grows never pays for it.
//
// Items with equal values form a doubly linked list, by position in the leaf.
type pileIndex[T comparable] struct {
	head  map[T]int
	links []link
}

type link struct{ prev, next int } // -1 at either end

// add records that v was appended to the pile.
func (x *pileIndex[T]) add(v T) {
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

// take returns a position of v, or -1. It records that the pile's last item,
// whose value is last, moves to that position.
func (x *pileIndex[T]) take(v, last T) int {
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

// takeFromPile returns the position of an item that the caller is about to
// replace with the pile's last, or -1.
func (x *index[T]) takeFromPile(n *node[T], p Point, v T) int {
	if p != n.box.Min {
		return -1
	}
	pile := x.piles[p]
	if pile == nil {
		pile = &pileIndex[T]{head: map[T]int{}, links: make([]link, 0, len(n.items))}
		for i := range n.items {
			pile.add(n.items[i].value)
		}
		if x.piles == nil {
			x.piles = map[Point]*pileIndex[T]{}
		}
		x.piles[p] = pile
	}
	return pile.take(v, n.items[len(n.items)-1].value)
}

// dropPileIndex frees the index of a pile that has shrunk, since maps do not.
func (x *index[T]) dropPileIndex(p Point) {
	delete(x.piles, p)
	if len(x.piles) == 0 {
		x.piles = nil
	}
}
