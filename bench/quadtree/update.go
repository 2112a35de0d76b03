package quadtreebench

import (
	"runtime"

	"github.com/paulmach/orb"
	orbtree "github.com/paulmach/orb/quadtree"
	"github.com/tidwall/rtree"

	"github.com/sysalgo/sysalgo/bench/internal/geodata"
	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/quadtree"
)

func build(s *measure.Session) {
	points := nearTowns(s, 1_000_000, 3)
	n, east := len(points), orb.Bound{Min: orb.Point{0, -90}, Max: world.Max}
	insert := func() *quadtree.Tree[int] { return fillTree(s, points) }
	load := func() *quadtree.Tree[int] { return loadTree(s, points) }
	orbInsert := func() *orbtree.Quadtree { return fillOrb(s, points) }

	read := func(t *quadtree.Tree[int]) uint64 { return sumInTree(t, east) }
	peer := measure.Build(orbName, n, orbInsert, func(t *orbtree.Quadtree) uint64 { return sumItems(t.InBound(nil, east)) }).Before(runtime.GC)
	s.Race("Insert/one-by-one/points=1M", measure.Build(measure.Ours, n, insert, read).Before(runtime.GC), peer)
	s.Race("Insert/Load/points=1M", measure.Build(measure.Ours, n, load, read).Before(runtime.GC), peer) // no peer has a bulk load

	_, loaded := measure.Heap(n, load)
	_, orbSize := measure.Heap(n, orbInsert)
	tree, inserted := measure.Heap(n, insert)
	rTree, rtreeSize := measure.Heap(n, func() *rtree.RTreeG[int] { return fillRTree(points) })
	s.Figure("Memory/Tree/points=1M", "bytes a point", inserted, measure.Others{"after Load": loaded, orbName: orbSize, rtreeName: rtreeSize})

	// The extra points go in before each run, and the answer is the number of points left after it.
	extra := nearTowns(s, 10_000, 4)
	s.Race("Delete/points=1M",
		measure.Count(measure.Ours, extra, func(p orb.Point) bool { return tree.Delete(xy(p), -1) }).Before(func() {
			for _, p := range extra {
				s.Check(tree.Insert(xy(p), -1))
			}
		}).Then(func() uint64 { return uint64(tree.Len()) }).Want(uint64(n)),
		measure.Count(rtreeName, extra, func(p orb.Point) bool { rTree.Delete(p, p, -1); return true }).Before(func() {
			for _, p := range extra {
				rTree.Insert(p, p, -1)
			}
		}).Then(func() uint64 { return uint64(rTree.Len()) }))
}

// move sends some of a million objects about 20 m from home. The answer counts those
// that a search finds at their new places. The peer has a Go map from ID to position
// beside it, and takes no lock.
func move(s *measure.Session) {
	homes := nearTowns(s, 1_000_000, 3)
	tracker, size := measure.Heap(len(homes), func() *quadtree.Tracker[int] {
		t := new(quadtree.Tracker[int])
		for id, p := range homes {
			s.Check(t.Set(id, latLon(p)))
		}
		return t
	})
	s.Figure("Memory/Tracker/points=1M", "bytes a point", size, nil)
	rTree, positions := fillRTree(homes), make(map[int]orb.Point, len(homes))
	for id, p := range homes {
		positions[id] = p
	}

	type trip struct {
		id int
		to orb.Point
	}
	trips := input.Convert(input.Rand(6).Perm(len(homes))[:len(homes)/25], func(id int) trip {
		return trip{id, geodata.Scatter(homes[id:id+1], 1, 0.02, uint64(id))[0]}
	})
	moving := func(name string, set func(id int, to orb.Point), found func(trip) bool) measure.Entrant {
		return measure.Each(name, trips, func(t trip) uint64 { set(t.id, t.to); return 0 }).Before(func() {
			for _, t := range trips {
				set(t.id, homes[t.id])
			}
		}).Then(measure.Count("", trips, found).Answer).WantAll()
	}
	s.Race("Tracker.Set/points=1M",
		moving(measure.Ours, func(id int, to orb.Point) { s.Check(tracker.Set(id, latLon(to))) }, func(t trip) bool {
			return measure.Must(tracker.Nearest(latLon(t.to), 1))[0].Point == latLon(t.to)
		}),
		moving(rtreeName, func(id int, to orb.Point) {
			from := positions[id]
			rTree.Replace(from, from, id, to, to, id)
			positions[id] = to
		}, func(t trip) bool { return sumInRTree(rTree, t.to.Bound()) == uint64(t.id) }))
}
