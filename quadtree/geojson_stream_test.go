package quadtree

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const (
	squareGeometry = `{"type":"Polygon","coordinates":[` + unitSquare + `]}`
	squareFeature  = `{"type":"Feature","id":"a","properties":{"name":"A"},"geometry":` + squareGeometry + `}`
	pointFeature   = `{"type":"Feature","id":7,"properties":null,"geometry":{"type":"Point","coordinates":[1,2]}}`

	squareRead = `a map[name:A] {0 0 1 1}`
	pointRead  = `7 map[] none`
)

func collection(features ...string) string {
	return `{"type":"FeatureCollection","features":[` + strings.Join(features, ",") + `]}`
}

// describe returns a line for each feature or error in r.
func describe(r io.Reader) (lines []string) {
	for f, err := range ReadGeoJSON(r) {
		switch {
		case err != nil:
			lines = append(lines, strings.TrimPrefix(err.Error(), "quadtree: GeoJSON: "))
		case f.Area == nil:
			lines = append(lines, fmt.Sprint(f.ID, " ", f.Properties, " none"))
		default:
			lines = append(lines, fmt.Sprint(f.ID, " ", f.Properties, " ", f.Area.Bounds()))
		}
	}
	return lines
}

func TestReadGeoJSONInEveryForm(t *testing.T) {
	both := squareFeature + "," + pointFeature
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(collection(both))
	require.NoError(t, err)
	for _, text := range []string{
		collection(both),
		"\uFEFF" + collection(both) + "\r\n",
		utf16,
		`{"features":[` + both + `],"bbox":[0,0,1,1],"x":{"features":1},"type":"FeatureCollection"}`,
		`{"crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:EPSG::4269"}},"Features":[` + both + `]}`,
		"[" + both + "]",
		squareFeature + "\n\n" + pointFeature,
		"\x1e" + squareFeature + "\n\x1e" + pointFeature + "\n",
		collection(squareFeature) + collection() + `{"type":"FeatureCollection","features":null}` + collection(pointFeature),
		`{"geometry":{"coordinates":[[["0","0"],["1","0",5],[" 1","1"],["0","1"]]],"type":"polygon"},"properties":{"name":"A"},"id":"a"}
		 {"properties":[],"id":7,"geometry":{"type":"Polygon","coordinates":[]},"type":"Feature"}`,
		`{"id":"a","properties":{"name":"A"},"type":"GeometryCollection","geometries":[{"type":"LineString"},
		   {"type":"GeometryCollection","geometries":[` + squareGeometry + `,` + squareGeometry + `]}]}
		 {"type":"Feature","id":7,"geometry":null}`,
	} {
		require.Equal(t, []string{squareRead, pointRead}, describe(strings.NewReader(text)), text)
		require.Equal(t, []string{squareRead, pointRead}, describe(iotest.OneByteReader(strings.NewReader(text))), text)
	}
	require.Empty(t, describe(strings.NewReader("")))
}

func TestGeometryCollectionIsAUnion(t *testing.T) {
	p := parsePolygon(t, `{"type":"GeometryCollection","geometries":[`+squareGeometry+`,{"type":"Polygon","coordinates":[`+largeSquare+`]}]}`)
	require.True(t, p.Contains(LatLon{0.5, 0.5}) && p.Contains(LatLon{-1, -1}))
}

func TestReadGeoJSONKeepsTheDigitsOfNumbers(t *testing.T) {
	var features []Feature
	for f, err := range ReadGeoJSON(strings.NewReader(`{"type":"Feature","id":617700169958293503,
		"properties":{"cell":617700169958293503,"more":{"list":[1e20,2,0.5]}}}`)) {
		require.NoError(t, err)
		features = append(features, f)
	}
	require.Equal(t, []Feature{{ID: "617700169958293503", Properties: map[string]any{
		"cell": json.Number("617700169958293503"), "more": map[string]any{"list": []any{1e20, 2.0, 0.5}},
	}}}, features)
}

func TestReadGeoJSONGoesOnAfterABadGeometry(t *testing.T) {
	const meters = `"type":"Polygon","coordinates":[[[484000,6460000],[485000,6460000],[485000,6470000]]]`
	crs := func(code string) string { return `"crs":{"type":"name","properties":{"name":"EPSG:` + code + `"}},` }
	nested := strings.Repeat(`{"type":"GeometryCollection","geometries":[`, 17) + squareGeometry + strings.Repeat("]}", 17)
	for geometry, want := range map[string]string{
		`{"type":"Polygon","coordinates":[[[34,-118],[35,-118],[34,-117]]]}`: "latitude -118",
		`{` + meters + `}`:                       "[484000, 6460000] is not in degrees but in a projection, such as EPSG:3857: convert the file to EPSG:4326",
		`{` + crs("27700") + meters + `}`:        "the projection EPSG:27700",
		`{` + crs("3857") + squareGeometry[1:]:   "the projection EPSG:3857",
		`{"type":"Circle","coordinates":[0, 0]}`: `type "Circle"`,
		`{"rings":[]}`:                           `no "type"`,
		`"POLYGON((0 0,1 0,1 1))"`:               "geometry: a JSON string",
		nested:                                   "nested more than 16 deep",
	} {
		bad := `{"type":"Feature","properties":{"name":"LA"},"geometry":` + geometry + `}`
		for _, text := range []string{collection(pointFeature, bad, squareFeature), pointFeature + bad + squareFeature} {
			lines := describe(strings.NewReader(text))
			require.Len(t, lines, 3)
			require.True(t, strings.HasPrefix(lines[1], `feature 2, "LA": `), lines[1])
			require.Contains(t, lines[1], want)
			require.Equal(t, squareRead, lines[2])
		}
	}
	require.Contains(t, describe(strings.NewReader(`{` + crs("32631") + `"features":[{` + meters + `}]}`))[0], "EPSG:32631")
}

func TestReadGeoJSONNamesWhatStopsIt(t *testing.T) {
	for text, want := range map[string]string{
		"name,lat,lon":                                 "feature 1: not JSON, after byte 0",
		"12":                                           `feature 1: not GeoJSON: "12"`,
		collection(pointFeature, "1"):                  `feature 2: not GeoJSON: "1" stands where an object should`,
		collection(pointFeature, "{,}"):                "feature 2: not JSON",
		`{"features":{}}`:                              `feature 1: "features" is not a list`,
		`{"type":"FeatureCollection"}`:                 `feature 1: a FeatureCollection has no "features"`,
		`{"type":"Topology","arcs":[]}`:                `feature 1: type "Topology"`,
		`{"properties":` + strings.Repeat("[", 20_000): "exceeded max depth",
	} {
		lines := describe(strings.NewReader(text))
		require.Contains(t, lines[len(lines)-1], want)
	}
}

func TestReadGeoJSONNoticesEveryCut(t *testing.T) {
	broken := errors.New("the disk is broken")
	for _, text := range []string{collection(pointFeature, pointFeature), squareFeature} {
		for n := 1; n < len(text); n++ {
			lastError := func(end error) (last error) {
				for _, err := range ReadGeoJSON(io.MultiReader(strings.NewReader(text[:n]), iotest.ErrReader(end))) {
					last = err
				}
				return last
			}
			require.ErrorContains(t, lastError(io.EOF), "unexpected", text[:n])
			require.ErrorIs(t, lastError(broken), broken, text[:n])
		}
	}
}

// An endless repeats its text for ever, and counts the bytes.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

func TestReadGeoJSONReadsLittleAhead(t *testing.T) {
	features, count := &endless{text: squareFeature + ","}, 0
	for _, err := range ReadGeoJSON(io.MultiReader(strings.NewReader(`{"features":[`), features)) {
		require.NoError(t, err)
		if count++; count == 1000 {
			break
		}
	}
	require.Less(t, features.read, 1000*len(features.text)+10_000)
}

func TestReadGeoJSONRefusesEndlessInput(t *testing.T) {
	if !testing.Short() {
		require.Equal(t, []string{"feature 1: more than 1 MiB of it is blank"}, describe(&endless{text: strings.Repeat(" \n", 2048)}))
	}

	// The stream's count starts near the limit, so that the test need not fill the memory.
	text := limitedText{r: &endless{text: "abc"}, read: maxFeatureBytes + 100 - 10, start: 100}
	data, err := io.ReadAll(&text)
	require.EqualError(t, err, "it is larger than 256 MiB")
	require.Len(t, data, 12)
}

func FuzzReadGeoJSON(f *testing.F) {
	f.Add(collection(squareFeature, pointFeature))
	f.Add("\x1e" + squareFeature + `[{"crs":"EPSG:3857","type":"GeometryCollection","geometries":[` + squareGeometry + `]}]`)
	f.Fuzz(func(t *testing.T, text string) {
		lines := describe(strings.NewReader(text))
		require.Equal(t, len(lines), len(describe(iotest.OneByteReader(strings.NewReader(text)))))
		// A lone geometry or feature that Unmarshal takes is read as the same area.
		var p Polygon
		if json.Unmarshal([]byte(text), &p) == nil && p.shape != nil && !strings.Contains(strings.ToLower(text), "features") {
			require.Len(t, lines, 1)
			require.Contains(t, lines[0], fmt.Sprint(p.Bounds()))
		}
	})
}

// RFC 7946 lets a feature have members of its own, whose names may differ from ours only in case.
func TestForeignMembersDoNotReplaceTheStandardOnes(t *testing.T) {
	const (
		standard = `"type":"Feature","id":"a","geometry":{"type":"Polygon","coordinates":[[[0,0],[1,0],[0,1]]]}`
		foreign  = `"Type":"Park","ID":3`
	)
	for _, feature := range []string{"{" + standard + "," + foreign + "}", "{" + foreign + "," + standard + "}"} {
		var ids []string
		for f, err := range ReadGeoJSON(strings.NewReader(feature + `{"features":[` + feature + "]}")) {
			require.NoError(t, err)
			require.NotNil(t, f.Area)
			ids = append(ids, f.ID)
		}
		require.Equal(t, []string{"a", "a"}, ids)
	}
}
