package trie

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/dataset"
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
			checkMatcher(t, patterns, c, strings.Repeat(text, 1+int(options>>4)))
		}
	})
}

func TestMatcherTakesAnyBytes(t *testing.T) {
	var patterns []string
	for b := range 256 {
		patterns = append(patterns, string([]byte{byte(b)}), string([]byte{byte(b), 0, byte(b)}))
	}
	checkMatcher(t, patterns, MatcherConfig{}, strings.Join(patterns, ""))
	checkMatcher(t, patterns[2:], MatcherConfig{}, "\xff\x00\xff\x00\xfe")
}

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

// TestMatcherFoldAssumptions holds what the search assumes of the Unicode tables.
func TestMatcherFoldAssumptions(t *testing.T) {
	for r := rune(0); r <= unicode.MaxRune; r++ {
		if f := leastFold(r); f != r && (isWordRune(f) != isWordRune(r) || utf8.RuneLen(r) > 3*utf8.RuneLen(f)) {
			t.Fatalf("%U folds to %U", r, f)
		}
	}
}

func TestMatcherReplace(t *testing.T) {
	m, err := NewMatcher([]string{"a", "ab", "straße"}, MatcherConfig{IgnoreCase: true})
	require.NoError(t, err)
	with := func(match Match) string { return []string{"ab", "", "road"}[match.Pattern] }
	for text, want := range map[string]string{"": "", "xyz": "xyz", "AB": "", "aAb, STRAẞE!": "ab, road!"} {
		require.Equal(t, want, m.Replace(text, with))
	}
}

func TestMatcherWithoutPatterns(t *testing.T) {
	empty, err := NewMatcher(nil, MatcherConfig{})
	require.NoError(t, err)
	for _, m := range []*Matcher{empty, {}} {
		require.Zero(t, m.Len())
		require.False(t, m.Contains("text"))
	}
}

func TestMatcherRefusesBadPatterns(t *testing.T) {
	_, err := NewMatcher([]string{"a", ""}, MatcherConfig{})
	require.EqualError(t, err, "trie: pattern 1 is empty")
	_, err = NewMatcher([]string{"caf\xe9"}, MatcherConfig{IgnoreCase: true})
	require.EqualError(t, err, `trie: pattern 0, "caf\xe9", is not valid UTF-8`)
	_, err = NewMatcher(slices.Repeat([]string{strings.Repeat("x", 1<<20)}, 5000), MatcherConfig{})
	require.EqualError(t, err, "trie: pattern 128 takes the patterns past the limit of 134217728 bytes")
}

// TestMatcherOnHostileInput would take minutes if a search went back over a failed
// long pattern. It also has a chain of prefixes that are not whole words.
func TestMatcherOnHostileInput(t *testing.T) {
	count := func(patterns []string, c MatcherConfig, text string) (n int) {
		m, err := NewMatcher(patterns, c)
		require.NoError(t, err)
		for range m.All(text) {
			n++
		}
		return n
	}
	run := strings.Repeat("a", 1<<20)
	require.Equal(t, len(run), count([]string{"a", run[:1<<18] + "b", "b" + run[:1<<18]}, MatcherConfig{}, run))
	require.Equal(t, 1, count([]string{run}, MatcherConfig{IgnoreCase: true}, "é"+run+"A"))

	text := strings.Repeat("-a", 1000)
	var chain []string
	for n := 1; n < 2000; n += 2 {
		chain = append(chain, text[:n])
	}
	require.Zero(t, count(chain, MatcherConfig{WholeWords: true}, strings.Repeat(text+" ", 100)))
}

func TestMatcherIsSharedAndReentrant(t *testing.T) {
	m, err := NewMatcher([]string{"ab", "AB", "b"}, MatcherConfig{IgnoreCase: true})
	require.NoError(t, err)
	var wg sync.WaitGroup
	for g := range 4 {
		wg.Go(func() {
			text := strings.Repeat("é", g) + strings.Repeat("ab ", 500)
			seen := 0
			for match := range m.Overlapping(text) {
				if !m.Contains(text[match.Start:match.End]) {
					t.Errorf("%v is no match", match)
				}
				if seen++; seen == 1000+g {
					break
				}
			}
			if seen != 1000+g {
				t.Errorf("saw %d matches", seen)
			}
		})
	}
	wg.Wait()
}

func TestMatcherMemoryBound(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	patterns := make([]string, 30_000)
	for i := range patterns {
		patterns[i] = fmt.Sprintf("%016x%04x", rng.Uint64(), rng.Uint32()>>16)
	}
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heap()
	m, err := NewMatcher(patterns, MatcherConfig{})
	require.NoError(t, err)
	require.Less(t, heap()-before, len(patterns)*(13*20+12)+matchTableBytes)
	i := 0
	for match := range m.All(strings.Join(patterns, " ")) {
		if match != (Match{i, 21 * i, 21*i + 20}) {
			t.Fatalf("match %d is %v", i, match)
		}
		i++
	}
	require.Equal(t, m.Len(), i)
}

func TestMatcherOnProse(t *testing.T) {
	text := string(dataset.Read(t, "words/sherlock.txt"))[:20_000]
	words := strings.Fields(strings.TrimPrefix(string(dataset.Read(t, "words/english.txt")), "\uFEFF"))
	patterns := []string{"Sherlock Holmes", "Sherlock", "Irene Adler"}
	for i := 0; i < 400; i += 2 { // words alternate with counts
		patterns = append(patterns, words[i])
	}
	for _, c := range matcherConfigs {
		checkMatcher(t, patterns, c, text)
	}
}
