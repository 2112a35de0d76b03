package consistent

import (
	"iter"
	"slices"
	"sync"
)

// zones describes how the nodes that have points fall into zones.
//
// Replicas are dealt in rounds: round r holds the node that the clockwise walk
// meets r-th in each zone. The sizes of the zones fix where each round starts,
// so one walk can write every node straight to its place in the answer.
type zones struct {
	of     []int // each node's zone number, which is less than the number of nodes
	starts []int // where each round starts, and then the number of nodes with points
}

func newZones(nodes []Node, counts []int) zones {
	z := zones{of: make([]int, len(nodes)), starts: []int{0}}
	numbers := make(map[string]int)
	sizes := make([]int, len(nodes))
	for i, n := range nodes {
		if counts[i] == 0 {
			continue
		}
		zone, ok := numbers[n.Zone]
		if !ok {
			zone = len(numbers)
			numbers[n.Zone] = zone
		}
		z.of[i] = zone
		sizes[zone]++
		if sizes[zone] == len(z.starts) {
			z.starts = append(z.starts, 0)
		}
		z.starts[sizes[zone]]++
	}
	for r := 1; r < len(z.starts); r++ {
		z.starts[r] += z.starts[r-1]
	}
	return z
}

// withPoints returns the number of nodes that can be replicas.
func (z *zones) withPoints() int {
	if len(z.starts) == 0 {
		return 0
	}
	return z.starts[len(z.starts)-1]
}

// A walk is the scratch space of one search for replicas. It is left all zero
// after use, so that a search does not pay to clear an entry for every node.
type walk struct {
	visited []int  // nodes met so far
	seen    []bool // by node
	inZone  []int  // nodes met, by zone
	inRound []int  // nodes met, by round
	byPlace []int  // the node at each place that has been filled; never cleared
}

var walks = sync.Pool{New: func() any { return new(walk) }}

func startWalk(nodes int) *walk {
	w := walks.Get().(*walk)
	if len(w.seen) < nodes {
		*w = walk{seen: make([]bool, nodes), inZone: make([]int, nodes), inRound: make([]int, nodes), byPlace: make([]int, nodes)}
	}
	return w
}

// visit records a new node and returns its place in the order of replicas.
func (w *walk) visit(node int, z *zones) (place int) {
	w.visited = append(w.visited, node)
	w.seen[node] = true
	round := w.inZone[z.of[node]]
	w.inZone[z.of[node]]++
	place = z.starts[round] + w.inRound[round]
	w.inRound[round]++
	w.byPlace[place] = node
	return place
}

// find walks clockwise from a slot until it has filled the first n places.
func (w *walk) find(s *Snapshot, slot, n int) {
	missing := n
	for node := range s.circle.clockwise(slot) {
		if !w.seen[node] && w.visit(node, &s.zones) < n {
			if missing--; missing == 0 {
				return
			}
		}
	}
}

// reset makes the walk ready to start again.
func (w *walk) reset(z *zones) {
	for i, node := range w.visited { // there are no more rounds than nodes met
		w.seen[node], w.inZone[z.of[node]], w.inRound[i] = false, 0, 0
	}
	w.visited = w.visited[:0]
}

func (w *walk) finish(z *zones) {
	w.reset(z)
	walks.Put(w)
}

// Candidates yields every node that has points, in the order of
// [Snapshot.AppendReplicas]. To skip dead nodes, take the first that is up.
//
// The first costs about as much as [Snapshot.Get], and later ones are found only
// if the loop goes on. It allocates nothing but its pooled scratch space.
func (s *Snapshot) Candidates(key string) iter.Seq[string] {
	return func(yield func(string) bool) { s.candidates(s.Position(key), yield) }
}

// CandidatesAt is like [Snapshot.Candidates], for a caller that has hashed the key
// already, with [Snapshot.Position] or a hash of its own. Only the top 32 bits
// of position count, so pass a 32-bit hash h as uint64(h) << 32.
func (s *Snapshot) CandidatesAt(position uint64) iter.Seq[string] {
	return func(yield func(string) bool) { s.candidates(position, yield) }
}

func (s *Snapshot) candidates(position uint64, yield func(string) bool) {
	if s.Len() == 0 {
		return
	}
	slot := s.circle.find(position)
	if !yield(s.nodes[s.circle.owner(slot)].Name) {
		return
	}
	z, w := &s.zones, startWalk(len(s.nodes))
	defer w.finish(z)
	place, round := 1, 0 // of the next node to yield
	for node := range s.circle.clockwise(slot) {
		if w.seen[node] {
			continue
		}
		w.visit(node, z)
		for ; ; place++ {
			if place == z.withPoints() {
				return
			}
			if place == z.starts[round+1] {
				round++
			}
			if place >= z.starts[round]+w.inRound[round] {
				break // its node lies further on
			}
			if !yield(s.nodes[w.byPlace[place]].Name) {
				return
			}
		}
	}
}

// AppendReplicas appends the names of n distinct nodes for key, or of all that
// have points if there are fewer. The first is the owner, and a smaller n gives
// a prefix of the same list.
//
// Without zones the nodes come in clockwise order, so under Murmur3 and Groupcache each
// becomes the key's owner once those before it are removed. With zones, every zone
// gives its first node clockwise before any zone gives its second, and so on.
//
// It walks clockwise until it has met those nodes. That takes about n steps when
// n is small, and about w more if it needs a node or zone with 1/w of the weight.
func (s *Snapshot) AppendReplicas(dst []string, key string, n int) []string {
	if n <= 0 || s.Len() == 0 {
		return dst
	}
	n = min(n, s.zones.withPoints())
	w := startWalk(len(s.nodes))
	w.find(s, s.circle.find(s.Position(key)), n)
	dst = slices.Grow(dst, n)
	for _, node := range w.byPlace[:n] {
		dst = append(dst, s.nodes[node].Name)
	}
	w.finish(&s.zones)
	return dst
}
