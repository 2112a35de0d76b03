package table

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	list   = Columns{{"word"}, {"count"}}
	places = Columns{{"name"}, {"lat"}, {"lon"}}
)

// read returns the rows as text, with their numbers parsed, and the notes.
func read(text string, columns Columns) (rows, notes string, err error) {
	var out, told strings.Builder
	err = Read(strings.NewReader(text), columns, &told, func(r Row) (err error) {
		fmt.Fprint(&out, r.Cells[0])
		for i := 1; i < len(r.Cells) && r.Cells[i] != "" && err == nil; i++ {
			var v float64
			if len(columns) == 2 {
				var n uint64
				n, err = r.Count(i)
				v = float64(n)
			} else {
				v, err = r.Float(i, columns[i][0])
			}
			fmt.Fprint(&out, "=", v)
		}
		out.WriteString("|")
		return err
	})
	return out.String(), told.String(), err
}

func TestPlacesAsPeopleSaveThem(t *testing.T) {
	for text, note := range map[string]string{
		"name,lat,lon\nLiège B,50.5,-5\nC,1,2":                          "",
		"NAME;Lat;Lon\rLie\u0300ge B;50,5;−5\r;;\rC;1;2\r":              "",
		"sep=;\r\nlon;x;lat;name\r\n-5;;5.05e1;Liège B\r\n2;;1;C":       "",
		"name\tx\tlat\tlon\nLiège B\t\t50.5\t-5\nC\t\t１\t2\n":           "",
		"name lat lon\nLiège B 50.5 -5\nC 1 2":                          "",
		"name, lat, lon\n\"Liège\nB\", \"50,5\", -5, checked\nC,1,2":    "",
		"\nMy \"places\nRows,2\nname,lat,lon\nLiège B,50.5,-5\nC,1,2":   `header on line 4, from "My \"places"`,
		"name,lat,lon,note\nLiège B,50.5,-5,\"a \"\"b\"\"\nc\"\nC,1,2":  "",
		"name,lat,lon,\"long\nnote\"\nLiège B,50.5,-5,a\nC,1,2,b":       "",
		"By name lat lon\n2024\nname,lat,lon\nLiège B,50.5,-5\nC,1,2":   "header on line 3",
		"name,lat,lon\n,deg,deg\nLiège B,50.5,-5\nC,1,2":                "line 2, a row of units",
		"name,lat,lon\nLiège B,50.5,-5\nC,1,2\nTotal,51.5,-3\n":         "line 4, a total",
		"name,lat,lon,n\nLiège B,50.5,-5,1\nC,1,2,1\nGrand total,,,2\n": "line 4, a total",
	} {
		rows, notes, err := read(text, places)
		require.NoError(t, err, text)
		require.Equal(t, "Liège B=50.5=-5|C=1=2|", rows, text)
		require.Contains(t, notes, note, text)
		require.Equal(t, note == "", notes == "", notes)
	}
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"New York 1200\nмир 500\nrare\n",
		"\ufeffNew York\t1200\r\n\r\n  мир   500 \r\nrare",
		"New\u00a0York\u00a01.2e3\rмир 500.0\rrare\r",
		"Word,Count\nNew York,\"1,200\"\n,\nмир,500\nrare,\n",
		"COUNT;WORD\n1\u00a0200;New York\n500,0;мир\n;rare\n",
		"count word\n1200 New York\n500 мир\nrare\n",
		"\"New York\",\"1200\"\nмир 500\nrare\n",
		"word\tcount\nNew York 1200\nмир\t500\nrare\n",
		"count,word\n1200,New York\n500,мир\nrare\n",
		"New York,1200,checked\nмир,500,\nrare\n",
		"sep=\t\nNew York\tname\t1200\nмир\tnoun\t500\nrare\tadjective\n",
		"Words\n\nrank,word,count\n,(text),(times)\n1,New York,1200\n2,мир,500\n3,rare\n,Total,1700\n",
		"New York 1200\nмир 500\nrare\nTotal 1700\n",
	} {
		rows, _, err := read(text, list)
		require.NoError(t, err, text)
		require.Equal(t, "New York=1200|мир=500|rare|", rows, text)
	}
}

func TestDataThatLooksLikeSomethingElse(t *testing.T) {
	for text, want := range map[string]string{
		"car 9\ntotal 5\n":             "car=9|total=5|",
		"car\ntotal\n":                 "car|total|",
		"car\nword count\nzoo\n":       "car|word count|zoo|",
		"word count 7\ncar 1\n":        "word count=7|car=1|",
		"New York\nParis, Texas\n":     "New York|Paris, Texas|",
		"Paris, Texas 3\nNew York 2\n": "Paris, Texas=3|New York=2|",
		"5\" disk,3\ncar,1\n":          "5\" disk=3|car=1|",
		"a, b,3\nc, d,2\ne,1\n":        "a, b=3|c, d=2|e=1|",
		"a, b,3\nc,2\ne,1\n":           "a, b=3|c=2|e=1|",
		"word,count\na, b,3\nR 2,\n":   "a, b=3|R 2|",
		"count,word\n3,a, b\n":         "a, b=3|",
		"count every word\ncar\n":      "count every word|car|",
		"1984\n1984 5\n":               "1984|1984=5|",
	} {
		rows, _, err := read(text, list)
		require.NoError(t, err, text)
		require.Equal(t, want, rows, text)
	}
}

func TestWhatIsAmbiguousNamesTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"car 1\ncat 1.5\n":            `line 2: count "1.5" is not a whole number`,
		"car -1\n":                    `line 1: count "-1"`,
		"car 1e999\n":                 `line 1: count "1e999"`,
		"car 1,234\n":                 "line 1: cannot tell where the number starts",
		"word;count\ncar;1.200\n":     `line 2: count "1.200" may have a decimal mark`,
		"word,count\ncar,1,200\n":     "line 2: 3 columns",
		"a,5\nb,3,4\nc,1\n":           "line 2: 3 columns",
		"count,word\n3,a,b\n":         "line 2: 3 columns",
		"word,count\n,times\n,many\n": `line 3: count "many"`,
		"word,count\ncar,many\n":      `line 2: count "many"`,
		"1,car,500\n2,cat,400\n":      "line 1: columns 1 and 3 both hold numbers",
		"a 1\nb 2\nc,noun,3\n":        `line 3: "c,noun,3" has more columns`,
		"word,count\n\"a,1\nb,2\n":    "line 2: a quote is not closed",
		"word,count\n\"a,1\n\"b\",2":  "line 2: a quote is not closed",
		"car\ncaf\xe9\n":              `line 2: "caf\xe9" is not UTF-8`,
		strings.Repeat("a", 70_000):   "line 1 is longer than 65536 bytes",
	} {
		_, _, err := read(text, list)
		require.ErrorContains(t, err, want)
	}
	_, _, err := read("name,lat\nA,1\n", places)
	require.ErrorContains(t, err, `which start "name,lat": one must name the columns name, lat, lon`)
}

func FuzzRead(f *testing.F) {
	f.Add("t\nword;count\n\"a\";1,0\nTotal;1")
	f.Add("name lat lon\na b 1 2\n")
	f.Add("a,1,x\nb 2\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, columns := range []Columns{list, places} {
			_ = Read(strings.NewReader(text), columns, io.Discard, func(r Row) error {
				require.Len(t, r.Cells, len(columns))
				require.NotContains(t, strings.Join(r.Cells, ""), "\n")
				return nil
			})
		}
	})
}
