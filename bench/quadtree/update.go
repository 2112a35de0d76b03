package quadtreebench

import (
	"maps"
	"runtime"
	"slices"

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

type trip struct {
	id int
	to orb.Point
}

// tripsFrom sends one object in 25 about 20 m from home.
func tripsFrom(homes []orb.Point) []trip {
	return input.Convert(input.Rand(6).Perm(len(homes))[:len(homes)/25], func(id int) trip {
		return trip{id, geodata.Scatter(homes[id:id+1], 1, 0.02, uint64(id))[0]}
	})
}

// travelling makes the trips, and brings the objects home before each run.
func travelling(name string, homes []orb.Point, trips []trip, set func(id int, to orb.Point) uint64) measure.Entrant {
	return measure.Each(name, trips, func(t trip) uint64 { return set(t.id, t.to) }).Before(func() {
		for _, t := range trips {
			set(t.id, homes[t.id])
		}
	})
}

// A peerTracker is an R-tree with a Go map from ID to position beside it. It takes no lock.
type peerTracker struct {
	tree      *rtree.RTreeG[int]
	positions map[int]orb.Point
}

func newPeerTracker(homes []orb.Point) peerTracker {
	return peerTracker{fillRTree(homes), maps.Collect(slices.All(homes))}
}

func (t peerTracker) set(id int, to orb.Point) uint64 {
	from := t.positions[id]
	t.tree.Replace(from, from, id, to, to, id)
	t.positions[id] = to
	return 0
}

// move moves some of a million objects. The answer counts those that a search finds at
// their new places.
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
	peer, trips := newPeerTracker(homes), tripsFrom(homes)
	moving := func(name string, set func(id int, to orb.Point) uint64, found func(trip) bool) measure.Entrant {
		return travelling(name, homes, trips, set).Then(measure.Count("", trips, found).Answer).WantAll()
	}
	s.Race("Tracker.Set/points=1M",
		moving(measure.Ours, func(id int, to orb.Point) uint64 { s.Check(tracker.Set(id, latLon(to))); return 0 }, func(t trip) bool {
			return measure.Must(tracker.Nearest(latLon(t.to), 1))[0].Point == latLon(t.to)
		}),
		moving(rtreeName, peer.set, func(t trip) bool { return sumInRTree(peer.tree, t.to.Bound()) == uint64(t.id) }))
}
