package trie

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
)

func englishWords(t *testing.T) []Suggestion {
	var words []Suggestion
	for line := range strings.Lines(strings.TrimPrefix(string(dataset.Read(t, "words/english.txt")), "\ufeff")) {
		word, count, _ := strings.Cut(strings.TrimSpace(line), " ")
		weight, err := strconv.ParseUint(count, 10, 64)
		require.NoError(t, err)
		words = append(words, Suggestion{Word: word, Weight: weight})
	}
	require.Len(t, words, 82834)
	return words
}

func TestEnglishWordsByPrefix(t *testing.T) {
	if testing.Short() {
		t.Skip("loads every English word")
	}
	var m Map[uint64]
	var d Dict
	under := map[string][]Suggestion{}
	for _, w := range englishWords(t) {
		m.Set(w.Word, w.Weight)
		d.Set(w.Word, w.Weight)
		for n := range min(len(w.Word), 3) + 1 {
			under[w.Word[:n]] = append(under[w.Word[:n]], w)
		}
	}
	for prefix, words := range under {
		var got []Suggestion
		for word, weight := range m.Prefix(prefix) {
			if len(got) > 0 && word <= got[len(got)-1].Word {
				t.Fatalf("%q follows %q", word, got[len(got)-1].Word)
			}
			got = append(got, Suggestion{Word: word, Weight: weight})
		}
		ranked := bestOf(words, 0, len(words))
		require.Equal(t, ranked, bestOf(got, 0, len(got)))
		require.Equal(t, len(words), m.CountPrefix(prefix))
		require.Equal(t, ranked[:min(10, len(ranked))], d.Complete(prefix, 10))
	}
}

// A full scan is slow, so it checks a sample of the typos. For all of them, the
// word that was meant must be found, at the distance that the table gives.
func TestEnglishTypos(t *testing.T) {
	if testing.Short() {
		t.Skip("loads every English word")
	}
	words := englishWords(t)
	var d Dict
	for _, w := range words {
		d.Set(w.Word, w.Weight)
	}
	typos := strings.Split(strings.TrimSpace(string(dataset.Read(t, "words/typos.txt"))), "\n")
	require.Len(t, typos, 1000)
	for n, line := range typos {
		fields := strings.Fields(line)
		typo, meant := fields[0], fields[1]
		if weight, ok := d.Weight(meant); ok {
			edits, _ := editTable([]rune(typo), []rune(meant))
			require.True(t, slices.Contains(d.Correct(typo, edits, len(words)), Suggestion{meant, weight, edits}), line)
		}
		if n%100 != 1 {
			continue
		}
		var whole, prefix []Suggestion
		for _, w := range words {
			if toWhole, toPrefix := editTable([]rune(typo), []rune(w.Word)); toPrefix <= 3 {
				whole = append(whole, Suggestion{w.Word, w.Weight, toWhole})
				prefix = append(prefix, Suggestion{w.Word, w.Weight, toPrefix})
			}
		}
		require.Equal(t, bestOf(whole, 3, 50), d.Correct(typo, 3, 50), line)
		require.Equal(t, bestOf(prefix, 1, 50), d.CompleteFuzzy(typo, 1, 50), line)
	}
}
