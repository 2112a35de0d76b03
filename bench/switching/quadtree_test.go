package switching

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"
	"github.com/paulmach/orb/planar"
	orbtree "github.com/paulmach/orb/quadtree"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/quadtree"
)

// An orbItem is a point with a value, as orb keeps one.
type orbItem struct {
	at orb.Point
	id int
}

func (i orbItem) Point() orb.Point { return i.at }

func orbIDs(found []orb.Pointer) (ids []int) {
	for _, p := range found {
		ids = append(ids, p.(orbItem).id)
	}
	return ids
}

func hitIDs[P any](t *testing.T) func([]quadtree.Hit[P, int], error) []int {
	return func(hits []quadtree.Hit[P, int], err error) (ids []int) {
		require.NoError(t, err)
		for _, hit := range hits {
			ids = append(ids, hit.Value)
		}
		return ids
	}
}

func yieldedIDs[P any](items func(func(P, int) bool)) (ids []int) {
	for _, id := range items {
		ids = append(ids, id)
	}
	return ids
}

func planePoint(p orb.Point) quadtree.Point { return quadtree.Point{X: p.X(), Y: p.Y()} }
func latLonOf(p orb.Point) quadtree.LatLon  { return quadtree.LatLon{Lat: p.Lat(), Lon: p.Lon()} }

var orbWorld = orb.Bound{Max: orb.Point{10, 10}}

func orbPointIn(rng *rand.Rand, b orb.Bound) orb.Point {
	return orb.Point{b.Left() + rng.Float64()*(b.Right()-b.Left()), b.Bottom() + rng.Float64()*(b.Top()-b.Bottom())}
}

func TestOrbTree(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	theirs := orbtree.New(orbWorld)
	ours, err := quadtree.New[int](quadtree.Rect{Max: planePoint(orbWorld.Max)})
	require.NoError(t, err)
	require.Error(t, theirs.Add(orb.Point{11, 0}))
	require.Error(t, ours.Insert(quadtree.Point{X: 11}, 0))
	for id := range 1000 {
		item := orbItem{orbPointIn(rng, orbWorld), id}
		require.NoError(t, theirs.Add(item))
		require.NoError(t, ours.Insert(planePoint(item.at), id))
		for range id % 3 { // the second time, it is gone
			require.Equal(t, theirs.Remove(item, func(p orb.Pointer) bool { return p == item }), ours.Delete(planePoint(item.at), id))
		}
	}
	ids := hitIDs[quadtree.Point](t)
	even := func(id int) bool { return id%2 == 0 }
	evenItem := func(p orb.Pointer) bool { return even(p.(orbItem).id) }
	for range 100 {
		p := orbPointIn(rng, orbWorld)
		at := planePoint(p)
		require.Equal(t, orbIDs([]orb.Pointer{theirs.Find(p)}), ids(ours.Nearest(at, 1)))
		require.Equal(t, orbIDs(theirs.KNearest(nil, p, 5, 0.7)), ids(ours.AppendNearest(nil, at, 5, 0.7, nil)))
		require.Equal(t, orbIDs([]orb.Pointer{theirs.Matching(p, evenItem)}), ids(ours.AppendNearest(nil, at, 1, math.Inf(1), even)))
		require.Equal(t, orbIDs(theirs.KNearestMatching(nil, p, 5, evenItem, 1)), ids(ours.AppendNearest(nil, at, 5, 1, even)))

		b := p.Bound().Pad(1)
		rect := quadtree.Rect{Min: planePoint(b.Min), Max: planePoint(b.Max)}
		require.ElementsMatch(t, orbIDs(theirs.InBound(nil, b)), yieldedIDs(ours.InRect(rect)))
		require.Len(t, theirs.InBound(nil, b), ours.Count(rect))
	}
}

func TestOrbTreeOnTheGlobe(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	theirs, places := orbtree.New(orb.Bound{Min: orb.Point{-180, -90}, Max: orb.Point{180, 90}}), map[quadtree.LatLon]int{}
	for id := range 500 {
		item := orbItem{orbPointIn(rng, theirs.Bound()), id}
		require.NoError(t, theirs.Add(item))
		places[latLonOf(item.at)] = id
	}
	var ours quadtree.Globe[int]
	require.NoError(t, ours.Load(maps.All(places)))

	east, west := orb.Bound{Min: orb.Point{150, 0}, Max: orb.Point{180, 60}}, orb.Bound{Min: orb.Point{-180, 0}, Max: orb.Point{-150, 60}}
	across := append(theirs.InBound(nil, east), theirs.InBound(nil, west)...)
	require.ElementsMatch(t, orbIDs(across), yieldedIDs(ours.InBox(quadtree.Box{South: 0, West: 150, North: 60, East: -150})))

	north, all := orb.Point{179, 80}, theirs.InBound(nil, theirs.Bound())
	slices.SortFunc(all, func(a, b orb.Pointer) int {
		return cmp.Compare(geo.DistanceHaversine(north, a.Point()), geo.DistanceHaversine(north, b.Point()))
	})
	nearest := hitIDs[quadtree.LatLon](t)(ours.Nearest(latLonOf(north), 10))
	require.Equal(t, orbIDs(all[:10]), nearest)
	require.NotEqual(t, orbIDs(theirs.KNearest(nil, north, 10)), nearest)
}

func TestOrbMovingObjects(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	theirs, items := orbtree.New(orbWorld), map[int]orbItem{}
	var ours quadtree.Tracker[int]
	for i := range 1000 {
		id := i % 300
		if old, ok := items[id]; ok {
			require.True(t, theirs.Remove(old, func(p orb.Pointer) bool { return p == old }))
		}
		items[id] = orbItem{orbPointIn(rng, orbWorld), id}
		require.NoError(t, theirs.Add(items[id]))
		require.NoError(t, ours.Set(id, latLonOf(items[id].at)))
	}
	want := orbIDs(theirs.InBound(nil, orb.Bound{Min: orb.Point{1, 2}, Max: orb.Point{7, 5}}))
	require.ElementsMatch(t, want, yieldedIDs(ours.InBox(quadtree.Box{South: 2, West: 1, North: 5, East: 7})))

	shape := orb.Polygon{{{1, 1}, {9, 2}, {4, 8}, {1, 1}}}
	inside := theirs.InBoundMatching(nil, shape.Bound(), func(p orb.Pointer) bool { return planar.PolygonContains(shape, p.Point()) })
	require.ElementsMatch(t, orbIDs(inside), yieldedIDs(ours.InPolygon(fromOrb(t, shape...))))
}

func fromOrb(t *testing.T, rings ...orb.Ring) *quadtree.Polygon {
	converted := make([][]quadtree.LatLon, len(rings))
	for i, ring := range rings {
		for _, p := range ring {
			converted[i] = append(converted[i], latLonOf(p))
		}
	}
	p, err := quadtree.NewPolygon(converted...)
	require.NoError(t, err)
	return p
}

func TestOrbPolygons(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	shapes := []orb.Polygon{
		{{{1, 1}, {9, 1}, {9, 8}, {1, 8}, {1, 1}}, {{3, 3}, {3, 5}, {6, 3}, {3, 3}}},
		{{{0, 0}, {7, 2}, {2, 9}, {0, 0}}},
	}
	var zones quadtree.Zones[int]
	for id, shape := range shapes {
		zones.Set(id, fromOrb(t, shape...))
		b := shape.Bound()
		require.Equal(t, quadtree.Box{South: b.Bottom(), West: b.Left(), North: b.Top(), East: b.Right()}, fromOrb(t, shape...).Bounds())
	}
	holed, holeFirst, outline := fromOrb(t, shapes[0]...), fromOrb(t, shapes[0][1], shapes[0][0]), fromOrb(t, shapes[0][0])
	for range 2000 {
		p := orbPointIn(rng, orbWorld)
		want := slices.DeleteFunc([]int{0, 1}, func(id int) bool { return !planar.PolygonContains(shapes[id], p) })
		require.Equal(t, slices.Contains(want, 0), holed.Contains(latLonOf(p)))
		require.Equal(t, slices.Contains(want, 0), holeFirst.Contains(latLonOf(p)))
		require.Equal(t, planar.RingContains(shapes[0][0], p), outline.Contains(latLonOf(p)))
		require.ElementsMatch(t, want, zones.AppendAt(nil, latLonOf(p)))
	}
	onHole := orb.Point{4, 3}
	require.True(t, holed.Contains(latLonOf(onHole)) && !planar.PolygonContains(shapes[0], onHole))
}

func TestOrbDistance(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	globe := orb.Bound{Min: orb.Point{-180, -90}, Max: orb.Point{180, 90}}
	for range 200 {
		a, b := orbPointIn(rng, globe), orbPointIn(rng, globe)
		require.InDelta(t, 1-0.0011, geohash.Distance(latLonOf(a), latLonOf(b))/geo.DistanceHaversine(a, b), 0.00005)
	}
}
