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
	chunks = append(chunks, chunk)

	if countItems(chunks) < x.root.len() { // too few to pay for a rebuild
		for _, chunk := range chunks {
			for _, it := range chunk {
				x.insert(bounds, it.point, it.value)
			}
		}
		return nil
	}
	chunks = append(chunks, x.root.appendItems(make([]item[T], 0, x.root.len())))
	x.reset(buildFromChunks(*bounds, chunks, make([]item[T], countItems(chunks)/8)))
	return nil
}

func countItems[T comparable](chunks [][]item[T]) (n int) {
	for _, chunk := range chunks {
		n += len(chunk)
	}
	return n
}

// buildFromChunks is build for items in several slices. It splits each slice
// where it lies until a subtree's items fit in buf, which saves a copy of them all.
func buildFromChunks[T comparable](slot Rect, chunks [][]item[T], buf []item[T]) node[T] {
	count := countItems(chunks)
	if count > max(len(buf), leafSize) {
		mid := slot.center()
		var parts [4][][]item[T]
		for _, chunk := range chunks {
			for q, part := range split(chunk, mid) {
				parts[q] = append(parts[q], part)
			}
		}
		if !slices.ContainsFunc(parts[:], func(part [][]item[T]) bool { return countItems(part) == count }) {
			n := newBranch[T](slot)
			for q, part := range parts {
				n.setChild(q, buildFromChunks(slot.quarter(mid, q), part, buf))
			}
			return n
		}
	}
	items := slices.Grow(buf[:0], count)
	for _, chunk := range chunks {
		items = append(items, chunk...)
	}
	return build(slot, items)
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
	n := newBranch[T](cell)
	for q, part := range split(items, n.mid) {
		n.setChild(q, build(cell.quarter(n.mid, q), part))
	}
	return n
}

// setChild hangs child in the empty quarter q of a branch.
func (n *node[T]) setChild(q int, child node[T]) {
	if child.empty() {
		return
	}
	if n.empty() {
		n.box = child.box
	}
	n.box = n.box.with(child.box.Min).with(child.box.Max)
	n.count += child.len()
	n.branch.children[q] = child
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

// split reorders the items by their quadrant around mid.
func split[T comparable](items []item[T], mid Point) (parts [4][]item[T]) {
	lower, upper := splitY(items, mid.Y)
	parts[0], parts[east] = splitX(lower, mid.X)
	parts[north], parts[north|east] = splitX(upper, mid.X)
	return parts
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
