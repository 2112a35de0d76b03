package quadtree

// An overflowIndex finds a value among the many items at one point, so that
// emptying an overflow leaf takes linear time. The first delete from the leaf builds
// it, so a tree that only grows never pays for it.
type overflowIndex[T comparable] struct {
	positions map[T][]int // in the leaf, of the items with each value
	places    []int       // for each position, where it stands in its value's list
}

// add records that v was appended to the leaf.
func (x *overflowIndex[T]) add(v T) {
	list := x.positions[v]
	x.positions[v], x.places = append(list, len(x.places)), append(x.places, len(list))
}

// take returns a position of v, or -1. It records that the leaf's last item,
// whose value is last, moves to that position.
func (x *overflowIndex[T]) take(v, last T) int {
	list := x.positions[v]
	if list == nil {
		return -1
	}
	i, end := list[len(list)-1], len(x.places)-1
	if moved := x.positions[last]; moved != nil { // a NaN is never found again
		moved[x.places[end]] = i
	}
	x.places[i], x.places = x.places[end], x.places[:end]
	if x.positions[v] = list[:len(list)-1]; len(list) == 1 {
		delete(x.positions, v)
	}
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
		values = &overflowIndex[T]{positions: map[T][]int{}}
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
