package switching

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	bobu "github.com/BobuSumisu/aho-corasick"
	"github.com/coregx/ahocorasick"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/trie"
)

// leftmostLongest picks from overlapping matches those that All yields.
func leftmostLongest(matches []trie.Match) (picked []trie.Match) {
	slices.SortFunc(matches, func(a, b trie.Match) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	end := 0
	for _, m := range matches {
		if m.Start >= end {
			picked, end = append(picked, m), m.End
		}
	}
	return picked
}

func TestAhoCorasick(t *testing.T) {
	fromCoregx := func(found ...ahocorasick.Match) (matches []trie.Match) {
		for _, m := range found {
			matches = append(matches, trie.Match{Pattern: m.PatternID, Start: m.Start, End: m.End})
		}
		return matches
	}
	fromBobu := func(found ...*bobu.Match) (matches []trie.Match) {
		for _, m := range found {
			matches = append(matches, trie.Match{Pattern: int(m.Pattern()), Start: int(m.Pos()), End: int(m.Pos()) + len(m.Match())})
		}
		return matches
	}

	rng := rand.New(rand.NewPCG(1, 1))
	for nested, patterns := range map[bool][]string{false: {"aab", "bca", "cc", "abab"}, true: {"ab", "abc", "b", "cabca"}} {
		ours, err := trie.NewMatcher(patterns, trie.MatcherConfig{})
		require.NoError(t, err)
		coregx, err := ahocorasick.NewBuilder().AddStrings(patterns).Build()
		require.NoError(t, err)
		walker := bobu.NewTrieBuilder().AddStrings(patterns).Build()
		require.Equal(t, coregx.PatternCount(), ours.Len())

		for range 200 {
			text := make([]byte, rng.IntN(40))
			for i := range text {
				text[i] = "abc"[rng.IntN(3)]
			}
			require.Equal(t, coregx.IsMatch(text), ours.Contains(string(text)))

			overlapping := slices.Collect(ours.Overlapping(string(text)))
			require.ElementsMatch(t, fromCoregx(coregx.FindAllOverlapping(text)...), overlapping)
			require.ElementsMatch(t, fromBobu(walker.Match(text)...), overlapping)
			var walked []trie.Match
			walker.Walk(text, func(last, length, pattern int64) bool {
				walked = append(walked, trie.Match{Pattern: int(pattern), Start: int(last + 1 - length), End: int(last + 1)})
				return true
			})
			require.ElementsMatch(t, walked, overlapping)
			all := slices.Collect(ours.All(string(text)))
			if nested {
				require.Equal(t, leftmostLongest(fromCoregx(coregx.FindAllOverlapping(text)...)), all)
				continue
			}
			require.Equal(t, fromCoregx(coregx.FindAll(text, -1)...), all)
			first, found := coregx.Find(text, 0)
			if require.Equal(t, len(all) > 0, found); found {
				require.Equal(t, fromCoregx(first), all[:1])
				span := fromBobu(walker.MatchFirst(text))[0]
				span.Pattern = all[0].Pattern // which MatchFirst does not give
				require.Equal(t, span, all[0])
			}
		}
	}
}
