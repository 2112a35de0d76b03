package region

import (
	"cmp"
	"slices"
)

// The antimeridian.
//
// Longitudes that differ by whole turns of 360 degrees are one meridian. So a ring
// holds a point of the globe if it holds that point, on the plane, after any number
// of turns. No ring is ever moved to another turn, since that would round it.
//
// A polygon asks its index about each turn, and takes the union of the answers.
// That is right for one ring, and for rings that span at most one turn between
// them, because a point then meets them only once. But a hole at -175 meets a point
// on another turn than its outline from 170 to 190 does. Such a part is split into
// layers, each of which is right by itself and has an index of its own. The part
// holds the points that are inside an odd number of its layers.

func degrees(turns int) float64 { return float64(turns) * 360 }

// turns returns the first and the last copy of the globe that b touches.
func (b *Box) turns() (first, last int) {
	first, last = -MaxLon/360, MaxLon/360
	for degrees(first)+180 < b.West {
		first++
	}
	for degrees(last)-180 > b.East {
		last--
	}
	return first, last
}

// overlapsItself reports whether b is more than one turn wide. One of the two
// sums is exact.
func (b *Box) overlapsItself() bool { return b.East-360 > b.West || b.West+360 < b.East }

func westFirst(a, b Box) int { return cmp.Compare(a.West, b.West) }

// layersOf sorts the rings of a part into layers.
func layersOf(rings [][]Point) (layers [][][]Point) {
	boxes, order := make([]Box, len(rings)), make([]int, len(rings))
	for i, ring := range rings {
		boxes[i], order[i] = BoxAround(ring), i
	}
	slices.SortFunc(order, func(i, j int) int { return westFirst(boxes[i], boxes[j]) })
	var layer Box
	for _, i := range order {
		if layer.East = max(layer.East, boxes[i].East); layers == nil || layer.overlapsItself() {
			layer, layers = boxes[i], append(layers, nil)
		}
		layers[len(layers)-1] = append(layers[len(layers)-1], rings[i])
	}
	return layers
}

// layeredParts returns the layers of each part, or nil if no part needs several.
// Those that do not are joined, and count as one part with one layer.
func layeredParts(parts [][][]Point) (layered [][]*Polygon) {
	index := func(parts ...[][]Point) *Polygon {
		p, _ := NewPolygon(parts...) // the rings have been checked
		return p
	}
	var plain [][][]Point
	for _, rings := range parts {
		layers := layersOf(rings)
		if len(layers) == 1 {
			plain = append(plain, rings)
			continue
		}
		indexed := make([]*Polygon, len(layers))
		for i, layer := range layers {
			indexed[i] = index(layer)
		}
		layered = append(layered, indexed)
	}
	if layered != nil && plain != nil {
		layered = append(layered, []*Polygon{index(plain...)})
	}
	return layered
}

// overTurns returns the polygon's answer to a question, given how an index answers
// it when it is asked so many degrees further east.
func (p *Polygon) overTurns(ask func(x *edgeIndex, east float64) Relation) (union Relation) {
	for turn := p.firstTurn; turn <= p.lastTurn && p.layered == nil; turn++ {
		union = max(union, ask(&p.edgeIndex, degrees(turn)))
	}
	for _, layers := range p.layered {
		part := Outside
		for _, layer := range layers {
			if r := layer.overTurns(ask); r == Partly || part == Partly {
				part = Partly
			} else if r == Inside {
				part = Inside - part
			}
		}
		union = max(union, part)
	}
	return union
}

// narrowestSpan returns the ends of the shortest stretch of longitude that holds
// the rings. That is all the way round, less the widest gap between them.
func (p *Polygon) narrowestSpan() (west, east float64) {
	var spans []Box
	for i := range p.ringEnds {
		b := BoxAround(p.ring(i))
		for turn, last := b.turns(); turn <= last; turn++ {
			spans = append(spans, Box{West: max(b.West-degrees(turn), -180), East: min(b.East-degrees(turn), 180)})
		}
	}
	slices.SortFunc(spans, westFirst)
	reach, widest := spans[0].East, 0.0
	for _, span := range spans {
		if gap := span.West - reach; gap > widest {
			west, east, widest = span.West, reach, gap
		}
		reach = max(reach, span.East)
	}
	if widest <= 360-(reach-spans[0].West) { // the gap across the antimeridian
		return spans[0].West, reach
	}
	return west, east
}
