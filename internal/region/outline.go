package region

import (
	"cmp"
	"slices"
)

// Outlines returns the polygon's area in the form that other programs expect: each
// connected piece as an outline that runs anticlockwise, followed by its holes, which
// run clockwise. Every ring is closed and lies on the globe, and none crosses
// another or touches itself. Lines of no width are left out.
//
// It takes O(n log n) time for n edges that do not cross, and returns an error if
// very many do.
func (p *Polygon) Outlines() (pieces [][][]Point, err error) {
	for _, rings := range p.Parts() {
		var onGlobe [][]Point
		for _, ring := range rings {
			cut, err := wrapRing(ring)
			if err != nil {
				return nil, err
			}
			onGlobe = append(onGlobe, cut...)
		}
		if pieces, err = appendFaces(pieces, onGlobe, odd); err != nil {
			return nil, err
		}
	}
	if len(p.partEnds) > 1 {
		return union(pieces)
	}
	return pieces, nil
}

// union merges the faces that overlap or share an edge. Each goes once anticlockwise
// round its area, so their union is where the winding number is not zero.
func union(faces [][][]Point) ([][][]Point, error) {
	return appendFaces(nil, slices.Concat(faces...), func(winding int) bool { return winding != 0 })
}

func odd(winding int) bool { return winding%2 != 0 }

// wrapRing cuts a ring at the antimeridian and the poles. The points that it holds
// are those inside an odd number of the results.
func wrapRing(ring []Point) (cut [][]Point, err error) {
	b := BoxAround(ring)
	for turn, last := b.turns(); turn <= last; turn++ {
		west, east := degrees(turn)-180, degrees(turn)+180
		piece := clip(ring, Point{0, west}, Point{1, west}, func(p Point) bool { return p.Lon >= west })
		piece = clip(piece, Point{0, east}, Point{1, east}, func(p Point) bool { return p.Lon <= east })
		piece = clip(piece, Point{-90, 0}, Point{-90, 1}, func(p Point) bool { return p.Lat >= -90 })
		piece = clip(piece, Point{90, 0}, Point{90, 1}, func(p Point) bool { return p.Lat <= 90 })
		for i := range piece {
			piece[i].Lon -= degrees(turn) // exact, because it moves towards 0
		}
		cut = append(cut, piece)
	}
	if !b.overlapsItself() {
		return cut, nil
	}
	// The pieces may overlap, and must not cancel out.
	var faces [][][]Point
	for _, piece := range cut {
		if faces, err = appendFaces(faces, [][]Point{piece}, odd); err != nil {
			return nil, err
		}
	}
	faces, err = union(faces)
	return slices.Concat(faces...), err
}

// clip returns a copy of a ring that follows the line through c and d wherever the
// ring is on the wrong side of it. This is Sutherland and Hodgman's method.
func clip(ring []Point, c, d Point, keep func(Point) bool) []Point {
	clipped := make([]Point, 0, len(ring))
	for i, a := range ring {
		if keep(a) {
			clipped = append(clipped, a)
		}
		if b := ring[(i+1)%len(ring)]; keep(a) != keep(b) {
			clipped = append(clipped, crossing(a, b, c, d))
		}
	}
	return clipped
}

// A corner is a vertex on the boundary of a face.
type corner struct {
	face *segment
	at   Point
}

// appendFaces appends the rings of each connected piece of the area that is inside
// the given rings. Rings that need no change keep their order and their first points.
func appendFaces(faces [][][]Point, rings [][]Point, inside func(winding int) bool) ([][][]Point, error) {
	segments, err := boundary(rings, inside)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(segments, func(a, b *segment) int { return cmp.Compare(a.order, b.order) })
	next := make(map[corner][]Point, len(segments)) // along the boundary, with the face on the left
	starts := make([]corner, len(segments))
	for i, s := range segments {
		from, to := corner{s.face(), s.from}, s.to
		if !inside(s.winding) {
			from, to = corner{s.below.face(), s.to}, s.from
		}
		next[from] = append(next[from], to)
		if starts[i] = (corner{from.face, s.from}); s.weight < 0 {
			starts[i].at = s.to
		}
	}
	places := map[*segment]int{} // in faces
	for _, start := range starts {
		if _, ok := places[start.face]; !ok {
			places[start.face], faces = len(faces), append(faces, make([][]Point, 1))
		}
		face := &faces[places[start.face]]
		for _, ring := range loopsFrom(start, next) {
			if anticlockwise(ring) {
				(*face)[0] = ring
			} else {
				*face = append(*face, ring)
			}
		}
	}
	return faces, nil
}

// loopsFrom walks a face's boundary, and removes the steps that it takes from next.
// It closes a ring whenever it comes back to a vertex, as where a hole touches the
// outline.
func loopsFrom(c corner, next map[corner][]Point) (rings [][]Point) {
	var path []Point
	places := map[Point]int{} // in path
	for len(next[c]) > 0 {
		places[c.at], path = len(path), append(path, c.at)
		to := next[c][0]
		next[c], c.at = next[c][1:], to
		if i, ok := places[to]; ok {
			for _, p := range path[i:] {
				delete(places, p)
			}
			rings, path = append(rings, append(slices.Clone(path[i:]), to)), path[:i]
		}
	}
	return rings
}

// anticlockwise reports whether a closed ring that does not touch itself turns left
// at its westernmost vertex.
func anticlockwise(ring []Point) bool {
	i := 1 + slices.Index(ring[1:], slices.MinFunc(ring, sweepOrder))
	return side(ring[i-1], ring[i], probe{Point: ring[i%(len(ring)-1)+1]}) > 0
}
