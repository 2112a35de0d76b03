package consistent

import (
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

// A walk is the scratch space of one search for replicas. It is left all zero
// after use, so that a search does not pay to clear an entry for every node.
type walk struct {
	met     []int  // nodes met so far
	isMet   []bool // by node
	inZone  []int  // nodes met, by zone
	inRound []int  // nodes met, by round
}

var walks = sync.Pool{New: func() any { return new(walk) }}

func startWalk(nodes int) *walk {
	w := walks.Get().(*walk)
	if len(w.isMet) < nodes {
		*w = walk{isMet: make([]bool, nodes), inZone: make([]int, nodes), inRound: make([]int, nodes)}
	}
	return w
}

// meet records a new node and returns its place in the order of replicas.
func (w *walk) meet(node int, z *zones) int {
	w.met = append(w.met, node)
	w.isMet[node] = true
	round := w.inZone[z.of[node]]
	w.inZone[z.of[node]]++
	w.inRound[round]++
	return z.starts[round] + w.inRound[round] - 1
}

func (w *walk) finish(z *zones) {
	for i, node := range w.met { // there are no more rounds than nodes met
		w.isMet[node], w.inZone[z.of[node]], w.inRound[i] = false, 0, 0
	}
	w.met = w.met[:0]
	walks.Put(w)
}

// AppendReplicas appends the names of n distinct nodes for key, or of all that
// have points if there are fewer. The first is the owner, and a smaller n gives
// a prefix of the same list.
//
// Without zones the nodes come in clockwise order. So under Murmur3 each is the
// key's owner once those before it are removed. With zones, the first node
// clockwise in each zone comes before the second of any, and so on.
//
// It walks clockwise until it has met those nodes. That takes about n steps when
// n is small, and about w more if it needs a node or zone with 1/w of the weight.
func (s *Snapshot) AppendReplicas(dst []string, key string, n int) []string {
	if n <= 0 || len(s.nodes) == 0 {
		return dst
	}
	n = min(n, s.zones.starts[len(s.zones.starts)-1])
	dst = slices.Grow(dst, n)[:len(dst)+n]
	replicas := dst[len(dst)-n:]

	w := startWalk(len(s.nodes))
	missing := n
	for node := range s.circle.clockwise(s.Position(key)) {
		if w.isMet[node] {
			continue
		}
		if place := w.meet(node, &s.zones); place < n {
			replicas[place] = s.nodes[node].Name
			if missing--; missing == 0 {
				break
			}
		}
	}
	w.finish(&s.zones)
	return dst
}
