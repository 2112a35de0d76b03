package quadtree

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	unitSquare  = `[[0,0],[1,0],[1,1],[0,1],[0,0]]`
	unitHole    = `[[0,0],[0,1],[1,1],[1,0],[0,0]]`
	largeSquare = `[[-2,-2],[2,-2],[2,2],[-2,2],[-2,-2]]`
	farSquare   = `[[10,0],[11,0],[11,1],[10,1],[10,0]]`
)

func parsePolygon(t *testing.T, text string) *Polygon {
	t.Helper()
	p := new(Polygon)
	require.NoError(t, json.Unmarshal([]byte(text), p))
	return p
}

func marshal(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	require.NoError(t, err)
	return string(data)
}

func TestGeoJSONIsLongitudeFirst(t *testing.T) {
	p := parsePolygon(t, `{"coordinates": [[[100, 0, 55.5], [ 1.8e2 ,0,1,2], [180, 90.0002, null]]], "bbox": [], "type": "Polygon"}`)
	require.Equal(t, Box{0, 100, 90, 180}, p.Bounds())
	require.Equal(t, [][][]LatLon{{{{0, 100}, {0, 180}, {90.0002, 180}, {0, 100}}}}, p.Parts())
}

func TestMultiPolygonIsAUnion(t *testing.T) {
	holed := `{"type":"Polygon","coordinates":[` + largeSquare + `,` + unitHole + `]}`
	both := `{"type":"MultiPolygon","coordinates":[[` + largeSquare + `],[` + unitSquare + `]]}`
	require.False(t, parsePolygon(t, holed).Contains(LatLon{0.5, 0.5}))
	require.True(t, parsePolygon(t, both).Contains(LatLon{0.5, 0.5}))
	require.Equal(t, holed, marshal(t, parsePolygon(t, holed)))
	require.Equal(t, `{"type":"Polygon","coordinates":[`+largeSquare+`]}`, marshal(t, parsePolygon(t, both)))
}

func TestMarshalFollowsRFC7946(t *testing.T) {
	for want, rings := range map[string][][]LatLon{
		`[[` + farSquare + `],[` + largeSquare + `,` + unitHole + `]]`:                                   {boxRing(0, 10, 1, 11), boxRing(0, 0, 1, 1), boxRing(-2, -2, 2, 2)},
		`[[` + unitSquare + `],[[[1,1],[2,1],[2,2],[1,2],[1,1]]]]`:                                       {{{0, 0}, {1, 0}, {1, 1}, {0, 1}}, boxRing(1, 1, 2, 2)},
		`[[[[170,0],[180,0],[180,5],[170,5],[170,0]]],[[[-180,0],[-170,0],[-170,5],[-180,5],[-180,0]]]]`: {boxRing(0, 170, 5, 190)},
		`[]`: {{{0, 0}, {1, 1}, {2, 2}}},
	} {
		require.Equal(t, `{"type":"MultiPolygon","coordinates":`+want+`}`, marshal(t, newPolygon(t, rings...)))
	}
}

// Commit 2446e7a wrote these. It kept rings that touch or cross in one polygon, and
// kept their winding and their longitudes.
func TestStoredGeoJSONKeepsItsArea(t *testing.T) {
	for coordinates, c := range map[string]struct{ in, out LatLon }{
		`[` + unitSquare + `,[[1,1],[2,1],[2,2],[1,2],[1,1]]]`:                                  {LatLon{1.5, 1.5}, LatLon{0.5, 1.5}},
		`[` + largeSquare + `,[[1,1],[3,1],[3,3],[1,3],[1,1]]]`:                                 {LatLon{2.5, 2.5}, LatLon{1.5, 1.5}},
		`[[[170,0],[190,0],[190,5],[170,5],[170,0]],[[184,1],[186,1],[186,2],[184,2],[184,1]]]`: {LatLon{3, -175}, LatLon{1.5, -175}},
		`[` + unitHole + `]`: {LatLon{0.5, 0.5}, LatLon{5, 5}},
	} {
		p := parsePolygon(t, `{"type":"Polygon","coordinates":`+coordinates+`}`)
		for _, p := range []*Polygon{p, parsePolygon(t, marshal(t, p))} {
			require.True(t, p.Contains(c.in) && !p.Contains(c.out), coordinates)
		}
	}
}

func TestUnmarshalReadsTheAreaOfAnyObject(t *testing.T) {
	square := `{"type":"Polygon","coordinates":[` + unitSquare + `]}`
	for text, want := range map[string]string{
		`{"type":"Feature","properties":[],"geometry":` + square + `}`:                 square,
		`{"type":"GeometryCollection","geometries":[{"type":"Point"},` + square + `]}`: square,
		`{"type":"Polygon","coordinates":[]}`:                                          "null",
		`{"type":"MultiPolygon","coordinates":[[[]]]}`:                                 "null",
	} {
		require.Equal(t, want, marshal(t, parsePolygon(t, text)))
	}
}

func TestPolygonAsAField(t *testing.T) {
	type record struct {
		Value, Zero  Polygon
		Pointer, Nil *Polygon
	}
	p := newPolygon(t, boxRing(0, 0, 1, 1))
	var back record
	require.NoError(t, json.Unmarshal([]byte(marshal(t, record{Value: *p, Pointer: p})), &back))
	require.Equal(t, record{Value: *p, Pointer: p}, back)
}

func TestGeoJSONRefusesBadInput(t *testing.T) {
	for text, want := range map[string]string{
		`{"type":"LineString","coordinates":[[0,0],[1,1]]}`: `quadtree: GeoJSON: type "LineString" is not Polygon or MultiPolygon`,
		`{"type":"Feature","geometry":{"type":"Point"}}`:    `type "Point" is not Polygon`,
		`{"type":"FeatureCollection","features":[]}`:        `type "FeatureCollection" is not a geometry or a Feature`,
		`{"type":"GeometryCollection"}`:                     `needs a list of "geometries"`,
		`{}`:                                                `no "type"`,
		`[1]`:                                               "a JSON array stands",
		`{"type":"Polygon"}`:                                "no rings",
		`{"type":"Polygon","coordinates":` + unitSquare + `}`:                                   "not nested as those of a Polygon",
		`{"type":"MultiPolygon","coordinates":[` + unitSquare + `]}`:                            "not nested as those of a MultiPolygon",
		`{"type":"Polygon","coordinates":[[` + unitSquare + `]]}`:                               `coordinate "[0,0]" is not`,
		`{"type":"Polygon","coordinates":[[[0,0],[1],[1,1]]]}`:                                  "fewer than two numbers",
		`{"type":"Polygon","coordinates":[[[0,0],null,[1,1]]]}`:                                 "fewer than two numbers",
		`{"type":"Polygon","coordinates":[[[0,0],[null,1],[1,1]]]}`:                             `coordinate "null" is not`,
		`{"type":"Polygon","coordinates":[[[0,0],[1e999,1],[1,1]]]}`:                            `coordinate "1e999" is not`,
		`{"type":"Polygon","coordinates":[[[0,0],[1,1]]]}`:                                      "needs 3 points",
		`{"type":"MultiPolygon","coordinates":[[` + unitSquare + `],[[[0,0],[34,118],[1,1]]]]}`: "part 1: ring 0: point 1: latitude 118",
	} {
		p := newPolygon(t, boxRing(5, 5, 6, 6))
		require.ErrorContains(t, json.Unmarshal([]byte(text), p), want, text)
		require.Equal(t, Box{5, 5, 6, 6}, p.Bounds())
	}
	if !testing.Short() {
		huge := []byte(`{"type":"Polygon","coordinates":[[` + strings.Repeat("[],", 1<<23) + `[]]]}`)
		require.ErrorContains(t, new(Polygon).UnmarshalJSON(huge), "more than 8388608 vertices")
	}
	require.Equal(t, 10, countPositions([]byte("[["+unitSquare+" ],["+farSquare+"]]")))
}

func FuzzGeoJSON(f *testing.F) {
	f.Add([]byte(`{"type":"Polygon","coordinates":[`+unitSquare+`,`+farSquare+`,`+largeSquare+`]}`), 0.5, 0.5)
	f.Add([]byte(`{"type":"MultiPolygon","coordinates":[[[[170,0],[190,1e-300,3],[180,9]]],[`+unitSquare+`]]}`), 1.0, -179.0)
	f.Fuzz(func(t *testing.T, data []byte, lat, lon float64) {
		var p Polygon
		if p.UnmarshalJSON(data) != nil {
			require.Zero(t, p)
			return
		}
		var zones Zones[int]
		zones.Set(1, &p)
		b := p.Bounds()
		for _, at := range []LatLon{{lat, lon}, {b.South, b.West}, {(b.South + b.North) / 2, (b.West + b.East) / 2}} {
			require.Len(t, zones.AppendAt(nil, at), bit(p.Contains(at)))
		}
		// What has been written needs no more cutting.
		if back := parsePolygon(t, marshal(t, p)); back.shape != nil {
			require.Equal(t, back.shape.Len(), parsePolygon(t, marshal(t, back)).shape.Len())
		}
	})
}
