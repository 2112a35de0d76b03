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
// part's edges. A leaf counts that from its own edges alone. For this, imagine an
// extension that runs due north from each end of an edge, if that end is east of
// the leaf's west side. A vertex ends two edges, so extensions come in pairs and change
// no point's parity. But an edge that misses the leaf, with its extensions, gives the
// same parity to every point in the leaf. So all such edges add up to one bit.
//
// Every cell counts as margin larger than it is. That makes rounding harmless
// everywhere but in side, which is exact.

const (
	// margin, in degrees, is many times what rounding can do to a coordinate.
	// The index of rings that lie very near (0, 0) uses less, since they round less.
	margin = 0x1p-36

	tileBits = 3
	tileSide = 1 << tileBits
	maxDepth = 10
	keyBits  = maxDepth * tileBits // of a key: the row or column of a cell among those of the deepest tiles
	keyRange = 1 << keyBits
)

type edgeIndex struct {
	extent             Box     // of the vertices
	latScale, lonScale float64 // keys in a degree
	root               tile
	tiles              []tile
	edges              []edge // the leaves' lists
	vertices           []Point
}

// A tile's cell in row r and column c, from the south-west, has bit 8r + c.
type tile struct {
	boundary, filled uint64
	first            uint32 // the first child in tiles, or a leaf's first edge in edges
	count            uint32 // of a leaf's edges
}

func (t *tile) isLeaf() bool { return t.count > 0 }

func (x *edgeIndex) child(t *tile, cell uint) *tile {
	return &x.tiles[int(t.first)+bits.OnesCount64(t.boundary&(1<<(cell&63)-1))]
}

func (x *edgeIndex) edgesOf(leaf *tile) []edge { return x.edges[leaf.first:][:leaf.count] }

// An edge joins a vertex to the next. It holds that vertex's number and some
// flags. A tile's edges are in the order of their parts.
type edge uint32

const (
	extendsStart edge = 1 << iota
	extendsEnd
	endsPart  // it is the last of its part in this tile
	othersOdd // with endsPart: the part's edges that miss this tile give odd parity
	flagBits  = iota
)

func edgeFrom(vertex int) edge { return edge(vertex) << flagBits }

func (x *edgeIndex) ends(e edge) (a, b Point) {
	v := x.vertices[e>>flagBits:][:2]
	return v[0], v[1]
}

// extensionsCrossed returns the parity of e's extensions on a ray, given which ends are
// level with the ray or south of it.
func (e edge) extensionsCrossed(startBelow, endBelow bool) bool {
	crossed := e & (flagIf(startBelow, extendsStart) | flagIf(endBelow, extendsEnd))
	return (crossed^crossed>>1)&1 != 0
}

// maskIf returns all ones if e has a flag, and 0 if not.
func (e edge) maskIf(flag edge) uint64 { return -uint64(e & flag / flag) }

func flagIf(set bool, flag edge) edge {
	if set {
		return flag
	}
	return 0
}

// row and col turn a coordinate into a key. They are in [0, keyRange) within
// the extent.
func (x *edgeIndex) row(lat float64) int { return int((lat - x.extent.South) * x.latScale) }
func (x *edgeIndex) col(lon float64) int { return int((lon - x.extent.West) * x.lonScale) }

// locate says where a point of the rings' plane lies. Partly means on an edge.
func (x *edgeIndex) locate(p probe) Relation {
	if !x.extent.holds(p.Point) {
		return Outside
	}
	row, col := uint(x.row(p.Lat)), uint(x.col(p.Lon))
	for t := &x.root; ; row, col = row<<tileBits, col<<tileBits {
		const top = keyBits - tileBits
		cell := row>>top%tileSide*tileSide + col>>top%tileSide
		switch {
		case t.boundary>>cell&1 == 0:
			return Relation(t.filled>>cell&1) * Inside
		case t.isLeaf():
			return x.castRay(x.edgesOf(t), p)
		}
		t = x.child(t, cell)
	}
}

// castRay casts a ray east from a point in a leaf. A vertex that is level with
// the ray counts as south of it.
func (x *edgeIndex) castRay(edges []edge, p probe) Relation {
	odd := false
	for _, e := range edges {
		a, b := x.ends(e)
		aBelow, bBelow := a.Lat <= p.Lat, b.Lat <= p.Lat
		odd = odd != e.extensionsCrossed(aBelow, bBelow)
		if aBelow != bBelow {
			s := side(a, b, p)
			if s == 0 {
				return Partly
			}
			odd = odd != (s > 0 == aBelow)
		} else if a.Lat == p.Lat && onLevel(a, b, p) {
			return Partly
		}
		if e&endsPart != 0 {
			if odd != (e&othersOdd != 0) {
				return Inside
			}
			odd = false
		}
	}
	return Outside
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
func (x *edgeIndex) relate(b *Box) Relation {
	if !x.extent.meets(b) {
		return Outside
	}
	keys := window{-1, -1, keyRange, keyRange}
	if b.South > x.extent.South {
		keys.south = x.row(b.South)
	}
	if b.West > x.extent.West {
		keys.west = x.col(b.West)
	}
	if b.North < x.extent.North {
		keys.north = x.row(b.North)
	}
	if b.East < x.extent.East {
		keys.east = x.col(b.East)
	}
	switch {
	case x.edgeIn(b, &x.root, keys, keyBits-tileBits):
		return Partly
	case x.locate(probe{Point: Point{b.South, b.West}}) != Outside:
		return Inside
	}
	return Outside
}

// A window is the keys of a box's edges, counted from a tile's corner.
type window struct{ south, west, north, east int }

// maxScan is the most edges that edgeIn reads in one leaf. Past that the leaf's bits
// alone answer, so that a cover of many cells never costs a long list for each.
const maxScan = 256

// edgeIn reports whether an edge under t may touch b. A cell of t is 2^shift
// keys across.
func (x *edgeIndex) edgeIn(b *Box, t *tile, w window, shift uint) bool {
	south, west, north, east := w.south>>shift, w.west>>shift, w.north>>shift, w.east>>shift
	near := t.boundary & rowMask(south, north) & colMask(west, east)
	if near == 0 {
		return false
	}
	if near&rowMask(south+1, north-1)&colMask(west+1, east-1) != 0 {
		return true
	}
	if t.count > maxScan {
		return true
	}
	if t.isLeaf() {
		for _, e := range x.edgesOf(t) {
			if from, to := x.ends(e); touches(from, to, b) {
				return true
			}
		}
		return false
	}
	for ; near != 0; near &= near - 1 {
		cell := bits.TrailingZeros64(near)
		row, col := cell/tileSide<<shift, cell%tileSide<<shift
		if x.edgeIn(b, x.child(t, uint(cell)), window{w.south - row, w.west - col, w.north - row, w.east - col}, shift-tileBits) {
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
