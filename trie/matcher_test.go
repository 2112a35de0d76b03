package trie

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/trie/internal/fold"
)

func TestMatcherTakesAnyBytes(t *testing.T) {
	var patterns []string
	for b := range 256 {
		patterns = append(patterns, string([]byte{byte(b)}), string([]byte{byte(b), 0, byte(b)}))
	}
	checkMatcher(t, patterns, MatcherConfig{}, strings.Join(patterns, ""))
	checkMatcher(t, patterns[2:], MatcherConfig{}, "\xff\x00\xff\x00\xfe")
}

// matchedTexts returns the text of each match of All.
func matchedTexts(t *testing.T, c MatcherConfig, text string, patterns ...string) (texts []string) {
	t.Helper()
	m, err := NewMatcher(patterns, c)
	require.NoError(t, err)
	for match := range m.All(text) {
		texts = append(texts, text[match.Start:match.End])
	}
	checkStreams(t, m, text, 1+len(text)/100)
	return texts
}

func TestMatcherFold(t *testing.T) {
	for _, test := range []struct{ pattern, text, want string }{
		{"θεός", "ο ΘΕΟΣ", "ΘΕΟΣ"},
		{"Satış", "ÇOK SATIŞ", "SATIŞ"},
		{"strasse", "Hauptstraße 1", "straße"},
		{"Straße", "HAUPTSTRASSE", "STRASSE"},
		{"oldoe", "-øłđœ-", "øłđœ"},
		{"idiot", "❤\ufe0fidïot", "idïot"},
		{"idiot", "ａｎ ｉｄｉｏｔ", "ｉｄｉｏｔ"},
		{"idiot", "\u200bid\u200biot\u200b", "id\u200biot"},
		{"cafe", "cafe\u0301\u0323 ", "cafe\u0301\u0323"},
		{"Baker's", "the baker’s dozen", "baker’s"},
		{"ガス", "ｶﾞｽ", "ｶﾞｽ"},
		{"ㅠㅠ", "아ㅠㅠ", "ㅠㅠ"},
		{"か", "が か\u3099", ""},
		{"कम", "काम", ""},
		{"กน", "กิน", ""},
		{"stras", "straße", ""},
		{"\ufffd", "é\xff", ""},
	} {
		require.Equal(t, test.want, strings.Join(matchedTexts(t, MatcherConfig{Fold: true}, test.text, test.pattern), ","), test.text)
	}
}

// checkCount counts the matches of a long text, whole and as a stream.
func checkCount(t *testing.T, m *Matcher, text string, want int) {
	t.Helper()
	require.Len(t, slices.Collect(m.All(text)), want)
	require.Len(t, maps.Collect(m.Scan(inPieces(text, streamReadBytes-1))), want)
}

func TestMatcherFoldLimitsACharacter(t *testing.T) {
	const accent = "\u0301"
	for accents, want := range map[int]int{fold.MaxCharBytes / len(accent): 1, fold.MaxCharBytes/len(accent) + 1: 0, fold.MaxCharBytes: 0} {
		checkCount(t, mustMatcher(t, MatcherConfig{Fold: true}, "idiot"), "an id"+strings.Repeat(accent, accents)+"iot.", want)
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
		checkStreams(t, m, "some text", 2)
	}
}

func TestMatcherRefusesJSON(t *testing.T) {
	m := mustMatcher(t, MatcherConfig{}, "a")
	for _, v := range []any{m, *m} {
		_, err := json.Marshal(v)
		require.ErrorContains(t, err, "no JSON form")
	}
}

func TestMatcherRefusesBadPatterns(t *testing.T) {
	_, err := NewMatcher([]string{"a", ""}, MatcherConfig{})
	require.EqualError(t, err, "trie: pattern 1 is empty")
	_, err = NewMatcher([]string{"caf\xe9"}, MatcherConfig{IgnoreCase: true})
	require.EqualError(t, err, `trie: pattern 0, "caf\xe9", is not valid UTF-8`)
	_, err = NewMatcher([]string{"\u200b"}, MatcherConfig{Fold: true})
	require.EqualError(t, err, `trie: pattern 0, "\u200b", folds to nothing`)
	_, err = NewMatcher(slices.Repeat([]string{strings.Repeat("x", 1<<20)}, 5000), MatcherConfig{})
	require.EqualError(t, err, "trie: pattern 128 takes the patterns past the limit of 134217728 bytes")
}

// A search that went back over a failed long pattern, or tried each of a chain of
// prefixes that are not whole words, would take hundreds of steps a byte.
func TestMatcherStepsOnHostileInput(t *testing.T) {
	check := func(patterns []string, c MatcherConfig, text string, want int) {
		t.Helper()
		m, err := NewMatcher(patterns, c)
		require.NoError(t, err)
		var s matchSearch
		matches := 0
		s.finish(m, text, 0, func(Match) bool {
			matches++
			return true
		})
		require.Equal(t, want, matches)
		require.Less(t, s.steps, int64(2*len(text)))
	}
	run := strings.Repeat("a", 1<<16)
	check([]string{"a", run[:1<<12] + "b", "b" + run[:1<<12]}, MatcherConfig{}, run, len(run))
	check([]string{run}, MatcherConfig{IgnoreCase: true}, "é"+run+"A", 1)
	check([]string{run[:1<<12] + "b"}, MatcherConfig{Fold: true}, strings.Repeat("á", 1<<16), 0)

	dashes := strings.Repeat("-a", 500)
	var chain []string
	for n := 1; n < len(dashes); n += 2 {
		chain = append(chain, dashes[:n])
	}
	check(chain, MatcherConfig{WholeWords: true}, strings.Repeat(dashes+" é ", 10), 0)
	check(chain, MatcherConfig{WholeWords: true, Fold: true}, strings.Repeat(dashes+" ", 10), 0)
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
	for _, c := range matcherConfigs[1:3] {
		m, err := NewMatcher([]string{"ab", "é"}, c)
		require.NoError(t, err)
		text, matches := strings.Repeat("AB É ", 3000), 0
		var s matchSearch // not from the pool, which drops some under the race detector
		require.Zero(t, testing.AllocsPerRun(5, func() {
			s.next = 0
			s.finish(m, text, 0, func(Match) bool {
				matches++
				return true
			})
		}))
		require.Equal(t, 6*6000, matches)
	}
}

func TestMatcherMemoryBound(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	patterns := make([]string, 10_000)
	for i := range patterns {
		patterns[i] = fmt.Sprintf("%016x%04x", rng.Uint64(), rng.Uint32()>>16)
	}
	before := heapInUse()
	m, err := NewMatcher(patterns, MatcherConfig{})
	require.NoError(t, err)
	require.Less(t, heapInUse()-before, int64(len(patterns)*(14*20+16)+matchTableBytes))
	i := 0
	for match := range m.All(strings.Join(patterns, " ")) {
		if match != (Match{i, 21 * i, 21*i + 20}) {
			t.Fatalf("match %d is %v", i, match)
		}
		i++
	}
	require.Equal(t, m.Len(), i)
}
