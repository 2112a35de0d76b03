package quadtree

import (
	"iter"
	"testing"

	"github.com/stretchr/testify/require"
)

// eachStep calls body at each step of a loop.
func eachStep[A, B any](items iter.Seq2[A, B]) func(body func()) {
	return func(body func()) {
		for range items {
			body()
		}
	}
}

func TestLoopThatChangesItsTreePanics(t *testing.T) {
	places, half := randomPlaces(1000, 20), newPolygon(t, boxRing(-90, 0, 90, 180))
	g, tree := new(Globe[int]), newTree(t, world)
	keep := func(body func()) func(int) bool { return func(int) bool { body(); return true } }
	loops := map[string]func(body func()){
		"Globe.All":           eachStep(g.All()),
		"Globe.InBox":         eachStep(g.InBox(Box{-20, -20, 20, 20})),
		"Globe.InPolygon":     eachStep(g.InPolygon(half)),
		"Globe.Cells":         func(body func()) { g.Cells()(func(Box) bool { body(); return true }) },
		"Globe.AppendNearest": func(body func()) { _, _ = g.AppendNearest(nil, LatLon{}, 5, inf, keep(body)) },
		"Tree.All":            eachStep(tree.All()),
		"Tree.InRect":         eachStep(tree.InRect(Rect{Point{-20, -20}, Point{20, 20}})),
		"Tree.Cells":          func(body func()) { tree.Cells()(func(Rect) bool { body(); return true }) },
		"Tree.AppendNearest":  func(body func()) { _, _ = tree.AppendNearest(nil, Point{}, 5, inf, keep(body)) },
	}
	fill := func() {
		require.NoError(t, g.Load(pairs(places)))
		require.NoError(t, tree.Load(func(yield func(Point, int) bool) {
			pairs(places)(func(at LatLon, v int) bool { return yield(toPoint(at), v) })
		}))
	}
	changes := map[string]func(){
		"Insert": func() { _, _ = g.Insert(LatLon{}, 0), tree.Insert(Point{}, 0) },
		"Delete": func() { _, _ = g.Delete(places[0].at, 0), tree.Delete(toPoint(places[0].at), 0) },
		"Clear":  func() { g.Clear(); tree.Clear() },
		"Load":   fill,
	}
	for loopName, loop := range loops {
		for changeName, change := range changes {
			changes["Clear"]()
			fill()
			loop(func() { _, _ = g.Delete(LatLon{}, -1), tree.Delete(Point{}, -1) }) // which changes nothing
			func() {
				defer func() { require.Contains(t, recover(), "changed during a loop", "%s in %s", changeName, loopName) }()
				loop(change)
			}()
		}
	}
}

func TestDeletingInALoopThatAllowsIt(t *testing.T) {
	places, all := randomPlaces(1000, 20), newPolygon(t, boxRing(-90, -180, 90, 180))
	var g Globe[int]
	require.NoError(t, g.Load(pairs(places)))
	for at, v := range g.All() {
		require.True(t, g.Delete(at, v))
		break
	}
	for at, v := range g.Clone().All() {
		require.True(t, g.Delete(at, v))
	}
	require.Zero(t, g.Len())

	var tracker Tracker[int]
	for _, items := range []iter.Seq2[LatLon, int]{tracker.All(), tracker.InBox(all.Bounds()), tracker.InPolygon(all)} {
		require.NoError(t, tracker.Load(pairs(places)))
		for _, id := range items {
			require.True(t, tracker.Delete(id))
		}
		require.Zero(t, tracker.Len())
	}

	var f Fences[int, int]
	for _, items := range []iter.Seq2[LatLon, int]{f.All(), f.InBox(all.Bounds()), f.InPolygon(all)} {
		for id, place := range places {
			move(t, &f, id, place.at)
			f.SetZone(id%20, nil)
		}
		for _, id := range items {
			f.Delete(id)
		}
		for zone := range f.Zones() {
			f.DeleteZone(zone)
		}
		require.Zero(t, f.Len()+len(f.zones.zones))
	}
}
