package quadtree

import (
	"fmt"
	"iter"
	"slices"
)

// load adds all the items, or none if check refuses a point.
func load[P any, T comparable](x *index[T], bounds *Rect, items iter.Seq2[P, T], check func(P) (Point, error)) error {
	// Chunks are copied once, where a growing slice would be copied many times.
	const chunkSize = 4096
	var chunks [][]item[T]
	var chunk []item[T]
	for position, v := range items {
		p, err := check(position)
		if err != nil {
			return fmt.Errorf("quadtree: item %d: %w", len(chunks)*chunkSize+len(chunk), err)
		}
		if len(chunk) == chunkSize {
			chunks = append(chunks, chunk)
			chunk = make([]item[T], 0, chunkSize)
		}
		chunk = append(chunk, item[T]{p, v})
	}
	added := slices.Concat(append(chunks, chunk)...)

	if len(added) < x.root.len() { // too few to pay for a rebuild
		for _, it := range added {
			x.insert(bounds, it.point, it.value)
		}
		return nil
	}
	*x = index[T]{root: build(*bounds, x.root.appendItems(added))}
	return nil
}

// build returns a subtree of the items, which lie in slot. It reorders the
// slice and keeps no reference to it.
func build[T comparable](slot Rect, items []item[T]) node[T] {
	if len(items) == 0 {
		return node[T]{}
	}
	// Most slots are their own cell, and then only the leaves read every point
	// for a box.
	cell := slot
	if len(items) <= leafSize || inOneQuarter(items, slot.center()) {
		box := boxAround(items)
		if len(items) <= leafSize || box.Min == box.Max {
			return node[T]{box: box, items: append([]item[T](nil), items...)}
		}
		cell = slot.narrow(box)
	}
	n := newBranch[T](cell, Rect{items[0].point, items[0].point}, len(items))
	lower, upper := splitY(items, n.mid.Y)
	var parts [4][]item[T]
	parts[0], parts[east] = splitX(lower, n.mid.X)
	parts[north], parts[north|east] = splitX(upper, n.mid.X)
	for q, part := range parts {
		if len(part) > 0 {
			kid := build(cell.quarter(n.mid, q), part)
			n.branch.kids[q], n.box = kid, n.box.with(kid.box.Min).with(kid.box.Max)
		}
	}
	return n
}

func inOneQuarter[T comparable](items []item[T], mid Point) bool {
	q := quadrant(mid, items[0].point)
	for i := range items {
		if quadrant(mid, items[i].point) != q {
			return false
		}
	}
	return true
}

func boxAround[T comparable](items []item[T]) Rect {
	box := Rect{items[0].point, items[0].point}
	for i := range items {
		box = box.with(items[i].point)
	}
	return box
}

// splitX moves the items left of x to the front. It swaps every item, which is
// cheaper than a jump that the processor cannot predict.
func splitX[T comparable](items []item[T], x float64) (below, above []item[T]) {
	n := 0
	for i, it := range items {
		items[i], items[n] = items[n], it
		n += bit(it.point.X < x)
	}
	return items[:n], items[n:]
}

// splitY is splitX for the other axis.
func splitY[T comparable](items []item[T], y float64) (below, above []item[T]) {
	n := 0
	for i, it := range items {
		items[i], items[n] = items[n], it
		n += bit(it.point.Y < y)
	}
	return items[:n], items[n:]
}
