package switching

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geojson"
	"github.com/paulmach/orb/planar"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
	"github.com/sysalgo/sysalgo/quadtree"
)

func asMultiPolygon(g orb.Geometry) orb.MultiPolygon {
	if one, ok := g.(orb.Polygon); ok {
		return orb.MultiPolygon{one}
	}
	return g.(orb.MultiPolygon)
}

// readByOrb writes p, checks the text against RFC 7946, and returns what orb makes of it.
func readByOrb(t *testing.T, p *quadtree.Polygon) orb.MultiPolygon {
	text, err := json.Marshal(p)
	require.NoError(t, err)
	g, err := geojson.UnmarshalGeometry(text)
	require.NoError(t, err)
	area := asMultiPolygon(g.Geometry())
	for _, rings := range area {
		for i, ring := range rings {
			b := ring.Bound()
			require.True(t, len(ring) >= 4 && ring.Closed() && b.Left() >= -180 && b.Right() <= 180 && b.Bottom() >= -90 && b.Top() <= 90, ring)
			if math.Abs(planar.Area(ring)) > 1e-9 { // orb's sum rounds too much for a sliver
				require.Equal(t, i == 0, ring.Orientation() == orb.CCW, ring)
			}
		}
	}
	return area
}

// requireSameArea asks about seeded points in and around each ring of p.
func requireSameArea(t *testing.T, rng *rand.Rand, theirs orb.MultiPolygon, ours *quadtree.Polygon, points int) {
	rings := slices.Concat(ours.Parts()...)
	for range points {
		ring := rings[rng.IntN(len(rings))]
		a, b, along := ring[rng.IntN(len(ring))], ring[rng.IntN(len(ring))], rng.Float64()
		p := orb.Point{
			math.Remainder(a.Lon+along*(b.Lon-a.Lon)+rng.NormFloat64()/100, 360),
			max(-89.999, a.Lat+along*(b.Lat-a.Lat)+rng.NormFloat64()/100),
		}
		if planar.MultiPolygonContains(theirs, p) != ours.Contains(latLonOf(p)) {
			t.Fatalf("%v and %v differ at %v", theirs, ours.Parts(), p)
		}
	}
}

func TestOrbSeesTheAreaThatWeWrite(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for i := range 300 {
		// Whole degrees make rings that share corners and edges, as well as crossing.
		lon := []float64{0, 176, -184, 536}[i%4]
		corner := func() orb.Point { return orb.Point{lon + float64(rng.IntN(9)), float64(rng.IntN(9))} }
		rings := []orb.Ring{orb.Bound{Min: orb.Point{lon - 1, -1}, Max: orb.Point{lon + 9, 9}}.ToRing()}[:i%2]
		for range 1 + rng.IntN(5) {
			ring := corner().Bound().Pad(float64(1 + rng.IntN(2))).ToRing()
			if a := corner(); rng.IntN(3) == 0 {
				ring = orb.Ring{a, corner(), corner(), corner(), a}
			}
			if rng.IntN(2) == 0 {
				ring.Reverse()
			}
			for j := range ring[:len(ring)*rng.IntN(2)] {
				ring[j][0] -= 360
			}
			rings = append(rings, ring)
		}
		p := fromOrb(t, rings...)
		requireSameArea(t, rng, readByOrb(t, p), p, 200)
	}
}

func TestOrbSeesEveryThinStrip(t *testing.T) {
	var strips []orb.Ring
	for i := range 300 {
		lon := 150 + float64(i)/16
		strips = append(strips, orb.Ring{{lon, 0}, {lon + 40, 40}, {lon + 40 + 1.0/32, 40}, {lon + 1.0/32, 0}, {lon, 0}})
	}
	p := fromOrb(t, strips...)
	area := readByOrb(t, p)
	require.Len(t, area, 2*len(strips))
	require.InDelta(t, 300*40.0/32, planar.Area(area), 1e-6)
	requireSameArea(t, rand.New(rand.NewPCG(6, 6)), area, p, 1000)
}

func TestOrbAndWeReadAndWriteTheSameMaps(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for _, name := range []string{"countries", "provinces"} {
		data := dataset.Read(t, "geo/"+name+".geojson")
		theirs, err := geojson.UnmarshalFeatureCollection(data)
		require.NoError(t, err)
		rest := theirs.Features
		for f, err := range quadtree.ReadGeoJSON(bytes.NewReader(data)) {
			require.NoError(t, err)
			require.Equal(t, map[string]any(rest[0].Properties), f.Properties)
			given, written := asMultiPolygon(rest[0].Geometry), readByOrb(t, f.Area)
			require.InEpsilon(t, planar.Area(given), planar.Area(written), 1e-9)
			requireSameArea(t, rng, given, f.Area, 50)
			requireSameArea(t, rng, written, f.Area, 50)
			rest = rest[1:]
		}
		require.Empty(t, rest)
	}
}

func TestWeReadWhatOrbWrites(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	area := orb.MultiPolygon{orbWorld.ToPolygon(), {{{20, 0}, {29, 0}, {25, 9}, {20, 0}}, {{24, 1}, {25, 4}, {26, 1}, {24, 1}}}}
	file := geojson.NewFeatureCollection()
	for id, g := range []orb.Geometry{area, orb.Collection{area[0], orb.Point{1, 1}, area[1]}, orb.LineString{{0, 0}, {1, 1}}} {
		f := geojson.NewFeature(g)
		f.ID, f.Properties["size"] = id, 1.5
		file.Append(f)
	}
	data, err := json.Marshal(file)
	require.NoError(t, err)
	var areas []*quadtree.Polygon
	for f, err := range quadtree.ReadGeoJSON(bytes.NewReader(data)) {
		require.NoError(t, err)
		require.Equal(t, fmt.Sprint(len(areas)), f.ID)
		require.Equal(t, map[string]any{"size": 1.5}, f.Properties)
		areas = append(areas, f.Area)
	}
	require.Len(t, areas, 3)
	require.Nil(t, areas[2])

	data, err = json.Marshal(geojson.NewGeometry(area))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &areas[2]))
	for _, p := range areas {
		requireSameArea(t, rng, area, p, 500)
	}
}

func TestOrbsSingleFeaturesAndGeometries(t *testing.T) {
	text, err := json.Marshal(geojson.NewFeature(orbWorld.ToPolygon()))
	require.NoError(t, err)
	theirs, err := geojson.UnmarshalFeature(text)
	require.NoError(t, err)
	features := 0
	for f, err := range quadtree.ReadGeoJSON(bytes.NewReader(text)) {
		require.NoError(t, err)
		requireSameArea(t, rand.New(rand.NewPCG(9, 9)), asMultiPolygon(theirs.Geometry), f.Area, 100)
		features++
	}
	require.Equal(t, 1, features)

	for _, g := range []orb.Geometry{orb.Point{1, 1}, orb.LineString{{0, 0}, {1, 1}}} {
		text, err := json.Marshal(geojson.NewGeometry(g))
		require.NoError(t, err)
		require.Error(t, json.Unmarshal(text, new(quadtree.Polygon)))
	}
}
