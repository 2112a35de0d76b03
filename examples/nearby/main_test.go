package main

import (
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/sysalgo/sysalgo/quadtree"
)

func nearby(input string, args ...string) (string, error) {
	var out strings.Builder
	err := run(args, strings.NewReader(input), &out, io.Discard)
	return out.String(), err
}

const clean = "name,lat,lon\nМосква,55.75,37.62\n\"Århus, DK\",57.64911,10.40744\n東京,35.68,139.69\n"

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16Text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":        clean,
		"BOM and CRLF": "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank rows":   "\n" + strings.ReplaceAll(clean, "\n", "\n,,\n \n"),
		"title and CR": "My places\r" + strings.ReplaceAll(clean, "\n", "\r"),
		"semicolons":   "sep=;\nname;lat;lon\nÅrhus, DK;57,64911;10,40744\n",
		"GDAL":         "X,Y,name\n10.40744,57.64911,\"Århus, DK\"\n",
		"UTF-16":       utf16Text,
		"other header": "id, Longitude ,NAME,Latitude\n1,37.62,Москва,55.75\n2, 10.40744 , \"Århus, DK\",57.64911,\n",
	} {
		path := filepath.Join(t.TempDir(), "places.csv")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		out, err := nearby("", "-lat", "56.64911", "-lon", "10.40744", "-km", "1000", path)
		require.NoError(t, err, name)
		require.Equal(t, "   111.20 km  u4pruyd  Århus, DK\n", out, name)
	}
}

func TestBadFilesNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "no places",
		clean + "\nA,north,2\n":     `line 6: latitude "north" is not a number`,
		clean + "A,-118,34\n":       "line 5: quadtree: latitude -118",
		clean + "A,1,5,2,5\n":       "line 5: 5 columns",
		clean + "Li\xe8ge,50.6,5.6": `line 5: "Li\xe8ge,50.6,5.6" is not UTF-8`,
		clean + "\"A,1,2\n":         "line 5",
	} {
		_, err := nearby(text, "-")
		require.ErrorContains(t, err, want)
	}
}

func TestRowsWithNoPositionAreLeftOut(t *testing.T) {
	want, err := nearby(clean, "-")
	require.NoError(t, err)
	for row, note := range map[string]string{
		"Atlantis,,2":      `line 5, which has no latitude: ["Atlantis"`,
		"Atlantis,n/a,N/A": "line 5, which has no latitude",
		"Atlantis,1,NULL":  "line 5, which has no longitude",
		"Atlantis,1":       "line 5, which has no longitude",
	} {
		var out, notes strings.Builder
		require.NoError(t, run([]string{"-"}, strings.NewReader(clean+row), &out, &notes))
		require.Equal(t, want, out.String())
		require.Contains(t, notes.String(), note)
	}
}

func TestFlags(t *testing.T) {
	out, err := nearby("", "-k", "3", "-lat", "50.63", "-lon", "5.57")
	require.NoError(t, err)
	require.Equal(t, 3, strings.Count(out, "Liège locker"))

	var help strings.Builder
	require.NoError(t, run([]string{"-h"}, nil, io.Discard, &help))
	require.Contains(t, help.String(), "-svg")

	for want, args := range map[string][]string{
		"latitude 91":     {"-lat", "91"},
		"-km -1":          {"-km", "-1"},
		"after the flags": {"a.csv", "-k", "1"},
	} {
		_, err := nearby("", args...)
		require.ErrorContains(t, err, want)
	}
}

func TestNamesStayTextInThePicture(t *testing.T) {
	path := filepath.Join(t.TempDir(), "search.svg")
	_, err := nearby("name,lat,lon\n<script>&\x01,89,-179\nB,88,10\n", "-lat", "90", "-lon", "180", "-svg", path, "-")
	require.NoError(t, err)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	var picture struct {
		Titles []string `xml:"circle>title"`
	}
	require.NoError(t, xml.Unmarshal(data, &picture))
	require.Equal(t, []string{`"<script>&\x01"`, `"B"`}, picture.Titles)
	require.NotContains(t, string(data), "NaN")
}

func FuzzReadPlaces(f *testing.F) {
	f.Add(clean)
	f.Fuzz(func(t *testing.T, text string) {
		var places quadtree.Globe[string]
		if readPlaces(&places, strings.NewReader(text), io.Discard) == nil {
			require.Positive(t, places.Count(quadtree.Box{South: -90, West: -180, North: 90, East: 180}))
		}
	})
}
