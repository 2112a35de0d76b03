package region

import "math/bits"

// The index of a polygon's edges.
//
// A tile cuts a box into 8 by 8 cells, and has two bits for each: whether an edge
// comes near it, and if not, whether it is inside. Most points are answered by
// those alone. The root's box is the extent of the rings. A tile with many edges
// has a child tile for each cell that they come near. One with few is a leaf,
// and lists them.
//
// A point is inside a part if the ray east from it crosses an odd number of the
// part's edges. A leaf counts that from its own edges alone. For this, imagine a
// spur that runs due north from each end of an edge, if that end is east of the
// leaf's centre. A vertex ends two edges, so spurs come in pairs and change no
// point's parity. But an edge that misses the leaf, with its spurs, gives the same
// parity to every point in the leaf. So all such edges add up to one bit.
//
// Every cell counts as margin larger than it is. That makes rounding harmless
// everywhere but in side, which is exact.

const (
	// margin, in degrees, is many times what rounding can do to a coordinate.
	margin = 0x1p-36

	tileBits = 3
	tileSide = 1 << tileBits
	maxDepth = 10
	gridBits = maxDepth * tileBits // the cells of the deepest tiles are the squares of one grid
	gridSize = 1 << gridBits
)

type mosaic struct {
	extent             Box     // of the vertices
	latScale, lonScale float64 // grid squares in a degree
	root               tile
	tiles              []tile
	edges              []edge // the leaves' lists
	vertices           []Point
}

// A tile's cell in row r and column c, from the south-west, has bit 8r + c.
type tile struct {
	edged, filled uint64
	first         uint32 // the first child in tiles, or a leaf's first edge in edges
	count         uint32 // of a leaf's edges
}

func (t *tile) isLeaf() bool { return t.count > 0 }

func (m *mosaic) child(t *tile, cell uint) *tile {
	return &m.tiles[int(t.first)+bits.OnesCount64(t.edged&(1<<(cell&63)-1))]
}

func (m *mosaic) edgesOf(leaf *tile) []edge { return m.edges[leaf.first:][:leaf.count] }

// An edge joins a vertex to the next. It holds that vertex's number and some
// flags. A tile's edges are in the order of their parts.
type edge uint32

const (
	spurAtStart edge = 1 << iota
	spurAtEnd
	endsPart  // it is the last of its part in this tile
	othersOdd // with endsPart: the part's edges that miss this tile give odd parity
	flagBits  = iota
)

func edgeFrom(vertex int) edge { return edge(vertex) << flagBits }

func (m *mosaic) ends(e edge) (a, b Point) {
	v := m.vertices[e>>flagBits:][:2]
	return v[0], v[1]
}

// spursCrossed returns the parity of e's spurs on a ray, given which ends are
// level with the ray or south of it.
func (e edge) spursCrossed(startBelow, endBelow bool) bool {
	crossed := e & (flagIf(startBelow, spurAtStart) | flagIf(endBelow, spurAtEnd))
	return (crossed^crossed>>1)&1 != 0
}

func flagIf(set bool, flag edge) edge {
	if set {
		return flag
	}
	return 0
}

// row and col place a coordinate on the grid. They are in [0, gridSize) within
// the extent.
func (m *mosaic) row(lat float64) int { return int((lat - m.extent.South) * m.latScale) }
func (m *mosaic) col(lon float64) int { return int((lon - m.extent.West) * m.lonScale) }

// holds reports whether a point of the rings' plane is in the polygon.
func (m *mosaic) holds(p probe) bool {
	if !m.extent.holds(p.Point) {
		return false
	}
	row, col := uint(m.row(p.Lat)), uint(m.col(p.Lon))
	for t := &m.root; ; row, col = row<<tileBits, col<<tileBits {
		const top = gridBits - tileBits
		cell := row>>top%tileSide*tileSide + col>>top%tileSide
		switch {
		case t.edged>>cell&1 == 0:
			return t.filled>>cell&1 != 0
		case t.isLeaf():
			return m.encloses(m.edgesOf(t), p)
		}
		t = m.child(t, cell)
	}
}

// encloses casts a ray east from a point in a leaf. A vertex that is level with
// the ray counts as south of it.
func (m *mosaic) encloses(edges []edge, p probe) bool {
	odd := false
	for _, e := range edges {
		a, b := m.ends(e)
		aBelow, bBelow := a.Lat <= p.Lat, b.Lat <= p.Lat
		odd = odd != e.spursCrossed(aBelow, bBelow)
		if aBelow != bBelow {
			s := side(a, b, p)
			if s == 0 {
				return true
			}
			odd = odd != (s > 0 == aBelow)
		} else if a.Lat == p.Lat && onLevel(a, b, p) {
			return true
		}
		if e&endsPart != 0 {
			if odd != (e&othersOdd != 0) {
				return true
			}
			odd = false
		}
	}
	return false
}

// onLevel reports whether p, which is level with a, is on the edge from a to b.
func onLevel(a, b Point, p probe) bool {
	if b.Lat != a.Lat {
		b = a
	}
	return p.eastOf(min(a.Lon, b.Lon)) >= 0 && p.eastOf(max(a.Lon, b.Lon)) <= 0
}

// relate is Relate on the rings' plane. A box that no edge touches is all as its
// corner is.
func (m *mosaic) relate(b *Box) Relation {
	if !m.extent.meets(b) {
		return Outside
	}
	squares := window{-1, -1, gridSize, gridSize}
	if b.South > m.extent.South {
		squares.south = m.row(b.South)
	}
	if b.West > m.extent.West {
		squares.west = m.col(b.West)
	}
	if b.North < m.extent.North {
		squares.north = m.row(b.North)
	}
	if b.East < m.extent.East {
		squares.east = m.col(b.East)
	}
	switch {
	case m.edgeIn(b, &m.root, squares, gridBits-tileBits):
		return Partly
	case m.holds(probe{Point: Point{b.South, b.West}}):
		return Inside
	}
	return Outside
}

// A window is the grid squares of a box's edges, counted from a tile's corner.
type window struct{ south, west, north, east int }

// crowded is the most edges that edgeIn reads in one leaf. Past that the leaf's bits
// alone answer, so that a cover of many cells never costs a long list for each.
const crowded = 256

// edgeIn reports whether an edge under t may touch b. A cell of t is 2^shift
// squares across.
func (m *mosaic) edgeIn(b *Box, t *tile, w window, shift uint) bool {
	south, west, north, east := w.south>>shift, w.west>>shift, w.north>>shift, w.east>>shift
	near := t.edged & rowMask(south, north) & colMask(west, east)
	if near == 0 {
		return false
	}
	if near&rowMask(south+1, north-1)&colMask(west+1, east-1) != 0 {
		return true
	}
	if t.count > crowded {
		return true
	}
	if t.isLeaf() {
		for _, e := range m.edgesOf(t) {
			if from, to := m.ends(e); touches(from, to, b) {
				return true
			}
		}
		return false
	}
	for ; near != 0; near &= near - 1 {
		cell := bits.TrailingZeros64(near)
		row, col := cell/tileSide<<shift, cell%tileSide<<shift
		if m.edgeIn(b, m.child(t, uint(cell)), window{w.south - row, w.west - col, w.north - row, w.east - col}, shift-tileBits) {
			return true
		}
	}
	return false
}

// rowMask and colMask select the cells of a tile from one row or column to
// another. Those may lie off the tile.
func rowMask(first, last int) uint64 {
	return lowBits(tileSide*onTile(last+1)) &^ lowBits(tileSide*onTile(first))
}

func colMask(first, last int) uint64 {
	return lowBits(onTile(last+1)) &^ lowBits(onTile(first)) * 0x0101010101010101
}

func onTile(line int) uint { return uint(max(0, min(line, tileSide))) }
