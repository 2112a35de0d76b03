package quadtree

import (
	"fmt"
	"math"
)

// fewHits is the largest k for which a sorted list beats a heap.
const fewHits = 48

// A search collects the k best items at the end of the caller's slice. Until it
// ends, each hit's Distance is its rank.
type search[P any, T comparable] struct {
	metric
	k       int
	keep    func(T) bool
	guard   guard // against a keep that changes the tree
	convert func(Point) P
	start   int // how many hits the caller's slice came with
}

func checkSearch(k int, radius float64) error {
	if k < 0 {
		return fmt.Errorf("quadtree: number of results %d is negative", k)
	}
	if !(radius >= 0) { // written this way to catch NaN
		return fmt.Errorf("quadtree: radius %v is not zero or more", radius)
	}
	return nil
}

// run appends the hits in x to dst, in order of rank.
func (s *search[P, T]) run(dst []Hit[P, T], x *index[T]) []Hit[P, T] {
	if s.k == 0 || x.root.empty() {
		return dst
	}
	s.start, s.guard = len(dst), x.guard()
	dst = s.searchOutwards(dst, &x.root)
	if s.k > fewHits {
		sortHits(dst[s.start:])
	}
	return dst
}

// searchOutwards searches the leaf at the origin, then ever larger cells around it.
func (s *search[P, T]) searchOutwards(dst []Hit[P, T], n *node[T]) []Hit[P, T] {
	b := n.branch
	if b == nil {
		if n.empty() || s.flat(s.gaps(&n.box)) > s.cut {
			return dst
		}
		n.prefetch()
		return s.scan(dst, n)
	}
	home := n.child(s.origin)
	dst = s.searchOutwards(dst, home)
	// The other quarters lie beyond the dividing lines.
	if s.flat(n.mid.X-s.origin.X, 0) > s.cut && s.flat(0, n.mid.Y-s.origin.Y) > s.cut {
		return dst
	}
	return s.visit(dst, b, home)
}

// visit searches the children of b other than done, nearest first.
func (s *search[P, T]) visit(dst []Hit[P, T], b *branch[T], done *node[T]) []Hit[P, T] {
	type candidate struct {
		node  *node[T]
		bound float64
	}
	var queue [4]candidate
	count, coarse := 0, s.coarse
	for i := range b.children {
		child := &b.children[i]
		if child == done || child.empty() {
			continue
		}
		bound := s.flat(s.gaps(&child.box))
		if bound > s.cut {
			continue
		}
		child.prefetch()
		if coarse {
			bound = s.rankBound(&child.box)
		}
		j := count
		for ; j > 0 && queue[j-1].bound > bound; j-- {
			queue[j] = queue[j-1]
		}
		queue[j] = candidate{child, bound}
		count++
	}
	for _, c := range queue[:count] {
		// A flat bound from before the last refit is lower than it might be, so still safe.
		if coarse && c.bound > s.limit || !coarse && c.bound > s.cut {
			break
		}
		if c.node.branch != nil {
			dst = s.visit(dst, c.node.branch, nil)
		} else {
			dst = s.scan(dst, c.node)
		}
	}
	return dst
}

// scan offers the items of a leaf that may be within the limit.
func (s *search[P, T]) scan(dst []Hit[P, T], n *node[T]) []Hit[P, T] {
	items, origin := n.items, s.origin
	if n.overflows() {
		for i, near := 0, true; near && i < len(items); i++ {
			dst, near = s.offer(dst, &items[i])
		}
		s.refit()
		return dst
	}
	var offered [leafSize]bool
	if s.k <= fewHits && s.coarse && len(dst)-s.start < s.k {
		dst = s.seed(dst, items, &offered)
	}
	// Choosing first and offering after keeps a hard jump out of the long loop.
	var chosen [leafSize + 1]uint8
	count := 0
	for i := range items {
		p := items[i].point
		chosen[count] = uint8(i)
		count += bit(s.flat(p.X-origin.X, p.Y-origin.Y) <= s.cut) &^ bit(offered[i])
	}
	before := s.limit
	for _, i := range chosen[:count] {
		dst, _ = s.offer(dst, &items[i])
	}
	if s.limit < before {
		s.refit()
	}
	return dst
}

// seed offers the k items that look nearest, in order. That brings the limit
// close to its final value, so few of the others need a rank.
func (s *search[P, T]) seed(dst []Hit[P, T], items []item[T], offered *[leafSize]bool) []Hit[P, T] {
	var keys [leafSize]uint64 // a rough distance, with the position in the low byte
	narrowing := s.narrowing()
	for i := range items {
		p := items[i].point
		rough := square((p.X-s.origin.X)*narrowing) + square(p.Y-s.origin.Y)
		keys[i] = math.Float64bits(rough)&^0xff | uint64(i)
	}
	var floor uint64
	for range min(s.k, len(items)) {
		key := leastFrom(keys[:len(items)], floor)
		floor = key + 1
		offered[uint8(key)] = true
		dst, _ = s.offer(dst, &items[uint8(key)])
	}
	s.refit()
	return dst
}

// leastFrom returns the least key that is at least floor. Smaller keys wrap
// round to the top. Inlined, the compiler would turn each min into a jump.
//
//go:noinline
func leastFrom(keys []uint64, floor uint64) uint64 {
	a, b := keys[0]-floor, keys[len(keys)-1]-floor
	for i := 1; i < len(keys); i += 2 {
		a, b = min(a, keys[i-1]-floor), min(b, keys[i]-floor)
	}
	return min(a, b) + floor
}

// offer adds an item to the hits if it earns a place. It reports whether the
// item was near enough, even if the filter refused it.
func (s *search[P, T]) offer(dst []Hit[P, T], it *item[T]) (_ []Hit[P, T], near bool) {
	rank := s.rank(it.point)
	if rank > s.limit || rank == s.limit && len(dst)-s.start == s.k || s.beyondRadius(rank) {
		return dst, false
	}
	if s.keep != nil {
		if kept := s.keep(it.value); !s.guard.unchanged() || !kept {
			return dst, true
		}
	}
	hit := Hit[P, T]{s.convert(it.point), it.value, rank}
	if s.k <= fewHits {
		return s.addToList(dst, hit), true
	}
	return s.addToHeap(dst, hit), true
}

// addToList keeps the hits sorted, and drops the last when there are too many.
func (s *search[P, T]) addToList(dst []Hit[P, T], hit Hit[P, T]) []Hit[P, T] {
	if len(dst)-s.start < s.k {
		dst = append(dst, hit)
	}
	hits := dst[s.start:]
	insertSorted(hits, hit)
	if len(hits) == s.k {
		s.setLimit(hits[s.k-1].Distance)
	}
	return dst
}

// addToHeap gathers k hits, then keeps them as a heap with the worst on top.
func (s *search[P, T]) addToHeap(dst []Hit[P, T], hit Hit[P, T]) []Hit[P, T] {
	if len(dst)-s.start == s.k {
		siftDown(dst[s.start:], 0, hit)
	} else {
		dst = append(dst, hit)
		hits := dst[s.start:]
		if len(hits) < s.k {
			return dst
		}
		for i := s.k/2 - 1; i >= 0; i-- {
			siftDown(hits, i, hits[i])
		}
	}
	s.setLimit(dst[s.start].Distance)
	return dst
}
