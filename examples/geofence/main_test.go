package main

import (
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/quadtree"
)

func geofence(input string, args ...string) (out, notes string, err error) {
	var stdout, stderr strings.Builder
	err = run(args, strings.NewReader(input), &stdout, &stderr)
	return stdout.String(), stderr.String(), err
}

func collection(features ...string) string {
	return `{"type":"FeatureCollection","features":[` + strings.Join(features, ",") + `]}`
}

const (
	west = `"geometry":{"type":"Polygon","coordinates":[[[170,0],[181,0],[181,5],[170,5]]]}`
	east = `"geometry":{"type":"MultiPolygon","coordinates":[[[[-180,0],[-170,0],[-170,5],[-180,5]]]]}`
)

func TestEnteringAndLeaving(t *testing.T) {
	zones, err := readZones(strings.NewReader(collection(`{"properties":{"NAME":"west"},`+west+`}`, `{"id":10000001,`+east+`}`)), "name", io.Discard)
	require.NoError(t, err)
	var out strings.Builder
	require.NoError(t, drive(&out, zones, [][]quadtree.LatLon{{{Lat: 1, Lon: 175}, {Lat: 1, Lon: 176}, {Lat: 1, Lon: -179.5}, {Lat: 1, Lon: -175}, {Lat: 9}}}))
	require.Equal(t, `  0  van 1 entered "west"
  2  van 1 entered "10000001"
  3  van 1 left    "west"
  4  van 1 left    "10000001"
`, out.String())
}

func TestOneFeatureALine(t *testing.T) {
	zones, err := readZones(strings.NewReader(`{"properties":{"zip":10000001},`+west+"}\n{"+east+"}\n"), "ZIP", io.Discard)
	require.NoError(t, err)
	require.Len(t, zones, 2)
	require.Equal(t, []string{"10000001", "feature 2"}, []string{zones[0].name, zones[1].name})
}

func TestSample(t *testing.T) {
	out, notes, err := geofence("")
	require.NoError(t, err)
	require.Contains(t, out, " entered ")
	require.Contains(t, out, " left ")
	require.Empty(t, notes)
}

func TestNamesStayTextInThePicture(t *testing.T) {
	path := filepath.Join(t.TempDir(), "map.svg")
	input := "\uFEFF" + collection(`{"properties":{"name":"<b>&\u0001"},`+west+`}`, `{"geometry":null}`, `{"geometry":{"type":"Point"}}`, `{`+east+`}`)
	_, notes, err := geofence(input, "-svg", path, "-")
	require.NoError(t, err)
	require.Contains(t, notes, "left out 2 of 4")

	data, err := os.ReadFile(path)
	require.NoError(t, err)
	var picture struct {
		Titles []string `xml:"g>title"`
	}
	require.NoError(t, xml.Unmarshal(data, &picture))
	require.Equal(t, []string{"<b>&\uFFFD", "feature 4"}, picture.Titles)
}

func TestBadInputNamesTheCause(t *testing.T) {
	swapped := `{"properties":{"name":"LA"},"geometry":{"type":"Polygon","coordinates":[[[34,-118],[35,-118],[34,-117]]]}}`
	for input, want := range map[string]string{
		"name,lat,lon":                    "not JSON",
		`{"type":"Feature"}`:              "none has an area",
		collection():                      "none has an area",
		collection(`{`+west+`}`, swapped): `feature 2, "LA": ring 0: point 0: latitude -118`,
	} {
		_, _, err := geofence(input, "-")
		require.ErrorContains(t, err, want)
	}
	_, _, err := geofence("", "-vans", "2000", "-steps", "2000")
	require.ErrorContains(t, err, "at most 1000000 moves")
}
