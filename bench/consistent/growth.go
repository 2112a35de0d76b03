package consistentbench

import (
	"fmt"

	"github.com/golang/groupcache/consistenthash"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/consistent"
)

func growth(s *measure.Session) {
	const points = 512 // the default
	keys := userKeys(s.Size(1<<18, 100))
	size := s.Size(100, 2)
	usual := newRing(s, fleet(0, size))

	smaller := usual
	for _, n := range []int{10 * size, 100 * size} {
		names := fleet(0, n)
		ring, bytes := measure.Heap(func() *consistent.Ring { return newRing(s, names) })
		s.Figure(measure.Figure{Name: fmt.Sprintf("Memory/nodes=%d", n), Unit: "bytes a point", Ours: bytes / float64(n*points)})
		tenth := fmt.Sprintf("%d nodes", n/10)
		s.Race(measure.Race{
			Name: fmt.Sprintf("Get/nodes=%d/points=%d", n, points), Ops: len(keys), NoAlloc: true,
			Note:   "The steps are the same at every size, but a larger table lies in a slower cache.",
			Ours:   measure.Entrant{Run: getAll(ring, keys)},
			Others: []measure.Entrant{{Name: tenth, Role: measure.Self, Run: getAll(smaller, keys)}},
		})
		s.Race(measure.Race{
			Name: fmt.Sprintf("Add/nodes=%d/points=%d", n, points), Ops: n * points,
			Note:   "The time to add one node, for each point that is already on the ring.",
			Ours:   measure.Entrant{Run: addOne(s, ring)},
			Others: []measure.Entrant{{Name: tenth, Role: measure.Self, Ops: n / 10 * points, Run: addOne(s, smaller)}},
		})
		s.Race(measure.Race{
			Name: fmt.Sprintf("Diff/nodes=%d/points=%d", n, points), Ops: n * points,
			Note:   "The time to list what one more node would move, for each point on the ring.",
			Ours:   measure.Entrant{Run: diffOne(s, ring)},
			Others: []measure.Entrant{{Name: tenth, Role: measure.Self, Ops: n / 10 * points, Run: diffOne(s, smaller)}},
		})
		smaller = ring
	}

	names := fleet(0, size)
	_, ours := measure.Heap(func() *consistent.Ring { return newRing(s, names) })
	_, theirs := measure.Heap(func() *consistenthash.Map { return newGroupcache(names) })
	s.Figure(measure.Figure{
		Name: fmt.Sprintf("Memory/nodes=%d", size), Unit: "bytes a point",
		Ours: ours / float64(size*points), Others: []measure.Value{{Name: groupcacheName, Value: theirs / float64(size*groupcachePoints)}},
	})

	sorted := make([]string, len(keys))
	for i := range sorted {
		sorted[i] = fmt.Sprintf("user:%08d", i)
	}
	lopsided := []consistent.Node{{Name: "giant", Weight: float64(size)}}
	for _, name := range names {
		lopsided = append(lopsided, consistent.Node{Name: name, Weight: 1.0 / points})
	}
	uneven, err := consistent.New(consistent.Config{}, lopsided...)
	s.Check(err)
	s.Race(measure.Race{
		Name: "Get/sorted-keys/one-giant-node", Ops: len(keys), NoAlloc: true,
		Ours:   measure.Entrant{Run: getAll(uneven, sorted)},
		Others: []measure.Entrant{{Name: "random keys, equal nodes", Role: measure.Self, Run: getAll(usual, keys)}},
	})
}
