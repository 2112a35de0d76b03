package trie

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/rangetable"
)

func TestMatcherWholeWords(t *testing.T) {
	m, err := NewMatcher([]string{"new york", "new", "кот", "cafe", "C++"}, MatcherConfig{WholeWords: true})
	require.NoError(t, err)
	for text, want := range map[string][]Match{
		"new yorker":           {{1, 0, 3}},
		"new york.":            {{0, 0, 8}},
		"скот котёл «кот»":     {{2, 22, 28}},
		"cafe\u0301 _cafe":     nil,
		"ObjC++ C++20 (C++)":   {{4, 14, 17}},
		"renew york, newé":     nil,
		"\xffnew\xff york new": {{1, 1, 4}, {1, 11, 14}},
	} {
		require.Equal(t, want, slices.Collect(m.All(text)), text)
	}
}

func TestMatcherWordBoundaries(t *testing.T) {
	for _, test := range []struct {
		pattern, text    string
		spaced, unspaced bool // whether it is found without Unspaced, and with it
	}{
		{"scam", "⚠\ufe0fscam", true, true},
		{"scam", "e\u0301scam", false, false},
		{"❤", "I ❤\ufe0f you", true, true},
		{"❤", "I❤\ufe0fyou", false, true},
		{"pet", "car\u00adpet", false, false},
		{"car", "car\u00adpet", false, false},
		{"car", "\ufeffcar\u00ad pet", true, true},
		{"ها", "کتاب\u200cها", false, false},
		{"pet", "car\u200bpet", true, true},
		{"don", "don't don’t", true, true},
		{"iPhone", "我用iPhone拍照", false, true},
		{"iPhone", "スーパーiPhone", false, true},
		{"iPhone", "我用iPhones", false, false},
		{"拍照", "iPhone拍照2", false, true},
		{"🖕", "you🖕", false, true},
		{"🖕", "you🖕🏽too", false, true},
		{"กิน", "ฉันกินข้าว", false, true},
		{"ก", "กิน", false, false},
		{"국", "한국어", false, false},
		{"ass", "cl\u200eass", false, false},
		{"idiot", "1\ufe0f\u20e3idiot2\u20e3", true, true},
		{"idiot", "1\ufe0fidiot idiot2\ufe0f", false, false},
		{"idiot", "idiot" + strings.Repeat("\u200d", 31), true, true},
	} {
		for _, fold := range []bool{false, true} {
			for unspaced, want := range map[bool]bool{false: test.spaced, true: test.unspaced} {
				c := MatcherConfig{WholeWords: true, Unspaced: unspaced, Fold: fold}
				require.Equal(t, want, matchedTexts(t, c, test.text, test.pattern) != nil, "%+v: %+q in %+q", c, test.pattern, test.text)
			}
		}
	}
}

func TestMatcherIgnoresEveryInvisibleCharacter(t *testing.T) {
	m := mustMatcher(t, MatcherConfig{Fold: true, WholeWords: true}, "scam")
	exact := mustMatcher(t, MatcherConfig{WholeWords: true}, "scam")
	var all strings.Builder
	for _, table := range []*unicode.RangeTable{unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point} {
		rangetable.Visit(table, func(r rune) {
			if unicode.Is(unicode.Prepended_Concatenation_Mark, r) || skipped(int(r)) {
				return
			}
			pad := string(r)
			text := pad + "sc" + pad + "am" + pad
			if !m.Contains(text) || !exact.Contains(pad+"scam"+pad) {
				t.Fatalf("%U hides a word", r)
			}
			if inside := "a" + pad + "scam scam" + pad + "s"; r != '\u200b' && (m.Contains(inside) || exact.Contains(inside)) {
				t.Fatalf("%U ends a word", r)
			}
			all.WriteString(text + " ")
		})
	}
	require.Len(t, slices.Collect(m.All(all.String())), strings.Count(all.String(), " "))
	checkStreams(t, m, all.String(), 3)
}

func TestMatcherLimitsPadding(t *testing.T) {
	if testing.Short() {
		t.Skip("searches the longest runs of padding")
	}
	const softHyphen = "\u00ad"
	full := strings.Repeat(softHyphen, maxPadding/len(softHyphen))
	for text, want := range map[string]int{
		" " + full + "pet" + full + " ":   1,
		"a" + full + "pet":                0,
		"pet" + full + "s":                0,
		" " + full + softHyphen + "pet":   0,
		"pet" + full + softHyphen + " a.": 0,
	} {
		for _, fold := range []bool{false, true} {
			checkCount(t, mustMatcher(t, MatcherConfig{WholeWords: true, Fold: fold}, "pet"), text, want)
		}
	}

	// If each of these matches crossed the whole run, this would take minutes.
	m := mustMatcher(t, MatcherConfig{WholeWords: true}, softHyphen)
	require.Len(t, slices.Collect(m.All(full)), len(full)/len(softHyphen))
}

// Fold drops the space, so the longer pattern matches but for its last letter.
func TestMatcherFindsWordsInTheTextAsGiven(t *testing.T) {
	c := MatcherConfig{WholeWords: true, Fold: true}
	require.Equal(t, []string{"car"}, matchedTexts(t, c, "car\u200bpets", "car", "carpet"))
	require.Equal(t, []string{"Acme"}, matchedTexts(t, c, "Acme™", "acme"))
}

// linkWords looks at folded patterns, in place of the text.
func TestCaseDoesNotChangeWords(t *testing.T) {
	role := func(r rune) [3]bool { return [3]bool{isWordRune(r), isPadding(r), isUnspaced(r)} }
	for r := range rune(0x20000) {
		if other := unicode.SimpleFold(r); other != r && role(other) != role(r) {
			t.Fatalf("%U and %U differ", r, other)
		}
	}
}
