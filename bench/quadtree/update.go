package quadtreebench

import (
	"math/rand/v2"
	"runtime"

	"github.com/paulmach/orb"
	orbtree "github.com/paulmach/orb/quadtree"
	"github.com/tidwall/rtree"

	"github.com/sysalgo/sysalgo/bench/internal/geodata"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/quadtree"
)

// building makes an entrant that builds a tree of the points.
func building(s *measure.Session, fill func(*measure.Session, []point) *quadtree.Tree[int], points []point) measure.Entrant {
	return measure.Entrant{Ops: len(points), Reset: runtime.GC, Run: func() uint64 { return uint64(fill(s, points).Len()) }}
}

// bytesEach returns the heap that a structure takes for each of the points.
func bytesEach[T any](s *measure.Session, fill func(*measure.Session, []point) T, points []point) float64 {
	built, size := measure.Heap(func() T { return fill(s, points) })
	runtime.KeepAlive(built)
	runtime.KeepAlive(points)
	return size / float64(len(points))
}

func build(s *measure.Session) {
	points := scatter(geodata.Places(s), s.Size(1_000_000, 5000), 2, 3)
	peers := func(target float64) []measure.Entrant {
		return []measure.Entrant{
			{Name: orbName, Target: target, Reset: runtime.GC, Run: func() uint64 {
				runtime.KeepAlive(fillOrb(s, points))
				return uint64(len(points)) // it keeps no count, and fillOrb checks each Add
			}},
			{Name: rtreeName, Target: target, Reset: runtime.GC, Run: func() uint64 { return uint64(fillRTree(points).Len()) }},
		}
	}
	s.Race(measure.Race{
		Name: "Insert, 1M points", Ops: len(points), Headline: true,
		Ours: building(s, fillTree, points), Others: append(peers(2), cacheMiss(len(points))),
	})
	s.Race(measure.Race{
		Name: "Load, 1M points", Note: "Neither peer has a bulk load, so the one that inserts faster does that.", Ops: len(points),
		Ours: building(s, loadTree, points), Others: peers(5)[:1],
	})

	others := []measure.Value{
		{Name: orbName, Value: bytesEach[*orbtree.Quadtree](s, fillOrb, points)},
		{Name: rtreeName, Value: bytesEach(s, func(_ *measure.Session, p []point) *rtree.RTreeG[int] { return fillRTree(p) }, points)},
	}
	s.Figure(measure.Figure{Name: "Memory after Load", Unit: "bytes a point", Ours: bytesEach(s, loadTree, points), AtMost: 40, Brief: true, Others: others})
	s.Figure(measure.Figure{Name: "Memory after Insert", Unit: "bytes a point", Ours: bytesEach(s, fillTree, points), AtMost: 48, Others: others})
}

// comeAndGo makes an entrant that inserts the points into t, then deletes them.
func comeAndGo(s *measure.Session, t *quadtree.Tree[int], points []point) measure.Entrant {
	return measure.Entrant{Ops: len(points), Run: func() uint64 {
		for i, p := range points {
			s.Check(t.Insert(p, i))
		}
		for i, p := range points {
			if !t.Delete(p, i) {
				s.Fatalf("point %d was not found", i)
			}
		}
		return uint64(t.Len())
	}}
}

// churn inserts the points into full trees, and deletes them again.
func churn(s *measure.Session, tree *quadtree.Tree[int], orbTree *orbtree.Quadtree, rTree *rtree.RTreeG[int], points []point) {
	items, held := make([]orbItem, len(points)), tree.Len()
	for i, p := range points {
		items[i] = orbItem{orb.Point{p.X, p.Y}, i}
	}
	s.Race(measure.Race{
		Name: "Insert and Delete, among 1M", Ops: len(points),
		Ours: comeAndGo(s, tree, points),
		Others: []measure.Entrant{{Name: orbName, Run: func() uint64 {
			for i := range items {
				s.Check(orbTree.Add(&items[i]))
			}
			for i := range items {
				if !orbTree.Remove(&items[i], nil) {
					s.Fatalf("point %d was not found", i)
				}
			}
			return uint64(held) // it keeps no count
		}}, {Name: rtreeName, Run: func() uint64 {
			for _, it := range items {
				rTree.Insert(it.at, it.at, it.value)
			}
			for _, it := range items {
				rTree.Delete(it.at, it.at, it.value)
			}
			return uint64(rTree.Len())
		}}},
	})
}

// move sends objects back and forth by about 20 m.
func move(s *measure.Session) {
	points := scatter(geodata.Places(s), s.Size(1_000_000, 5000), 2, 3)
	fillTracker := func(s *measure.Session, points []point) *quadtree.Tracker[int] {
		t := new(quadtree.Tracker[int])
		for id, p := range points {
			s.Check(t.Set(id, latLon(p)))
		}
		return t
	}
	tracker, rTree := fillTracker(s, points), fillRTree(points)
	positions := make(map[int][2]float64, len(points))
	for id, p := range points {
		positions[id] = [2]float64{p.X, p.Y}
	}
	ids := rand.New(rand.NewPCG(6, 6)).Perm(len(points))[:len(points)/50]
	var stops [2][]point
	for _, id := range ids {
		stops[0] = append(stops[0], scatter([]orb.Point{{points[id].X, points[id].Y}}, 1, 0.02, uint64(id))[0])
		stops[1] = append(stops[1], points[id])
	}
	s.Race(measure.Race{
		Name: "Tracker, a small move", Ops: 2 * len(ids),
		Note: "Among 1M objects. The peer has a Go map from ID to position beside it, and takes no lock.",
		Ours: measure.Entrant{Run: func() uint64 {
			for _, stop := range stops {
				for i, id := range ids {
					s.Check(tracker.Set(id, latLon(stop[i])))
				}
			}
			return uint64(tracker.Len())
		}},
		Others: []measure.Entrant{{Name: rtreeName, Run: func() uint64 {
			for _, stop := range stops {
				for i, id := range ids {
					from, to := positions[id], [2]float64{stop[i].X, stop[i].Y}
					rTree.Replace(from, from, id, to, to, id)
					positions[id] = to
				}
			}
			return uint64(rTree.Len())
		}}, cacheMiss(len(points))},
	})
	s.Figure(measure.Figure{Name: "Memory of a Tracker", Unit: "bytes a point", Ours: bytesEach(s, fillTracker, points)})
}
