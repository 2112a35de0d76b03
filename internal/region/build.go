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

// A stroke is what an edge does to the cells of a tile.
type stroke struct {
	near uint64 // it comes within margin of these
	odd  uint64 // the parity of the rays from their centres; in near cells, of its spurs alone
}

// draw returns the stroke of an edge e from a to b.
func (f *frame) draw(e edge, a, b Point) (s stroke) {
	low, high := southFirst(a, b)
	first, last := f.rowsNear(low, high)
	if e.spursCrossed(true, true) {
		s.odd = rowMask(last+1, tileSide)
	}
	for row := first; row <= last; row++ {
		near, odd := f.cross(low, high, row)
		if lat := f.rowLat(row); e.spursCrossed(a.Lat <= lat, b.Lat <= lat) {
			odd ^= lowBits(tileSide)
		}
		s.near |= near << (row * tileSide & 63)
		s.odd |= odd << (row * tileSide & 63)
	}
	return s
}

// A builder fills a mosaic. It keeps scratch space for each depth.
type builder struct {
	*mosaic
	strokes []stroke
	lists   [maxDepth][]edge
}

// rootFrame reaches a little past the extent, which keeps every vertex on the grid.
func (m *mosaic) rootFrame() frame {
	height := (m.extent.North-m.extent.South)*(1+0x1p-20) + margin
	width := (m.extent.East-m.extent.West)*(1+0x1p-20) + margin
	return newFrame(Point{m.extent.South, m.extent.West}, height/tileSide, width/tileSide, tileSide)
}

// build indexes all the edges of the rings. It keeps the slice.
func (m *mosaic) build(edges []edge) {
	root := m.rootFrame()
	m.latScale, m.lonScale = root.perLat*(gridSize/tileSide), root.perLon*(gridSize/tileSide)

	if len(edges) <= leafEdges {
		var strokes [leafEdges]stroke
		m.root, m.edges = m.paint(&root, edges, strokes[:]), edges
		m.root.count = uint32(len(edges))
		return
	}
	b := builder{mosaic: m}
	m.root = b.tile(root, edges, 0, maxCopies)
	m.tiles, m.edges = slices.Clone(m.tiles), slices.Clone(m.edges) // with no spare room
}

// paint returns the bits of a tile, and fills in a stroke for each edge. That of a
// part's last edge gets the parity of the whole part.
func (m *mosaic) paint(f *frame, edges []edge, strokes []stroke) (t tile) {
	var part stroke
	for i, e := range edges {
		a, b := m.ends(e)
		s := f.draw(e, a, b)
		part = stroke{part.near | s.near, part.odd ^ s.odd}
		if e&endsPart != 0 {
			if e&othersOdd != 0 {
				part.odd = ^part.odd
			}
			t.edged |= part.near
			t.filled |= part.odd &^ part.near
			s.odd, part = part.odd, stroke{}
		}
		strokes[i] = s
	}
	t.edged &^= t.filled // an edge that lies inside another part bounds nothing
	return t
}

// tile returns a finished tile. Its leaves may list each edge so many times.
func (b *builder) tile(f frame, edges []edge, depth int, copies float64) tile {
	b.strokes = slices.Grow(b.strokes[:0], len(edges))[:len(edges)]
	t := b.paint(&f, edges, b.strokes)
	if t.edged == 0 {
		return t
	}
	total := math.MaxInt
	if len(edges) > leafEdges && depth < maxDepth-1 {
		total = 0
		for _, s := range b.strokes {
			total += bits.OnesCount64(s.near & t.edged)
		}
	}
	if copies *= float64(len(edges)) / float64(total); copies < 1 {
		t.first, t.count = uint32(len(b.edges)), uint32(len(edges))
		b.edges = append(b.edges, edges...)
		return t
	}

	b.lists[depth] = slices.Grow(b.lists[depth][:0], total)[:total]
	lists := b.deal(&f, edges, t.edged, b.lists[depth])
	t.first = uint32(len(b.tiles))
	b.tiles = append(b.tiles, make([]tile, bits.OnesCount64(t.edged))...)
	for cell := range cells(t.edged) {
		child := b.tile(f.child(cell), lists[cell], depth+1, copies)
		*b.child(&t, uint(cell)) = child
	}
	return t
}

// deal gives each of the edged cells of the tile just painted its list of edges.
// The lists fill buf.
func (b *builder) deal(f *frame, edges []edge, edged uint64, buf []edge) (lists [tileSide * tileSide][]edge) {
	var counts [len(lists)]int
	for _, s := range b.strokes {
		for cell := range cells(s.near & edged) {
			counts[cell]++
		}
	}
	for cell, n := range counts {
		lists[cell], buf = buf[:0:n], buf[n:]
	}
	var part stroke // of the spurs that the children give it
	for i, e := range edges {
		from, to := b.ends(e)
		near := b.strokes[i].near & edged
		part.near |= near
		for cell := range cells(near) {
			center := f.center(cell)
			copied := e>>flagBits<<flagBits | flagIf(from.Lon > center.Lon, spurAtStart) | flagIf(to.Lon > center.Lon, spurAtEnd)
			if copied.spursCrossed(from.Lat <= center.Lat, to.Lat <= center.Lat) {
				part.odd ^= 1 << cell
			}
			lists[cell] = append(lists[cell], copied)
		}
		if e&endsPart != 0 {
			// The ray from a child's centre must have the same parity there as here.
			others := part.odd ^ b.strokes[i].odd
			for cell := range cells(part.near) {
				list := lists[cell]
				list[len(list)-1] |= endsPart | flagIf(others>>cell&1 != 0, othersOdd)
			}
			part = stroke{}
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
