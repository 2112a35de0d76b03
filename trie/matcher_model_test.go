package trie

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
	"github.com/sysalgo/sysalgo/trie/internal/fold"
)

// A naiveUnit is a piece of a text that a match takes whole or not at all.
type naiveUnit struct {
	start, end int
	text       string // folded, if the Matcher has Fold
	invalid    bool
}

func naiveUnits(c MatcherConfig, text string) (units []naiveUnit) {
	for i, size := 0, 1; i < len(text); i += size {
		if c.readsRunes() {
			_, size = utf8.DecodeRuneInString(text[i:])
		}
		units = append(units, naiveUnit{i, i + size, text[i : i+size], c.readsRunes() && !utf8.ValidString(text[i:i+size])})
	}
	if !c.Fold {
		return units
	}
	var folded []naiveUnit
	for _, u := range units {
		if !u.invalid {
			u.text = Fold(u.text)
		}
		if u.text != "" {
			folded = append(folded, u)
		} else if len(folded) > 0 && !unicode.Is(unicode.Cf, []rune(text[u.start:u.end])[0]) {
			folded[len(folded)-1].end = u.end // an accent
		}
	}
	endsSyllable := func(u naiveUnit) bool { return strings.ContainsAny(text[u.start:u.end], "\u1161\u11a8") }
	for units = nil; len(folded) > 0; {
		n, all, korean := 1, folded[0].text, endsSyllable(folded[0])
		for ; n < len(folded) && (endsSyllable(folded[n]) || !norm.NFC.PropertiesString(folded[n].text).BoundaryBefore()); n++ {
			all, korean = all+folded[n].text, korean || endsSyllable(folded[n])
		}
		if norm.NFC.IsNormalString(all) && !korean {
			units = append(units, folded[:n]...)
		} else {
			units = append(units, naiveUnit{folded[0].start, folded[n-1].end, norm.NFC.String(all), folded[0].invalid})
		}
		folded = folded[n:]
	}
	return units
}

// naiveWholeWord gives each rune the role of its base, and looks at both ends.
func naiveWholeWord(c MatcherConfig, text string) func(start, end int) bool {
	before, after := make([]rune, len(text)+1), make([]rune, len(text)+1)
	marked := make([]bool, len(text)+1)
	passed := func(r rune) bool { return unicode.IsMark(r) || fold.IsInvisible(r) && r != '\u200b' }
	offsets, runes := []int{}, []rune(regexp.MustCompile("[0-9](\ufe0f?\u20e3)").ReplaceAllString(text, "🔟$1"))
	for i := range text {
		offsets = append(offsets, i)
	}
	offsets = append(offsets, len(text))
	for i, offset := range offsets {
		for j := i - 1; j >= 0 && before[offset] == 0; j-- {
			if !passed(runes[j]) {
				before[offset] = max(runes[j], ' ')
			}
		}
		for j := i; j < len(runes) && after[offset] == 0; j++ {
			if !passed(runes[j]) {
				after[offset] = max(runes[j], ' ')
			} else if !fold.IsInvisible(runes[j]) {
				marked[offset] = true
			}
		}
	}
	word := func(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.Pc) }
	apart := func(own, neighbour rune) bool {
		return !word(neighbour) || c.Unspaced && (isUnspaced(own) || isUnspaced(neighbour))
	}
	return func(start, end int) bool {
		return apart(after[start], before[start]) && apart(before[end], after[end]) && (!marked[end] || !word(before[end]))
	}
}

// naiveMatches tries every pattern at every position.
func naiveMatches(patterns []string, c MatcherConfig, text string) (overlapping, leftmost []Match) {
	units, whole := naiveUnits(c, text), func(_, _ int) bool { return true }
	if c.WholeWords {
		whole = naiveWholeWord(c, text)
	}
	if patterns = slices.Clone(patterns); c.Fold {
		for i, p := range patterns {
			patterns[i] = Fold(p)
		}
	}
	// cut takes a unit off the front of a pattern.
	cut := func(p string, u naiveUnit) (string, bool) {
		switch {
		case u.invalid:
			return "", false
		case c.IgnoreCase && !c.Fold:
			_, size := utf8.DecodeRuneInString(p)
			return p[size:], strings.EqualFold(p[:size], u.text)
		}
		return strings.CutPrefix(p, u.text)
	}
	next := 0
	for first, u := range units {
		var here []Match
		for i, p := range patterns {
			if !c.readsRunes() { // a short cut
				if strings.HasPrefix(text[first:], p) {
					here = append(here, Match{i, first, first + len(p)})
				}
				continue
			}
			last, ok := first-1, true
			for ; ok && p != "" && last+1 < len(units); last++ {
				p, ok = cut(p, units[last+1])
			}
			if ok && p == "" && whole(u.start, units[last].end) {
				here = append(here, Match{i, u.start, units[last].end})
			}
		}
		slices.SortStableFunc(here, func(a, b Match) int { return b.End - a.End })
		overlapping = append(overlapping, here...)
		if len(here) > 0 && u.start >= next {
			leftmost, next = append(leftmost, here[0]), here[0].End
		}
	}
	return overlapping, leftmost
}

// checkMatcher tests a DFA, a machine with a few rows, and one with only the root's.
func checkMatcher(t *testing.T, patterns []string, c MatcherConfig, text string) {
	t.Helper()
	keys, err := c.keys(patterns)
	require.NoError(t, err)
	overlapping, leftmost := naiveMatches(patterns, c, text)
	for _, tableBytes := range []int{matchTableBytes, 200, 0} {
		m := compileMatcher(keys, c, tableBytes)
		if !slices.Equal(overlapping, slices.Collect(m.Overlapping(text))) ||
			!slices.Equal(leftmost, slices.Collect(m.All(text))) || m.Contains(text) != (len(leftmost) > 0) {
			t.Fatalf("%+v, table %d: wrong matches of %+.200q in %+.200q", c, tableBytes, patterns, text)
		}
		if tableBytes == matchTableBytes {
			checkStreams(t, m, text, streamReadSize(len(text)))
		}
	}
}

// streamReadSize cuts a short text at every byte, and a long one into reads of
// more than a block, or of an odd size.
func streamReadSize(textLen int) int {
	switch {
	case textLen < 500:
		return 1
	case textLen > 2*lastMatchBlock:
		return lastMatchBlock + textLen/20
	}
	return textLen / 37
}

var matcherConfigs = []MatcherConfig{
	{}, {IgnoreCase: true}, {Fold: true},
	{WholeWords: true}, {WholeWords: true, IgnoreCase: true}, {WholeWords: true, Fold: true},
	{WholeWords: true, Unspaced: true}, {WholeWords: true, Unspaced: true, Fold: true},
}

func TestMatcherAgainstNaive(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for i, alphabet := range [][]string{
		{"a", "b"},
		{"a", "A", "b", " ", "-"},
		{"k", "K", "\u212a", "ſ", "s", " "},
		{"ß", "ẞ", "s", "σ", "ς", "Σ", "·", "\u0301"},
		{"я", "Я", "世", "。", "𐐀", "𐐨", "\uFFFD"},
		{"e", "é", "ｅ", "\u0301", "\u00ad", "\u200b", " ", "™", "t", "m"},
		{"a", "❤", "\ufe0f", "\u200d", "世", " ", strings.Repeat("\u2060", 15)},
		{"a", "1", "\ufe0f", "\u20e3", "\u200e", "\U000e0020", " "},
		{"か", "が", "ｶ", "ﾞ", "\u3099", "\u200d", "a"},
		{"ก", "\u0e48", "\u0e38", "\u0e34", "가", "\u1100", "\u1161", "\u11a8", " "},
	} {
		random := func(from []string, n int) string {
			var b strings.Builder
			for range n {
				b.WriteString(from[rng.IntN(len(from))])
			}
			return b.String()
		}
		damaged := append(slices.Repeat(alphabet, 8), "\xff", "\x84", "\xe2")
		for round := range 32 {
			if skipped(i + round) {
				continue
			}
			var patterns []string
			for most := 1 + rng.IntN(10); len(patterns) < most; {
				if p := random(alphabet, 1+rng.IntN(1+round%6)); Fold(p) != "" {
					patterns = append(patterns, p)
				}
			}
			text := random([][]string{alphabet, damaged}[rng.IntN(2)], rng.IntN(300))
			if round%11 == 5 { // several blocks
				text = strings.Repeat(text+"a", 9000/(len(text)+1))
			}
			if round%7 == 6 { // a pattern longer than the first block
				long := random(alphabet, 300)
				patterns, text = append(patterns, long), text+" "+long+" "+text+long
			}
			checkMatcher(t, patterns, matcherConfigs[round%len(matcherConfigs)], text)
		}
	}
}

// Matches straddle every border of every lane and block, and end where the text does.
func TestMatcherAcrossLanes(t *testing.T) {
	const tileLane = lastMatchBlock / 8
	rng := rand.New(rand.NewPCG(3, 3))
	for i, longest := range []int{1, 2, 7, 60, tileLane - 1, tileLane, tileLane + 1} {
		period := strings.Repeat("a", longest-1) + "b"
		var patterns []string
		for range 4 {
			turn := rng.IntN(longest)
			patterns = append(patterns, period[turn:]+period[:turn], period[turn:])
		}
		for j, size := range []int{8 * longest, 2*lastMatchBlock - firstMatchBlock + longest - 1, 3*lastMatchBlock + longest} {
			if j > 0 && skipped(i+j) {
				continue
			}
			text := strings.Repeat(period, size/longest+1)[:size]
			checkMatcher(t, patterns, MatcherConfig{}, text)
			if longest < 10 {
				checkMatcher(t, patterns, MatcherConfig{IgnoreCase: true}, strings.Replace(text, "b", "éB", size/longest/2))
			}
		}
	}
}

// With few patterns and rare matches, the prefilter passes over most of the text.
func TestMatcherSkipsToEveryBorder(t *testing.T) {
	patterns := []string{"secret", "secrets", "ret key", "ключ", "k"}
	for _, c := range matcherConfigs {
		m := mustMatcher(t, c, patterns...)
		for _, island := range []string{" secrets secret key ", " ſECRET \u212a КЛЮЧ "} {
			alone, _ := naiveMatches(patterns, c, island)
			for at := firstMatchBlock - 50; at < firstMatchBlock+10; at++ {
				text, want := strings.Repeat(".", at)+island+strings.Repeat(".", 100), slices.Clone(alone)
				for i := range want {
					want[i].Start, want[i].End = want[i].Start+at, want[i].End+at
				}
				require.Equal(t, want, slices.Collect(m.Overlapping(text)), "%+v at %d", c, at)
				checkStreams(t, m, text, firstMatchBlock)
			}
		}
	}
}

func TestMatcherOnProse(t *testing.T) {
	text := string(dataset.Read(t, "words/sherlock.txt"))[:rounds(5000)]
	patterns := []string{"Sherlock Holmes", "Sherlock", "Irene Adler"}
	for _, w := range englishWords(t)[:100] {
		patterns = append(patterns, w.Word)
	}
	for _, c := range matcherConfigs {
		checkMatcher(t, patterns, c, text)
	}
}

func FuzzMatcher(f *testing.F) {
	f.Add("he,she,his,hers", "ushers", uint8(0))
	f.Add("k,ſk,new,new york", "\u212a SK New Yorker\xe2\x84", uint8(0xff))
	f.Add("が,e,ss", "ｶ\u200dﾞ e\u0301\u00ad ß", uint8(7))
	f.Add("a,a1,1a", "a\u200e1\ufe0f\u20e3a a1\u20e3", uint8(6))
	f.Fuzz(func(t *testing.T, list, text string, options uint8) {
		if len(list) > 200 || len(text) > 120 {
			return
		}
		patterns, c := strings.Split(list, ","), matcherConfigs[options&7]
		_, err := NewMatcher(patterns, c)
		empty := func(p string) bool { return p == "" || c.Fold && Fold(p) == "" }
		require.Equal(t, slices.ContainsFunc(patterns, empty) || c != MatcherConfig{} && !utf8.ValidString(list), err != nil)
		if err == nil && !strings.ContainsRune(text, iotaBelow) { // which the model takes for a mark
			checkMatcher(t, patterns, c, strings.Repeat(text, 1+int(options>>3)))
		}
	})
}
