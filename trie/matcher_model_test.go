package trie

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
)

// naiveMatches tries every pattern at every position.
func naiveMatches(patterns []string, c MatcherConfig, text string) (overlapping, leftmost []Match) {
	word := func(r rune, _ int) bool {
		return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) || unicode.Is(unicode.Pc, r)
	}
	next := 0
	for start := range len(text) {
		var here []Match
		for i, p := range patterns {
			end := min(len(text), start+len(p))
			if c.IgnoreCase {
				end = start
				for range p {
					_, size := utf8.DecodeRuneInString(text[end:])
					end += size
				}
			}
			got := text[start:end]
			if got != p && (!c.IgnoreCase || !strings.EqualFold(got, p) || !utf8.ValidString(got)) {
				continue
			}
			if c.WholeWords && (word(utf8.DecodeLastRuneInString(text[:start])) || word(utf8.DecodeRuneInString(text[end:]))) {
				continue
			}
			here = append(here, Match{i, start, end})
		}
		slices.SortStableFunc(here, func(a, b Match) int { return b.End - a.End })
		overlapping = append(overlapping, here...)
		if len(here) > 0 && start >= next {
			leftmost, next = append(leftmost, here[0]), here[0].End
		}
	}
	return overlapping, leftmost
}

// checkMatcher tests a DFA, a machine with a few rows, and one with only the root's.
func checkMatcher(t *testing.T, patterns []string, c MatcherConfig, text string) {
	t.Helper()
	overlapping, leftmost := naiveMatches(patterns, c, text)
	for _, tableBytes := range []int{matchTableBytes, 200, 0} {
		m := compileMatcher(patterns, c, tableBytes)
		if !slices.Equal(overlapping, slices.Collect(m.Overlapping(text))) ||
			!slices.Equal(leftmost, slices.Collect(m.All(text))) || m.Contains(text) != (len(leftmost) > 0) {
			t.Fatalf("%+v, table %d: wrong matches of %.200q in %.200q", c, tableBytes, patterns, text)
		}
	}
}

var matcherConfigs = []MatcherConfig{{}, {IgnoreCase: true}, {WholeWords: true}, {IgnoreCase: true, WholeWords: true}}

func TestMatcherAgainstNaive(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, alphabet := range [][]string{
		{"a", "b"},
		{"a", "A", "b", " ", "-"},
		{"k", "K", "\u212a", "ſ", "s", " "},
		{"\u212a", "\u212a", "\u212a", "k"},
		{"ß", "ẞ", "σ", "ς", "Σ", "·", "\u0301"},
		{"я", "Я", "世", "。", "𐐀", "𐐨", "\uFFFD"},
	} {
		random := func(from []string, n int) string {
			var b strings.Builder
			for range n {
				b.WriteString(from[rng.IntN(len(from))])
			}
			return b.String()
		}
		damaged := append(slices.Repeat(alphabet, 8), "\xff", "\x84", "\xe2")
		for round := range 50 {
			patterns := make([]string, 1+rng.IntN(10))
			for i := range patterns {
				patterns[i] = random(alphabet, 1+rng.IntN(1+round%8))
			}
			size := rng.IntN(600)
			if round == 7 {
				size = 10_000
			}
			text := random([][]string{alphabet, damaged}[round%2], size)
			if round%10 == 9 { // a pattern longer than the first block
				long := random(alphabet, 300)
				patterns, text = append(patterns, long), text+" "+long+" "+text+long
			}
			for _, c := range matcherConfigs {
				checkMatcher(t, patterns, c, text)
			}
		}
	}
}

// Matches straddle every border of every lane and block, and end where the text does.
func TestMatcherAcrossLanes(t *testing.T) {
	const tileLane = lastMatchBlock / 8
	rng := rand.New(rand.NewPCG(3, 3))
	for _, longest := range []int{1, 2, 7, 60, tileLane - 1, tileLane, tileLane + 1} {
		period := strings.Repeat("a", longest-1) + "b"
		var patterns []string
		for range 4 {
			turn := rng.IntN(longest)
			patterns = append(patterns, period[turn:]+period[:turn], period[turn:])
		}
		for _, size := range []int{8 * longest, 2*lastMatchBlock - firstMatchBlock + longest - 1, 3*lastMatchBlock + longest} {
			text := strings.Repeat(period, size/longest+1)[:size]
			checkMatcher(t, patterns, MatcherConfig{}, text)
			if longest < 10 {
				checkMatcher(t, patterns, MatcherConfig{IgnoreCase: true}, strings.Replace(text, "b", "éB", size/longest/2))
			}
		}
	}
}

func TestMatcherOnProse(t *testing.T) {
	text := string(dataset.Read(t, "words/sherlock.txt"))[:20_000]
	patterns := []string{"Sherlock Holmes", "Sherlock", "Irene Adler"}
	for _, w := range englishWords(t)[:200] {
		patterns = append(patterns, w.Word)
	}
	for _, c := range matcherConfigs {
		checkMatcher(t, patterns, c, text)
	}
}

func FuzzMatcher(f *testing.F) {
	f.Add("he,she,his,hers", "ushers", uint8(0))
	f.Add("k,ſk,new,new york", "\u212a SK New Yorker\xe2\x84", uint8(0xff))
	f.Fuzz(func(t *testing.T, list, text string, options uint8) {
		if len(list) > 200 || len(text) > 200 {
			return
		}
		patterns, c := strings.Split(list, ","), matcherConfigs[options&3]
		_, err := NewMatcher(patterns, c)
		require.Equal(t, slices.Contains(patterns, "") || c != MatcherConfig{} && !utf8.ValidString(list), err != nil)
		if err == nil {
			checkMatcher(t, patterns, c, strings.Repeat(text, 1+int(options>>2)))
		}
	})
}
