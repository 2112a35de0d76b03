package region

import (
	"iter"
	"math"
	"math/bits"
	"slices"
)

const (
	// leafEdges is the most edges in a tile that is not worth splitting.
	leafEdges = 24

	// maxCopies bounds how many leaves list an edge, on average. Long edges that lie
	// close together cannot be parted cheaply, so they make long lists instead.
	maxCopies = 16
)

// A coverage is the cells of a tile that an edge affects.
type coverage struct {
	near uint64 // it comes within margin of these
	odd  uint64 // the parity of the rays from their centres; in near cells, of its extensions alone
}

// rasterize returns the coverage of an edge e from a to b.
func (g *grid) rasterize(e edge, a, b Point) (s coverage) {
	low, high := southFirst(a, b)
	first, last := g.rowsNear(low, high)
	if e.extensionsCrossed(true, true) {
		s.odd = rowMask(last+1, tileSide)
	}
	for row := first; row <= last; row++ {
		near, odd := g.cross(low, high, row)
		if lat := g.rowLat(row); e.extensionsCrossed(a.Lat <= lat, b.Lat <= lat) {
			odd ^= lowBits(tileSide)
		}
		s.near |= near << (row * tileSide & 63)
		s.odd |= odd << (row * tileSide & 63)
	}
	return s
}

// A builder fills an edgeIndex. It keeps scratch space for each depth.
type builder struct {
	*edgeIndex
	coverages []coverage
	lists     [maxDepth][]edge
}

// rootGrid reaches a little past the extent, which keeps every vertex inside it.
func (x *edgeIndex) rootGrid() grid {
	size := max(-x.extent.South, x.extent.North, -x.extent.West, x.extent.East)
	margin := min(size*0x1p-40+1e-290, margin)
	height := (x.extent.North-x.extent.South)*(1+0x1p-20) + margin
	width := (x.extent.East-x.extent.West)*(1+0x1p-20) + margin
	return newGrid(Point{x.extent.South, x.extent.West}, height/tileSide, width/tileSide, margin, tileSide)
}

// build indexes all the edges of the rings. It keeps the slice.
func (x *edgeIndex) build(edges []edge) {
	root := x.rootGrid()
	x.latScale, x.lonScale = root.perLat*(keyRange/tileSide), root.perLon*(keyRange/tileSide)

	if len(edges) <= leafEdges {
		var coverages [leafEdges]coverage
		x.root, x.edges = x.classify(&root, edges, coverages[:]), edges
		x.root.count = uint32(len(edges))
		return
	}
	b := builder{edgeIndex: x}
	x.root = b.tile(root, edges, 0, maxCopies)
	x.tiles, x.edges = slices.Clone(x.tiles), slices.Clone(x.edges) // with no spare room
}

// classify returns the bits of a tile, and fills in a coverage for each edge. That of a
// part's last edge gets the parity of the whole part.
func (x *edgeIndex) classify(g *grid, edges []edge, coverages []coverage) (t tile) {
	var part coverage
	for i, e := range edges {
		a, b := x.ends(e)
		s := g.rasterize(e, a, b)
		part = coverage{part.near | s.near, part.odd ^ s.odd}
		if e&endsPart != 0 {
			if e&othersOdd != 0 {
				part.odd = ^part.odd
			}
			t.boundary |= part.near
			t.filled |= part.odd &^ part.near
			s.odd, part = part.odd, coverage{}
		}
		coverages[i] = s
	}
	t.boundary &^= t.filled // an edge that lies inside another part bounds nothing
	return t
}

// tile returns a finished tile. Its leaves may list each edge so many times.
func (b *builder) tile(g grid, edges []edge, depth int, copies float64) tile {
	b.coverages = slices.Grow(b.coverages[:0], len(edges))[:len(edges)]
	t := b.classify(&g, edges, b.coverages)
	if t.boundary == 0 {
		return t
	}
	total := math.MaxInt
	if len(edges) > leafEdges && depth < maxDepth-1 {
		total = 0
		for _, s := range b.coverages {
			total += bits.OnesCount64(s.near & t.boundary)
		}
	}
	if copies *= float64(len(edges)) / float64(total); copies < 1 {
		t.first, t.count = uint32(len(b.edges)), uint32(len(edges))
		b.edges = append(b.edges, edges...)
		return t
	}

	b.lists[depth] = slices.Grow(b.lists[depth][:0], total)[:total]
	lists := b.distribute(&g, edges, t.boundary, b.lists[depth])
	t.first = uint32(len(b.tiles))
	b.tiles = append(b.tiles, make([]tile, bits.OnesCount64(t.boundary))...)
	for cell := range cells(t.boundary) {
		child := b.tile(g.child(cell), lists[cell], depth+1, copies)
		*b.child(&t, uint(cell)) = child
	}
	return t
}

// distribute gives each of the boundary cells of the tile just classified its list of edges.
// The lists fill buf.
func (b *builder) distribute(g *grid, edges []edge, boundary uint64, buf []edge) (lists [tileSide * tileSide][]edge) {
	var counts [len(lists)]int
	for _, s := range b.coverages {
		for cell := range cells(s.near & boundary) {
			counts[cell]++
		}
	}
	for cell, n := range counts {
		lists[cell], buf = buf[:0:n], buf[n:]
	}
	var part coverage // of the extensions that the children give it
	for i, e := range edges {
		from, to := b.ends(e)
		near := b.coverages[i].near & boundary
		part.near |= near
		for cell := range cells(near) {
			center := g.center(cell)
			copied := e>>flagBits<<flagBits | flagIf(from.Lon > center.Lon, extendsStart) | flagIf(to.Lon > center.Lon, extendsEnd)
			if copied.extensionsCrossed(from.Lat <= center.Lat, to.Lat <= center.Lat) {
				part.odd ^= 1 << cell
			}
			lists[cell] = append(lists[cell], copied)
		}
		if e&endsPart != 0 {
			// The ray from a child's centre must have the same parity there as here.
			others := part.odd ^ b.coverages[i].odd
			for cell := range cells(part.near) {
				list := lists[cell]
				list[len(list)-1] |= endsPart | flagIf(others>>cell&1 != 0, othersOdd)
			}
			part = coverage{}
		}
	}
	return lists
}

// cells yields the cells in a mask, in order.
func cells(mask uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := mask; rest != 0; rest &= rest - 1 {
			if !yield(bits.TrailingZeros64(rest)) {
				return
			}
		}
	}
}
