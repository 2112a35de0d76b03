package region

import (
	"iter"
	"math"
	"math/bits"
	"slices"
	"sync"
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
	odd  uint64 // the parity of the rays from their south-west corners; in near cells, of its extensions alone
}

// rasterize returns the coverage of an edge e from a to b.
func (g *grid) rasterize(e edge, a, b offset) (s coverage) {
	s.odd = rowsPast(a)&e.maskIf(extendsStart) ^ rowsPast(b)&e.maskIf(extendsEnd)
	for row, r := range g.trace(a, b) {
		s.near |= r.near << (row * tileSide & 63)
		s.odd ^= r.odd << (row * tileSide & 63)
	}
	return s
}

// rowsPast returns the rows of a tile whose rays pass north of a vertex, and so cross
// its extension if it has one.
func rowsPast(v offset) uint64 {
	return ^lowBits(tileSide * uint(max(0, min(v.y>>unitBits+1, tileSide))))
}

// A builder fills an edgeIndex. All its slices are scratch space, which the next polygon uses again.
type builder struct {
	edgeIndex
	coverages []coverage
	lists     [maxDepth][]edge
}

var builders = sync.Pool{New: func() any { return new(builder) }}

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
	x.latScale, x.lonScale = keyRange/tileSide/root.height, keyRange/tileSide/root.width

	if len(edges) <= leafEdges {
		var coverages [leafEdges]coverage
		x.root, x.edges = x.classify(&root, edges, coverages[:]), edges
		x.root.count = uint32(len(edges))
		return
	}
	b := builders.Get().(*builder)
	b.vertices, b.tiles, b.edges = x.vertices, b.tiles[:0], b.edges[:0]
	x.root = b.tile(root, edges, 0, maxCopies)
	x.tiles, x.edges, b.vertices = append([]tile(nil), b.tiles...), append([]edge(nil), b.edges...), nil
	builders.Put(b)
}

// classify returns the bits of a tile, and fills in a coverage for each edge. That of a
// part's last edge gets the parity of the whole part.
func (x *edgeIndex) classify(g *grid, edges []edge, coverages []coverage) (t tile) {
	var part coverage
	for i, e := range edges {
		from, to := x.ends(e)
		s := g.rasterize(e, g.offset(from), g.offset(to))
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
	lists, start := b.lists[depth], 0
	ends := b.distribute(&g, edges, t.boundary, lists)
	t.first = uint32(len(b.tiles))
	b.tiles = append(b.tiles, make([]tile, bits.OnesCount64(t.boundary))...)
	for cell := range cells(t.boundary) {
		child := b.tile(g.child(cell), lists[start:ends[cell]], depth+1, copies)
		start = ends[cell]
		*b.child(&t, uint(cell)) = child
	}
	return t
}

// distribute gives each of the boundary cells of the tile just classified its list of edges.
// The lists lie one after another in buf, and it returns where each ends.
func (b *builder) distribute(g *grid, edges []edge, boundary uint64, buf []edge) (ends [tileSide * tileSide]int) {
	for _, s := range b.coverages {
		for cell := range cells(s.near & boundary) {
			ends[cell]++
		}
	}
	total := 0
	for cell := range cells(boundary) {
		ends[cell], total = total, total+ends[cell] // each list starts empty
	}
	var part coverage // of the extensions that the children give it
	for i, e := range edges {
		start, end := b.ends(e)
		from, to := g.offset(start), g.offset(end)
		near := b.coverages[i].near & boundary
		part.near |= near
		for cell := range cells(near) {
			x, y := int64(cell)&(tileSide-1)*oneCell, int64(cell)>>tileBits*oneCell
			copied := e>>flagBits<<flagBits | flagIf(from.x >= x, extendsStart) | flagIf(to.x >= x, extendsEnd)
			part.odd ^= uint64(flagIf(copied.extensionsCrossed(from.y < y, to.y < y), 1)) << (cell & 63)
			buf[ends[cell]] = copied
			ends[cell]++
		}
		if e&endsPart != 0 {
			// The ray from a child's corner must have the same parity there as here.
			others := part.odd ^ b.coverages[i].odd
			for cell := range cells(part.near) {
				buf[ends[cell]-1] |= endsPart | flagIf(others>>cell&1 != 0, othersOdd)
			}
			part = coverage{}
		}
	}
	return ends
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
