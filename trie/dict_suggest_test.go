package trie

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
)

// In each case the other word is heavier and no further off, so Correct has it first.
func TestSuggestKnowsCommonSlips(t *testing.T) {
	for slip, c := range map[string]struct{ typed, meant, other string }{
		"a letter not doubled": {"begining", "beginning", "beginings"},
		"a letter doubled":     {"untill", "until", "untile"},
		"two double letters":   {"adres", "address", "acres"},
		"a swap":               {"form", "from", "fork"},
		"a vowel":              {"definate", "definite", "delinate"},
		"the next key":         {"hsnd", "hand", "hind"},
		"a sound":              {"sirkle", "sircle", "sirple"},
		"the first letter":     {"wrte", "write", "awrte"},
		"an apostrophe":        {"dont", "don't", "donut"},
		"an accent":            {"cafe", "Cafe", "cage"},
		"in Russian":           {"клас", "класс", "глас"},
		"in Greek":             {"καλημερα", "καλημέρα", "καλημετα"},
	} {
		var d Dict
		d.Set(c.meant, 100)
		d.Set(c.other, 150)
		require.Equal(t, c.other, suggested(d.Correct(c.typed, 2, 1)), slip)
		require.Equal(t, c.meant+","+c.other, suggested(d.Suggest(c.typed, 5)), slip)
	}
}

func TestSuggestWeighsSlipsAgainstWeights(t *testing.T) {
	var d Dict
	d.Set("untile", 1e9)
	d.Set("until", 1)
	require.Equal(t, []Suggestion{{"untile", 1e9, 1}}, d.Suggest("untill", 1))
}

func TestSuggestHasTheWordItselfFirst(t *testing.T) {
	d := NewDict(Fold)
	d.Set("hår", 0)
	d.Set("Har", 5)
	d.Set("harr", math.MaxUint64)
	require.Equal(t, "hår,Har,harr", suggested(d.Suggest("hår", math.MaxInt)))
	require.Nil(t, d.Suggest("hår", 0))
	require.Nil(t, d.Suggest("", 5))
}

func TestSuggestReach(t *testing.T) {
	var d Dict
	huge := strings.Repeat("ab", 1<<16)
	for _, word := range []string{"photography", "北京", huge} {
		d.Set(word, 1)
	}
	require.Equal(t, []Suggestion{{"photography", 1, 4}}, d.Suggest("fotografy", 5))
	require.Equal(t, "北京", suggested(d.Suggest("北经", 5)))
	require.Nil(t, d.Suggest("上海", 5), "nothing of it was typed")
	require.Len(t, d.Suggest("x"+huge+"\xff", 5), 1)
}

func TestTypedAccentsWinATie(t *testing.T) {
	d := NewDict(Fold)
	for _, word := range strings.Fields("hack hal har hår här håret hårt") {
		d.Set(word, 1)
	}
	require.Equal(t, "hår", suggested(d.Complete("hår", 1)))
	require.Equal(t, "hår,håret", suggested(d.Complete("HÅ", 2)))
	require.Equal(t, "hår,har,här", suggested(d.Correct("ha\u030ar", 1, 3)))
	require.Equal(t, "har", suggested(d.Correct("har", 1, 1)))
	d.Set("har", 2)
	require.Equal(t, "har,hår", suggested(d.Complete("hår", 2)))
}

// The costs were tuned on the odd lines of misspellings.txt, so this takes the even
// ones. Moved to Cyrillic letters, they show what is left when no key or sound is known.
func TestSuggestOnRealMisspellings(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes thousands of searches")
	}
	words := englishWords(t)
	lines := strings.Split(strings.TrimSpace(string(dataset.Read(t, "words/misspellings.txt"))), "\n")
	for _, c := range []struct {
		a           rune
		first, five float64
	}{{'a', 0.94, 0.98}, {'а', 0.93, 0.975}} {
		spell := func(s string) string { return strings.Map(func(r rune) rune { return r - 'a' + c.a }, s) }
		var d Dict
		for _, w := range words {
			d.Set(spell(w.Word), w.Weight)
		}
		var first, five, all float64
		for i := 1; i < len(lines); i, all = i+2, all+1 {
			typed, meant, _ := strings.Cut(lines[i], "\t")
			place := slices.IndexFunc(d.Suggest(spell(typed), 5), func(s Suggestion) bool { return s.Word == spell(meant) })
			if place == 0 {
				first++
			}
			if place >= 0 {
				five++
			}
		}
		t.Logf("from %c: first %.4f, among five %.4f", c.a, first/all, five/all)
		require.GreaterOrEqual(t, first/all, c.first)
		require.GreaterOrEqual(t, five/all, c.five)
	}
}
