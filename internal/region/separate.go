package region

import (
	"cmp"
	"slices"
)

// Separate sorts the closed rings of one part into groups that cover the same area
// between them: each outline with its own holes. An island in a hole is an outline.
// Rings that touch or cross stay together, and groups and rings keep their order.
//
// It takes O(n log n) time for n vertices. If that is not enough, as among
// hundreds of rings whose boxes all overlap, it returns one group.
func Separate(rings [][]Point) [][][]Point {
	s := separator{rings: make([]looseRing, len(rings)), steps: 1 << 20}
	for i, points := range rings {
		s.rings[i] = looseRing{Box: BoxAround(points), points: points}
		s.steps += 256 * int64(len(points))
	}
	if !s.comparePairs() {
		return [][][]Point{rings}
	}
	s.joinHoles()

	var groups [][][]Point
	places := map[*looseRing]int{}
	for i, points := range rings {
		leader := s.rings[i].leader()
		if _, ok := places[leader]; !ok {
			places[leader], groups = len(groups), append(groups, nil)
		}
		groups[places[leader]] = append(groups[places[leader]], points)
	}
	return groups
}

type separator struct {
	rings []looseRing
	steps int64 // that it may still take
}

type looseRing struct {
	Box
	points  []Point
	index   *edgeIndex   // made when it is first needed
	holders []*looseRing // the rings that it lies inside and does not touch
	follows *looseRing   // another of its group, or nil if it leads
}

func (r *looseRing) leader() *looseRing {
	for ; r.follows != nil; r = r.follows {
		if next := r.follows.follows; next != nil {
			r.follows = next
		}
	}
	return r
}

func (r *looseRing) join(o *looseRing) {
	if r, o = r.leader(), o.leader(); r != o {
		r.follows = o
	}
}

func (r *looseRing) edgeIndex() *edgeIndex {
	if r.index == nil {
		edges := make([]edge, len(r.points)-1)
		for i := range edges {
			edges[i] = edgeFrom(i)
		}
		edges[len(edges)-1] |= endsPart
		r.index = &edgeIndex{extent: r.Box, vertices: r.points}
		r.index.build(edges)
	}
	return r.index
}

// comparePairs joins the rings that touch, and finds the holders of each. It
// reports false if it runs out of steps.
func (s *separator) comparePairs() bool {
	const pairSteps = 32 // a pair may be stored, so this bounds the memory too
	sorted := make([]*looseRing, len(s.rings))
	for i := range sorted {
		sorted[i] = &s.rings[i]
	}
	slices.SortFunc(sorted, func(a, b *looseRing) int { return cmp.Compare(a.West, b.West) })
	for i, a := range sorted {
		for _, b := range sorted[i+1:] {
			if s.steps--; b.West > a.East {
				break
			}
			if a.meets(&b.Box) {
				s.steps -= pairSteps
				if s.touch(a, b) {
					a.join(b)
				} else if a.edgeIndex().locate(probe{Point: b.points[0]}) != Outside {
					b.holders = append(b.holders, a)
				}
			}
			if s.steps < 0 {
				return false
			}
		}
	}
	return true
}

// joinHoles joins each ring that lies inside an odd number of other groups' rings
// to the innermost of those, which is the last.
func (s *separator) joinHoles() {
	for i := range s.rings {
		r := &s.rings[i]
		r.holders = slices.DeleteFunc(r.holders, func(o *looseRing) bool { return o.leader() == r.leader() })
	}
	for i := range s.rings {
		if r := &s.rings[i]; len(r.holders)%2 == 1 {
			r.join(r.holders[len(r.holders)-1])
		}
	}
}

// touch reports whether two rings share a point, or the steps have run out.
func (s *separator) touch(a, b *looseRing) bool {
	if len(a.points) < len(b.points) {
		a, b = b, a
	}
	x := a.edgeIndex()
	root := x.rootGrid()
	for i, to := range b.points[1:] {
		if s.steps < 0 || s.edgeMeets(x, &x.root, root, b.points[i], to) {
			return true
		}
	}
	return false
}

// edgeMeets reports whether an edge under t shares a point with that from a to b.
func (s *separator) edgeMeets(x *edgeIndex, t *tile, f grid, a, b Point) bool {
	s.steps--
	near := f.rasterize(0, a, b).near & t.boundary
	if near != 0 && t.isLeaf() {
		s.steps -= int64(t.count)
		return slices.ContainsFunc(x.edgesOf(t), func(e edge) bool {
			from, to := x.ends(e)
			return edgesMeet(a, b, from, to)
		})
	}
	for cell := range cells(near) {
		if s.edgeMeets(x, x.child(t, uint(cell)), f.child(cell), a, b) {
			return true
		}
	}
	return false
}
