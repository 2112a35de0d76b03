package geohash

import (
	"container/heap"
	"fmt"
	"math/bits"
	"slices"

	"github.com/sysalgo/sysalgo/internal/region"
)

// MaxCells is the most cells in a cover. A greater maxCells means this many.
const MaxCells = 1 << 16

const (
	fanOut = 1 << charBits // children of a cell

	// polarCells is the number of one-character cells that meet at a pole: the
	// most that a small region can need.
	polarCells = 8
)

// CoverCircle returns at most maxCells cells that between them hold every point
// within the given [Distance] of center. They have mixed lengths, do not overlap,
// and are in increasing order. They also hold points outside the circle, so
// filter what a search finds; more cells fit more closely. The radius may be
// infinite. It takes O(maxCells log maxCells) time.
//
// A maxCells of 8 or more always succeeds. With fewer, even a small circle may touch
// more than maxCells of the one-character cells. That is an error, since the only cover
// would be the whole world.
func CoverCircle(center LatLon, meters float64, maxCells int) ([]Hash, error) {
	if err := checkPoint(center); err != nil {
		return nil, err
	}
	if !(meters >= 0) { // written this way to catch NaN
		return nil, fmt.Errorf("geohash: radius %v is not a number of at least 0", meters)
	}
	return cover(newCircle(center, meters), maxCells)
}

// CoverBox is [CoverCircle] for the points that b contains.
func CoverBox(b Box, maxCells int) ([]Hash, error) {
	if err := b.check(); err != nil {
		return nil, err
	}
	return cover(b.squares(), maxCells)
}

// CoverPolygon is [CoverCircle] for the points that are on an edge of one of the
// rings, or inside an odd number of them. So a ring within another is a hole. The
// cells follow the shape, not the box around it.
//
// The rings follow the rules of a quadtree.Polygon, whose Contains can filter what a
// search finds. Each has three or more points, and may repeat the first at the end.
// An edge is straight in latitude and longitude. Longitudes wrap, up to ±1080, so a
// ring from 170 to 190 crosses the antimeridian. Latitudes may reach ±90.01.
//
// It takes O(n log n) more time than CoverCircle for n points, and refuses more than
// 8,388,608 points.
func CoverPolygon(rings [][]LatLon, maxCells int) ([]Hash, error) {
	return CoverMultiPolygon([][][]LatLon{rings}, maxCells)
}

// CoverMultiPolygon is [CoverPolygon] for the union of several parts, each a list of
// rings, such as the Parts of a quadtree.Polygon. The parts may overlap, and share
// the maxCells between them. The cover of no parts has no cells.
func CoverMultiPolygon(parts [][][]LatLon, maxCells int) ([]Hash, error) {
	if len(parts) == 0 {
		return cover(nowhere, maxCells)
	}
	polygon, err := region.NewPolygon(parts...)
	if err != nil {
		return nil, fmt.Errorf("geohash: %w", err)
	}
	return cover(polygon, maxCells)
}

// cover starts from the whole world, and keeps making the split that sheds most
// area for each cell that it adds, while the budget lasts.
func cover(r region.Region, maxCells int) ([]Hash, error) {
	if maxCells < 1 {
		return nil, fmt.Errorf("geohash: maxCells %d is less than 1", maxCells)
	}
	world := newSplit(r, Hash{})
	if n := world.added() + 1; n > maxCells && n <= polarCells {
		return nil, fmt.Errorf("geohash: maxCells %d is too few: the area lies across %d one-character cells", maxCells, n)
	}
	spare := min(maxCells, MaxCells) - 1
	room := min(maxCells, 1024) // a small region may need few of many
	cells, queue := make([]Hash, 0, room), append(make(splitQueue, 0, room), world)
	for len(queue) > 0 {
		s := heap.Pop(&queue).(*split)
		if s.added() > spare {
			cells = append(cells, s.cell)
			continue
		}
		spare -= s.added()
		for rest := s.touched; rest != 0; rest &= rest - 1 {
			digit := bits.TrailingZeros32(rest)
			if child := s.cell.child(digit); s.filled>>digit&1 != 0 || child.Len() == MaxChars {
				cells = append(cells, child)
			} else {
				heap.Push(&queue, newSplit(r, child))
			}
		}
	}
	slices.SortFunc(cells, Hash.Compare)
	return joinSiblings(cells), nil
}

// A split is the choice to replace a cell with the children that touch the region.
type split struct {
	cell            Hash
	touched, filled uint32  // a bit for each child
	gain            float64 // area shed for each cell added
}

func newSplit(r region.Region, h Hash) *split {
	s := &split{cell: h}
	s.touched, s.filled = childrenIn(r, h)
	rows, cols := span(h.Len() + 1)
	// A child on the region's edge sheds nothing yet, but a later split may.
	shed := float64(fanOut-bits.OnesCount32(s.touched)) + float64(bits.OnesCount32(s.touched&^s.filled))/8
	childArea := float64(rows) * float64(cols) * cosDeg(h.Center().Lat)
	s.gain = shed * childArea / max(float64(s.added()), 0.5)
	return s
}

// added returns how many cells the split adds to a cover.
func (s *split) added() int { return bits.OnesCount32(s.touched) - 1 }

// splitQueue is a heap with the split of greatest gain on top.
type splitQueue []*split

func (q splitQueue) Len() int           { return len(q) }
func (q splitQueue) Less(i, j int) bool { return q[i].gain > q[j].gain }
func (q splitQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *splitQueue) Push(s any)        { *q = append(*q, s.(*split)) }

func (q *splitQueue) Pop() any {
	s := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return s
}

// joinSiblings replaces each full set of children in a sorted cover with their
// parent, in place.
func joinSiblings(cells []Hash) []Hash {
	joined := cells[:0]
	for _, h := range cells {
		for h.Len() > 0 && h.lastDigit() == fanOut-1 {
			parent, first := h.Truncate(h.Len()-1), len(joined)-(fanOut-1)
			if first < 0 || slices.ContainsFunc(joined[first:], func(o Hash) bool { return o.Len() != h.Len() || !parent.Contains(o) }) {
				break
			}
			joined, h = joined[:first], parent
		}
		joined = append(joined, h)
	}
	return joined
}

// child returns h with one more character.
func (h Hash) child(digit int) Hash {
	chars := h.Len() + 1
	return newHash(h.word&^lenMask|uint64(digit)<<(64-chars*charBits), chars)
}

// lastDigit returns the value of the last character.
func (h Hash) lastDigit() int { return int(h.word >> (64 - h.Len()*charBits) % fanOut) }
