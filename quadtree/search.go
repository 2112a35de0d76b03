package quadtree

import (
	"cmp"
	"fmt"
	"slices"
)

// A Hit is one result of a search by distance. P is [Point] or [LatLon].
type Hit[P, T any] struct {
	Point    P
	Value    T
	Distance float64 // in the plane's units, or in meters on the globe
}

// fewHits is the largest k for which a sorted list beats a heap.
const fewHits = 48

// A search collects the k best items at the end of the caller's slice. Until it
// ends, each hit's Distance is its rank.
type search[P any, T comparable] struct {
	metric
	k       int
	keep    func(T) bool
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

// run appends the hits under root to dst, in order of rank.
func (s *search[P, T]) run(dst []Hit[P, T], root *node[T]) []Hit[P, T] {
	if s.k == 0 || root.empty() {
		return dst
	}
	s.start = len(dst)
	dst = s.spread(dst, root)
	if s.k > fewHits {
		slices.SortFunc(dst[s.start:], nearerFirst)
	}
	return dst
}

func nearerFirst[P, T any](a, b Hit[P, T]) int { return cmp.Compare(a.Distance, b.Distance) }

// spread searches the leaf at the origin, then ever larger cells around it.
func (s *search[P, T]) spread(dst []Hit[P, T], n *node[T]) []Hit[P, T] {
	b := n.branch
	if b == nil {
		if n.empty() || s.flatBound(&n.box) > s.cut {
			return dst
		}
		return s.scan(dst, n)
	}
	home := b.child(s.origin)
	dst = s.spread(dst, home)
	// The other quarters lie beyond the dividing lines, or around the globe.
	o := s.origin
	if s.flat(Point{b.mid.X, o.Y}) > s.cut && s.flat(Point{o.X, b.mid.Y}) > s.cut &&
		(!s.globe || s.flat(Point{180, o.Y}) > s.cut) {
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
	count, wide := 0, s.wide
	for i := range b.kids {
		kid := &b.kids[i]
		if kid == done || kid.empty() {
			continue
		}
		bound := s.flatBound(&kid.box)
		if bound > s.cut {
			continue
		}
		if wide {
			bound = s.rankBound(&kid.box)
		}
		j := count
		for ; j > 0 && queue[j-1].bound > bound; j-- {
			queue[j] = queue[j-1]
		}
		queue[j] = candidate{kid, bound}
		count++
	}
	for _, c := range queue[:count] {
		// A flat bound from before the last focus is lower than it might be, so still safe.
		if wide && c.bound > s.limit || !wide && c.bound > s.cut {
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

// scan offers each item of a leaf.
func (s *search[P, T]) scan(dst []Hit[P, T], n *node[T]) []Hit[P, T] {
	before := s.limit
	items := n.items
	for i := range items {
		it := &items[i]
		if s.flat(it.point) > s.cut && !n.isPile() {
			continue
		}
		rank := s.rank(it.point)
		if rank > s.limit || rank == s.limit && len(dst)-s.start == s.k {
			if n.isPile() { // the rest are no nearer
				break
			}
			continue
		}
		if s.keep != nil && !s.keep(it.value) {
			continue
		}
		hit := Hit[P, T]{s.convert(it.point), it.value, rank}
		if s.k <= fewHits {
			dst = s.addToList(dst, hit)
		} else {
			dst = s.addToHeap(dst, hit)
		}
	}
	if s.limit < before {
		s.focus()
	}
	return dst
}

// addToList keeps the hits sorted, and drops the last when there are too many.
func (s *search[P, T]) addToList(dst []Hit[P, T], hit Hit[P, T]) []Hit[P, T] {
	if len(dst)-s.start < s.k {
		dst = append(dst, hit)
	}
	hits := dst[s.start:]
	i := len(hits) - 1
	for ; i > 0 && hits[i-1].Distance > hit.Distance; i-- {
		hits[i] = hits[i-1]
	}
	hits[i] = hit
	if len(hits) == s.k {
		s.setLimit(hits[s.k-1].Distance)
	}
	return dst
}

// addToHeap gathers k hits, then keeps them as a heap with the worst on top.
func (s *search[P, T]) addToHeap(dst []Hit[P, T], hit Hit[P, T]) []Hit[P, T] {
	if len(dst)-s.start == s.k {
		sink(dst[s.start:], 0, hit)
	} else {
		dst = append(dst, hit)
		hits := dst[s.start:]
		if len(hits) < s.k {
			return dst
		}
		for i := s.k/2 - 1; i >= 0; i-- {
			sink(hits, i, hits[i])
		}
	}
	s.setLimit(dst[s.start].Distance)
	return dst
}

// sink overwrites heap[i] with hit and moves it down to its place.
func sink[P, T any](heap []Hit[P, T], i int, hit Hit[P, T]) {
	for child := 2*i + 1; child < len(heap); child = 2*i + 1 {
		if child+1 < len(heap) {
			child += bit(heap[child+1].Distance > heap[child].Distance)
		}
		if heap[child].Distance <= hit.Distance {
			break
		}
		heap[i] = heap[child]
		i = child
	}
	heap[i] = hit
}
