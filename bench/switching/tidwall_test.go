package switching

import (
	"math/rand/v2"
	"testing"

	"github.com/paulmach/orb"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/geojson/geometry"
	"github.com/tidwall/rtree"

	"github.com/sysalgo/sysalgo/quadtree"
)

func TestRTreeOfPoints(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	var theirs rtree.RTreeG[int]
	var tracker quadtree.Tracker[int]
	ours, err := quadtree.New[int](quadtree.Rect{Max: planePoint(orbWorld.Max)})
	require.NoError(t, err)
	for id := range 1000 {
		p, to := orbPointIn(rng, orbWorld), orbPointIn(rng, orbWorld)
		theirs.Insert(p, p, id)
		require.NoError(t, ours.Insert(planePoint(p), id))
		require.NoError(t, tracker.Set(id, latLonOf(p)))
		switch id % 3 {
		case 1:
			theirs.Delete(p, p, id)
			require.True(t, ours.Delete(planePoint(p), id) && tracker.Delete(id))
		case 2:
			theirs.Replace(p, p, id, to, to, id)
			require.True(t, ours.Delete(planePoint(p), id))
			require.NoError(t, ours.Insert(planePoint(to), id))
			require.NoError(t, tracker.Set(id, latLonOf(to)))
		}
	}
	var found []int
	collect := func(_, _ [2]float64, id int) bool { found = append(found, id); return true }
	theirs.Copy().Scan(collect)
	require.ElementsMatch(t, found, yieldedIDs(ours.Clone().All()))
	require.Equal(t, theirs.Len(), ours.Len())
	for range 50 {
		p := orbPointIn(rng, orbWorld)
		b := p.Bound().Pad(1)
		found = nil
		theirs.Search(b.Min, b.Max, collect)
		require.ElementsMatch(t, found, yieldedIDs(ours.InRect(quadtree.Rect{Min: planePoint(b.Min), Max: planePoint(b.Max)})))
		require.ElementsMatch(t, found, yieldedIDs(tracker.InBox(quadtree.Box{South: b.Bottom(), West: b.Left(), North: b.Top(), East: b.Right()})))

		found = nil
		theirs.Nearby(rtree.BoxDist[float64, int](p, p, nil), func(_, _ [2]float64, id int, _ float64) bool {
			found = append(found, id)
			return len(found) < 5
		})
		require.Equal(t, found, hitIDs[quadtree.Point](t)(ours.Nearest(planePoint(p), 5)))
	}
}

func TestRTreeOfPolygons(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	var theirs rtree.RTreeG[int]
	var polys []*geometry.Poly
	var zones quadtree.Zones[int]
	var fences quadtree.Fences[string, int]
	for id := range 40 {
		ring := orb.Ring{orbPointIn(rng, orbWorld), orbPointIn(rng, orbWorld), orbPointIn(rng, orbWorld)}
		var points []geometry.Point
		for _, p := range append(ring, ring[0]) {
			points = append(points, geometry.Point{X: p.X(), Y: p.Y()})
		}
		polys = append(polys, geometry.NewPoly(points, nil, nil))
		theirs.Insert(ring.Bound().Min, ring.Bound().Max, id)
		zones.Set(id, fromOrb(t, ring))
		fences.SetZone(id, fromOrb(t, ring))
	}
	inside := make([]bool, len(polys))
	for range 200 {
		p := orbPointIn(rng, orbWorld)
		holds := func(id int) bool { return polys[id].ContainsPoint(geometry.Point{X: p.X(), Y: p.Y()}) }
		var found []int
		theirs.Search(p, p, func(_, _ [2]float64, id int) bool {
			if holds(id) {
				found = append(found, id)
			}
			return true
		})
		require.ElementsMatch(t, found, zones.AppendAt(nil, latLonOf(p)))

		var want []quadtree.Crossing[string, int]
		for id, area := range zones.All() {
			require.Equal(t, holds(id), area.Contains(latLonOf(p)))
			if inside[id] != holds(id) {
				inside[id] = holds(id)
				want = append(want, quadtree.Crossing[string, int]{ID: "van", Zone: id, Entered: inside[id]})
			}
		}
		got, err := fences.Move("van", latLonOf(p))
		require.NoError(t, err)
		require.ElementsMatch(t, want, got)
	}
}
