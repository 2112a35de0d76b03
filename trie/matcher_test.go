package trie

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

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

func TestMatcherDoesNotAllocate(t *testing.T) {
	m, err := NewMatcher([]string{"ab", "é"}, MatcherConfig{IgnoreCase: true})
	require.NoError(t, err)
	text, matches := strings.Repeat("AB É ", 3000), 0
	var b matchBlock // not from the pool, which drops blocks under the race detector
	require.Zero(t, testing.AllocsPerRun(5, func() {
		m.searchWith(&b, text, false, func(Match) bool {
			matches++
			return true
		})
	}))
	require.Equal(t, 6*6000, matches)
}

func TestMatcherMemoryBound(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	patterns := make([]string, 30_000)
	for i := range patterns {
		patterns[i] = fmt.Sprintf("%016x%04x", rng.Uint64(), rng.Uint32()>>16)
	}
	before := heapInUse()
	m, err := NewMatcher(patterns, MatcherConfig{})
	require.NoError(t, err)
	require.Less(t, heapInUse()-before, int64(len(patterns)*(13*20+12)+matchTableBytes))
	i := 0
	for match := range m.All(strings.Join(patterns, " ")) {
		if match != (Match{i, 21 * i, 21*i + 20}) {
			t.Fatalf("match %d is %v", i, match)
		}
		i++
	}
	require.Equal(t, m.Len(), i)
}
