package region

import (
	"errors"
	"fmt"
	"math"
)

const (
	// MaxVertices is the most points in all the rings of a polygon. A last point
	// that repeats the first does not count.
	MaxVertices = 1 << 23

	// MaxLon is the greatest longitude in a ring: three turns, which a panned map can give.
	MaxLon = 1080

	maxLat = 90.01 // published boundaries stray a little past the poles
)

// ErrTooLarge refuses a polygon of more than MaxVertices.
var ErrTooLarge = fmt.Errorf("polygon has more than %d vertices", MaxVertices)

// A Polygon is the union of its parts. A part is the points that are on an edge of
// one of its rings, or inside an odd number of them. Edges are straight in
// latitude and longitude.
//
// The rings lie on a plane, on which longitude runs on past ±180. The comment in
// turns.go says how that plane wraps round the globe.
//
// A Polygon never changes. The zero Polygon is empty.
type Polygon struct {
	edgeIndex
	firstTurn, lastTurn int          // the copies of the globe that the rings reach
	west, east          float64      // of the bounds
	layered             [][]*Polygon // if not nil, these answer in place of the index
	ringEnds            []int        // in vertices
	partEnds            []int        // in ringEnds
}

// NewPolygon copies and indexes parts, each of which is a list of rings. A ring
// may repeat its first point at the end.
func NewPolygon(parts ...[][]Point) (*Polygon, error) {
	vertices, rings := 0, 0
	for _, part := range parts {
		for _, ring := range part {
			if vertices += len(opened(ring)); vertices > MaxVertices {
				return nil, ErrTooLarge
			}
		}
		rings += len(part)
	}
	if rings == 0 {
		return nil, errors.New("polygon has no rings")
	}
	p, edges := allocate(vertices + min(rings, vertices))
	for i, part := range parts {
		for j, ring := range part {
			start := len(p.vertices)
			p.vertices = append(p.vertices, ring...)
			if err := p.closeRing(start); err != nil {
				if len(parts) > 1 {
					return nil, fmt.Errorf("part %d: ring %d: %w", i, j, err)
				}
				return nil, fmt.Errorf("ring %d: %w", j, err)
			}
			for v := start; v < len(p.vertices)-1; v++ {
				edges = append(edges, edgeFrom(v))
			}
		}
		if len(part) > 0 {
			edges[len(edges)-1] |= endsPart
			p.partEnds = append(p.partEnds, len(p.ringEnds))
		}
	}
	p.extent = BoxAround(p.vertices)
	p.firstTurn, p.lastTurn = p.extent.turns()
	p.west, p.east = p.extent.West, p.extent.East
	if p.firstTurn|p.lastTurn != 0 || p.east-p.west > 180 {
		p.west, p.east = p.narrowestSpan()
	}
	if p.extent.overlapsItself() {
		p.layered = layeredParts(p.Parts())
	}
	if p.layered == nil {
		p.build(edges)
	}
	return p, nil
}

// allocate returns a polygon with room for n vertices, and room for as many edges.
// A small one is a single block of memory, which a caller can prefetch in one go.
func allocate(n int) (*Polygon, []edge) {
	switch {
	case n <= 8:
		b := new(block[[8]edge, [8]Point])
		return b.with(b.vertexRoom[:0]), b.edgeRoom[:0]
	case n <= 16:
		b := new(block[[16]edge, [16]Point])
		return b.with(b.vertexRoom[:0]), b.edgeRoom[:0]
	case n <= 28:
		b := new(block[[28]edge, [28]Point])
		return b.with(b.vertexRoom[:0]), b.edgeRoom[:0]
	}
	return &Polygon{edgeIndex: edgeIndex{vertices: make([]Point, 0, n)}}, make([]edge, 0, n)
}

type block[Edges, Vertices any] struct {
	Polygon
	edgeRoom   Edges
	vertexRoom Vertices
	endRoom    [2]int // enough for one ring in one part
}

func (b *block[Edges, Vertices]) with(vertices []Point) *Polygon {
	b.vertices, b.ringEnds, b.partEnds = vertices, b.endRoom[:0:1], b.endRoom[1:1]
	return &b.Polygon
}

// opened returns a ring without the last point, if that repeats the first.
func opened(ring []Point) []Point {
	if n := len(ring); n > 1 && ring[0] == ring[n-1] {
		return ring[:n-1]
	}
	return ring
}

// closeRing checks the ring at the end of the vertices, and makes it end as it starts.
func (p *Polygon) closeRing(start int) error {
	ring := p.vertices[start:]
	for i, v := range ring {
		if !(math.Abs(v.Lat) <= maxLat) { // written this way to catch NaN
			return fmt.Errorf("point %d: latitude %v is outside [-90, 90]", i, v.Lat)
		}
		if !(math.Abs(v.Lon) <= MaxLon) {
			return fmt.Errorf("point %d: longitude %v is outside [-%d, %[3]d]", i, v.Lon, MaxLon)
		}
	}
	n := len(opened(ring))
	if n < 3 {
		return fmt.Errorf("a ring needs 3 points, and this has %d", n)
	}
	p.vertices = append(p.vertices[:start+n], ring[0])
	p.ringEnds = append(p.ringEnds, len(p.vertices))
	return nil
}

// Parts returns the rings of each part. Each ends with its first point, and must
// not be changed.
func (p *Polygon) Parts() [][][]Point {
	parts := make([][][]Point, len(p.partEnds))
	ring := 0
	for i, end := range p.partEnds {
		for ; ring < end; ring++ {
			parts[i] = append(parts[i], p.ring(ring))
		}
	}
	return parts
}

func (p *Polygon) ring(i int) []Point {
	start := 0
	if i > 0 {
		start = p.ringEnds[i-1]
	}
	return p.vertices[start:p.ringEnds[i]]
}

// Len returns the number of edges.
func (p *Polygon) Len() int { return len(p.vertices) - len(p.ringEnds) }

// Bounds returns the smallest box on the globe that holds the polygon. If that
// touches the antimeridian, the box has it under both its names, 180 and -180. That
// of the empty polygon has South above North.
func (p *Polygon) Bounds() Box {
	if p.Len() == 0 {
		return Box{South: 90, North: -90}
	}
	return Box{max(p.extent.South, -90), p.west, min(p.extent.North, 90), p.east}
}

// Contains reports whether a point is on the globe and in the polygon.
func (p *Polygon) Contains(at Point) bool {
	if !(math.Abs(at.Lat) <= 90 && math.Abs(at.Lon) <= 180) {
		return false
	}
	if p.firstTurn|p.lastTurn == 0 {
		return p.locate(probe{Point: at}) != Outside
	}
	return p.overTurns(func(x *edgeIndex, east float64) Relation { return x.locate(moved(at, east)) }) != Outside
}

// Relate makes a Polygon a [Region].
func (p *Polygon) Relate(cell Box) Relation {
	if p.firstTurn|p.lastTurn == 0 {
		return p.relate(&cell)
	}
	return p.overTurns(func(x *edgeIndex, east float64) Relation {
		c := cell
		if east != 0 { // the sums may round
			c.West, c.East = c.West+east-margin, c.East+east+margin
		}
		return x.relate(&c)
	})
}
