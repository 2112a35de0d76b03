// Package matcherbench races trie.Matcher and trie.Fold against other libraries.
// In a search, an operation is one byte of the text.
package matcherbench

import (
	"slices"

	"github.com/coregx/ahocorasick"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/trie"
)

// Suite holds the races.
var Suite = measure.Suite{Name: "matcher", Groups: []measure.Group{
	{Name: "search", Run: search},
	{Name: "replace", Run: replace},
	{Name: "fold", Run: fold},
	{Name: "growth", Run: growth},
}}

const peerName = "coregx/ahocorasick"

// dictionary returns English words in random order, and those of them that are not
// part of another. The peers report the match that ends first or the pattern that is
// listed first, and only among such words is that always the leftmost-longest.
func dictionary(s *measure.Session) (words, unnested []string) {
	words = input.Words(s)
	words = input.Sample(words, len(words), 1)
	inside := map[string]bool{}
	for _, w := range words {
		for i := range len(w) {
			for j := i + 1; j <= len(w) && j-i < len(w); j++ {
				inside[w[i:j]] = true
			}
		}
	}
	return words, slices.DeleteFunc(slices.Clone(words), func(w string) bool { return inside[w] })
}

func newMatcher(patterns []string) *trie.Matcher {
	return measure.Must(trie.NewMatcher(patterns, trie.MatcherConfig{}))
}

func newPeer(patterns []string) *ahocorasick.Automaton {
	return measure.Must(ahocorasick.NewBuilder().AddStrings(patterns).Build())
}

// digest is what a match adds to an answer.
func digest(pattern, start, end int) uint64 { return uint64(pattern+1)*uint64(start+1) + uint64(end) }

func peerDigest(matches []ahocorasick.Match) (sum uint64) {
	for _, m := range matches {
		sum += digest(m.PatternID, m.Start, m.End)
	}
	return sum
}

func all(m *trie.Matcher, text string) (sum uint64) {
	for match := range m.All(text) {
		sum += digest(match.Pattern, match.Start, match.End)
	}
	return sum
}
