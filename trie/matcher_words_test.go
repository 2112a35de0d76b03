package trie

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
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
		{"pet", " " + strings.Repeat("\u0301", maxMarks) + "pet", true, true},
		{"pet", " " + strings.Repeat("\u0301", maxMarks+1) + "pet", false, false},
	} {
		for _, fold := range []bool{false, true} {
			for unspaced, want := range map[bool]bool{false: test.spaced, true: test.unspaced} {
				c := MatcherConfig{WholeWords: true, Unspaced: unspaced, Fold: fold}
				require.Equal(t, want, matchedTexts(t, c, test.text, test.pattern) != nil, "%+v: %+q in %+q", c, test.pattern, test.text)
			}
		}
	}
}

// Fold drops the space, so the longer pattern matches but for its last letter.
func TestMatcherFindsWordsInTheTextAsGiven(t *testing.T) {
	c := MatcherConfig{WholeWords: true, Fold: true}
	require.Equal(t, []string{"car"}, matchedTexts(t, c, "car\u200bpets", "car", "carpet"))
	require.Equal(t, []string{"Acme"}, matchedTexts(t, c, "Acme™", "acme"))
}

// linkWords looks at folded patterns, in place of the text.
func TestCaseDoesNotChangeWords(t *testing.T) {
	role := func(r rune) [3]bool { return [3]bool{isWordRune(r), isMark(r), isUnspaced(r)} }
	for r := range rune(0x20000) {
		if other := unicode.SimpleFold(r); other != r && role(other) != role(r) {
			t.Fatalf("%U and %U differ", r, other)
		}
	}
}
