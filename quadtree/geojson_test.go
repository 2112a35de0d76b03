package quadtree

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	unitSquare  = `[[0,0],[1,0],[1,1],[0,1],[0,0]]`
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
	require.Equal(t, `{"type":"Polygon","coordinates":[[[100,0],[180,0],[180,90.0002],[100,0]]]}`, marshal(t, p))
}

func TestMultiPolygonIsAUnion(t *testing.T) {
	holed := `{"type":"Polygon","coordinates":[` + largeSquare + `,` + unitSquare + `]}`
	both := `{"type":"MultiPolygon","coordinates":[[` + largeSquare + `],[` + unitSquare + `]]}`
	require.False(t, parsePolygon(t, holed).Contains(LatLon{0.5, 0.5}))
	require.True(t, parsePolygon(t, both).Contains(LatLon{0.5, 0.5}))
	for _, text := range []string{holed, both} {
		require.Equal(t, text, marshal(t, parsePolygon(t, text)))
	}
}

func TestMarshalPartsOutlinesFromHoles(t *testing.T) {
	p := newPolygon(t, boxRing(0, 10, 1, 11), boxRing(0, 0, 1, 1), boxRing(-2, -2, 2, 2))
	require.Equal(t, `{"type":"MultiPolygon","coordinates":[[`+largeSquare+`,`+unitSquare+`],[`+farSquare+`]]}`, marshal(t, p))
}

func TestMarshalPartsOutlinesWhoseBoxesOverlap(t *testing.T) {
	const coast = `[[-9,-9],[12,-9],[-9,19],[-9,-9]]` // its box holds farSquare, and it does not
	p := parsePolygon(t, `{"type":"Polygon","coordinates":[`+coast+`,`+farSquare+`,`+largeSquare+`,`+unitSquare+`]}`)
	want := `{"type":"MultiPolygon","coordinates":[[` + coast + `,` + largeSquare + `],[` + farSquare + `],[` + unitSquare + `]]}`
	require.Equal(t, want, marshal(t, p))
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
		`{"type":"Feature"}`: `type "Feature"`,
		`{}`:                 `type ""`,
		`[1]`:                "cannot unmarshal array",
		`{"type":"Polygon"}`: "no rings",
		`{"type":"MultiPolygon","coordinates":[[]]}`:                                            "no rings",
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
	require.ErrorContains(t, new(Polygon).UnmarshalJSON(bytes.Repeat([]byte("[]"), 1<<23+1)), "more than 8388608 vertices")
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
		back := parsePolygon(t, marshal(t, p))
		b := p.Bounds()
		for _, at := range []LatLon{{lat, lon}, {b.South, b.West}, {(b.South + b.North) / 2, (b.West + b.East) / 2}} {
			require.Equal(t, p.Contains(at), back.Contains(at))
			require.Len(t, zones.AppendAt(nil, at), bit(p.Contains(at)))
		}
	})
}
