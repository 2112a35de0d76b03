package main

import (
	"flag"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBuiltInList(t *testing.T) {
	var out strings.Builder
	queries := "\ufeffnew y\r\n\nYOR\nzeeland new\ncafe\nrecieve\n4663\n564236\nqqqqqqqq\n"
	require.NoError(t, run([]string{"-n", "3"}, strings.NewReader(queries), &out, io.Discard))
	require.Equal(t, `new y
  matches: New York
YOR
  matches: New York
zeeland new
  matches: New Zealand
cafe
  matches: café
recieve
  matches: receive
  did you mean: receive, recipe, believe
4663
  keypad: good, home, gone
564236
  keypad: привет
qqqqqqqq
  nothing found
`, out.String())
}

func TestEditsLimitWhatIsForgiven(t *testing.T) {
	for edits, want := range map[string]string{"0": "  nothing found\n", "1": "  matches: receive\n  did you mean: receive\n"} {
		var out strings.Builder
		require.NoError(t, run([]string{"-edits", edits}, strings.NewReader("recieve"), &out, io.Discard))
		require.Equal(t, "recieve\n"+want, out.String())
	}
}

func TestFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "words.txt")
	require.NoError(t, os.WriteFile(path, []byte("car 1\ncart 5\n"), 0o600))
	var out strings.Builder
	require.NoError(t, run([]string{path}, strings.NewReader("CA"), &out, io.Discard))
	require.Equal(t, "CA\n  matches: cart, car\n", out.String())
}

func TestPackedFile(t *testing.T) {
	dir := t.TempDir()
	list, packed := filepath.Join(dir, "words.txt"), filepath.Join(dir, "words.packed")
	require.NoError(t, os.WriteFile(list, []byte("Café 1\ncart 5\n"), 0o600))
	require.NoError(t, run([]string{"-pack", packed}, nil, io.Discard, io.Discard))
	require.ErrorContains(t, run([]string{"-pack", list}, nil, io.Discard, io.Discard), "replaces only a packed list")
	require.NoError(t, run([]string{"-pack", packed, list}, nil, io.Discard, io.Discard))

	var out strings.Builder
	require.NoError(t, run([]string{"-packed", packed}, strings.NewReader("CA\ncatr\n2233"), &out, io.Discard))
	require.Equal(t, "CA\n  matches: cart, Café\ncatr\n  did you mean: cart, Café\n2233\n  keypad: Café\n", out.String())
	require.ErrorContains(t, run([]string{"-packed", list}, nil, io.Discard, io.Discard), "does not start with")
	require.ErrorContains(t, run([]string{"-packed", packed, list}, nil, io.Discard, io.Discard), "give no FILE")
}

// A person types the next line only after reading the answer.
func TestAnswersBeforeReadingOn(t *testing.T) {
	var out strings.Builder
	stdin := io.MultiReader(strings.NewReader("n\n"), readerFunc(func([]byte) (int, error) {
		require.Contains(t, out.String(), "New York")
		return 0, io.EOF
	}))
	require.NoError(t, run(nil, stdin, &out, io.Discard))
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestArguments(t *testing.T) {
	var help strings.Builder
	require.ErrorIs(t, run([]string{"-h"}, nil, io.Discard, &help), flag.ErrHelp)
	require.Contains(t, help.String(), "-n int")
	for args, want := range map[string]string{"-n 0": "-n is 0", "-edits 9": "-edits is 9", "a b": `"b"`, "absent.txt": "absent.txt"} {
		require.ErrorContains(t, run(strings.Fields(args), nil, io.Discard, io.Discard), want)
	}
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	for _, list := range []string{
		"New York 30\nмир 2\nrare\n",
		"\ufeffNew York\t30\r\n\r\n  мир   2 \r\nrare",
		"New\u00a0York\u00a030\nмир 2\nrare\n",
		"Word,Count\nNew York,30\n,\nмир,2\nrare,\n",
		"COUNT;WORD\n30;New York\n2;мир\n;rare\n",
		"\"New York\",\"30\"\nмир\nмир\nrare\n",
	} {
		dict, err := load(strings.NewReader(list), io.Discard)
		require.NoError(t, err, list)
		require.Equal(t, map[string]uint64{"New York": 30, "мир": 2, "rare": 1}, maps.Collect(dict.All()), list)
	}
	dict, err := load(strings.NewReader("New York\nParis, Texas\n"), io.Discard)
	require.NoError(t, err)
	require.Equal(t, map[string]uint64{"New York": 1, "Paris, Texas": 1}, maps.Collect(dict.All()))
}

func TestTitlesThatEndInNumbers(t *testing.T) {
	for _, c := range []struct {
		list, note string
		want       map[string]uint64
	}{
		{"Apollo 13\nApollo 11\nAlien\n", "part of its title", map[string]uint64{"Apollo 13": 1, "Apollo 11": 1, "Alien": 1}},
		{"Jaws 3D\r\nThe Matrix\r\nAlien", "part of its title", map[string]uint64{"Jaws 3D": 1, "The Matrix": 1, "Alien": 1}},
		{"Galaxy S24\nAudi A4\nPixel 8", "part of its title", map[string]uint64{"Galaxy S24": 1, "Audi A4": 1, "Pixel 8": 1}},
		{"Apollo 13\nApollo 11\n", "as a count", map[string]uint64{"Apollo": 24}},
		{"Apollo 13\t5\nApollo 11\t2\nAlien\n", "", map[string]uint64{"Apollo 13": 5, "Apollo 11": 2, "Alien": 1}},
		{"car,5\ncat\ncow\n", "", map[string]uint64{"car": 5, "cat": 1, "cow": 1}},
	} {
		var notes strings.Builder
		dict, err := load(strings.NewReader(c.list), &notes)
		require.NoError(t, err, c.list)
		require.Equal(t, c.want, maps.Collect(dict.All()), c.list)
		require.Contains(t, notes.String(), c.note)
		require.Equal(t, c.note == "", notes.Len() == 0, c.list)
	}
}

func TestBadLists(t *testing.T) {
	for list, want := range map[string]string{
		"My words\n\ncar 1\n":         `line 1: "My words" has several words and no count`,
		"car 1\ncat many\n":           `line 2: "cat many"`,
		"car 1\ncat 1.5\n":            `line 2: count "1.5"`,
		"car,1\ncat,about 2\ncow,3\n": `line 2: count "about 2"`,
		"word,count\n,2\n":            `line 2: count "2" has no word`,
		"\n\n":                        "no words",
	} {
		_, err := load(strings.NewReader(list), io.Discard)
		require.ErrorContains(t, err, want)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add("word,count\nNew York,30\n\"a\" 1\n")
	f.Add("count word\n1 a\n")
	f.Fuzz(func(t *testing.T, list string) {
		dict, err := load(strings.NewReader(list), io.Discard)
		if err != nil {
			return
		}
		box := newSearchBox(dict)
		for word := range dict.All() {
			require.NotEmpty(t, word)
			if len(word) <= 64 { // well within the limits on a query
				require.Contains(t, box.answer(word, 2, dict.Len()), word)
			}
		}
	})
}
