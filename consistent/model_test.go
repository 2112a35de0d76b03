package consistent

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spaolacci/murmur3"
	"github.com/stretchr/testify/require"
)

// A model is Murmur3 placement as the format states it: a sorted list of points.
type model []modelPoint

type modelPoint struct {
	position uint64 // 32 bits
	node     Node
}

func top32(b []byte) uint64 {
	h, _ := murmur3.Sum128(b)
	return h >> 32
}

func newModel(points int, nodes []Node) (m model) {
	for _, n := range nodes {
		for i := range max(1, uint32(math.Round(cmp.Or(n.Weight, 1)*float64(points)))) {
			m = append(m, modelPoint{top32(binary.LittleEndian.AppendUint32([]byte(n.Name), i)), n})
		}
	}
	slices.SortFunc(m, func(a, b modelPoint) int {
		return cmp.Or(cmp.Compare(a.position, b.position), cmp.Compare(a.node.Name, b.node.Name))
	})
	return m
}

// clockwise lists the distinct nodes from a key on.
func (m model) clockwise(key string) (nodes []Node) {
	position := top32([]byte(key))
	i := max(0, slices.IndexFunc(m, func(p modelPoint) bool { return p.position >= position }))
	for _, p := range slices.Concat(m[i:], m[:i]) {
		if !slices.Contains(nodes, p.node) {
			nodes = append(nodes, p.node)
		}
	}
	return nodes
}

// replicas goes round again and again, taking one node from each zone.
func (m model) replicas(key string) (names []string) {
	for left := m.clockwise(key); len(left) > 0; {
		used := map[string]bool{}
		var later []Node
		for _, n := range left {
			if used[n.Zone] {
				later = append(later, n)
			} else {
				used[n.Zone], names = true, append(names, n.Name)
			}
		}
		left = later
	}
	return names
}

// rounds returns n, or an eighth of it under -short.
func rounds(n int) int {
	if testing.Short() {
		return n / 8
	}
	return n
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func randomNode(rng *rand.Rand) Node {
	return Node{
		Name:   fmt.Sprint(rng.IntN(14)),
		Weight: [...]float64{0, 1, 0.001, 0.5, 2.5}[rng.IntN(5)],
		Zone:   [...]string{"", "a", "a", "b", "c"}[rng.IntN(5)],
	}
}

func fleet(n int) []Node {
	nodes := make([]Node, n)
	for i := range nodes {
		nodes[i].Name = fmt.Sprint("node-", i)
	}
	return nodes
}

func keys(n int) []string {
	keys := make([]string, n)
	for i := range keys {
		keys[i] = fmt.Sprint("user:", i)
	}
	return keys
}

func mustNew(tb testing.TB, c Config, nodes ...Node) *Ring {
	tb.Helper()
	r, err := New(c, nodes...)
	require.NoError(tb, err)
	return r
}

func owner(s *Snapshot, key string) string {
	name, _ := s.Get(key)
	return name
}
