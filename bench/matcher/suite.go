// Package matcherbench compares trie.Matcher and trie.Fold with other Go libraries.
package matcherbench

import (
	"fmt"
	"runtime"
	"strings"

	bobu "github.com/BobuSumisu/aho-corasick"
	"github.com/coregx/ahocorasick"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/trie"
)

// Suite holds the comparisons.
var Suite = measure.Suite{Name: "matcher", Groups: []measure.Group{
	{Name: "search", Run: search},
	{Name: "streams", Run: streams},
	{Name: "fold", Run: folding},
	{Name: "growth", Run: growth},
}}

const (
	peerName    = "coregx/ahocorasick"
	tableReason = "With few words both automata stay in the cache, and both read a table once for each byte."
)

func search(s *measure.Session) {
	words, prose := corpus(s)
	apart := unnested(words[:s.Size(len(words), 2000)])
	for _, n := range []int{1000, 50_000} {
		overlapping(s, n, words[:s.Size(n, n/50)], prose)
		leftmost(s, n, apart[:min(len(apart), s.Size(n, n/50))], prose)
	}
	lines(s, words[:1000], prose)

	patterns := words[:s.Size(50_000, 1000)]
	s.Race(measure.Race{
		Name: "Build, a pattern of 50000", Ops: len(patterns),
		Ours:   measure.Entrant{Run: func() uint64 { return uint64(newMatcher(s, patterns, trie.MatcherConfig{}).Len()) }},
		Others: []measure.Entrant{{Name: peerName, Run: func() uint64 { return uint64(newPeer(s, patterns).PatternCount()) }}},
	})
	s.Figure(measure.Figure{
		Name: "Memory, 50000 words", Unit: "MB", Brief: true,
		Ours:   megabytes(func() *trie.Matcher { return newMatcher(s, patterns, trie.MatcherConfig{}) }),
		Others: []measure.Value{{Name: peerName, Value: megabytes(func() *ahocorasick.Automaton { return newPeer(s, patterns) })}},
	})
	runtime.KeepAlive(words)
}

func megabytes[T any](build func() T) float64 {
	built, size := measure.Heap(build)
	runtime.KeepAlive(built)
	return size / 1e6
}

func overlapping(s *measure.Session, n int, patterns []string, prose string) {
	m, peer, data := newMatcher(s, patterns, trie.MatcherConfig{}), newPeer(s, patterns), []byte(prose)
	walker := bobu.NewTrieBuilder().AddStrings(patterns).Build()
	s.Race(measure.Race{
		Name: fmt.Sprintf("Overlapping, %d words, a byte", n), Ops: len(prose), NoAlloc: true, Brief: true, Lost: tableReason,
		Note: "coregx's only call for overlapping matches returns a new slice.",
		Ours: measure.Entrant{Run: func() (sum uint64) {
			for match := range m.Overlapping(prose) {
				sum += digest(match.Pattern, match.Start, match.End)
			}
			return sum
		}},
		Others: []measure.Entrant{
			{Name: peerName, Target: 1.5, Run: func() uint64 { return peerDigest(peer.FindAllOverlapping(data)) }},
			{Name: "BobuSumisu/aho-corasick", Target: 1.5, Run: func() (sum uint64) {
				walker.Walk(data, func(last, length, pattern int64) bool {
					sum += digest(int(pattern), int(last+1-length), int(last+1))
					return true
				})
				return sum
			}},
		},
	})
}

func leftmost(s *measure.Session, n int, patterns []string, prose string) {
	m, peer, data := newMatcher(s, patterns, trie.MatcherConfig{}), newPeer(s, patterns), []byte(prose)
	var table [256]uint8
	for i := range table {
		table[i] = uint8(i * 7)
	}
	s.Race(measure.Race{
		Name: fmt.Sprintf("All, %d words, a byte", len(patterns)), Ops: len(prose), NoAlloc: true, Headline: n == 1000, Brief: true, Lost: tableReason,
		Note: "These calls of the peer report the match that ends first. No pattern here is part of another, so that is also the leftmost-longest. " +
			"The peer's FindAll returns a new slice, and its Find allocates nothing.",
		Ours: all(m, prose),
		Others: []measure.Entrant{
			{Name: peerName + " FindAll", Target: 1.5, Run: func() uint64 { return peerDigest(peer.FindAll(data, -1)) }},
			{Name: peerName + " Find", Target: 1.5, Run: func() (sum uint64) {
				for match, ok := peer.Find(data, 0); ok; match, ok = peer.Find(data, match.End) {
					sum += digest(match.PatternID, match.Start, match.End)
				}
				return sum
			}},
			{Name: "one table read a byte", Role: measure.Floor, Run: func() (sum uint64) {
				for _, b := range data {
					sum += uint64(table[b])
				}
				return sum
			}},
		},
	})
}

// lines searches short texts, where the cost of starting a search shows.
func lines(s *measure.Session, patterns []string, prose string) {
	m, peer := newMatcher(s, patterns, trie.MatcherConfig{}), newPeer(s, patterns)
	var texts []string
	var data [][]byte
	for rest := prose; len(rest) >= 80; rest = rest[80:] {
		texts, data = append(texts, rest[:80]), append(data, []byte(rest[:80]))
	}
	s.Race(measure.Race{
		Name: "Contains, 1000 words, a line of 80 bytes", Ops: len(texts), NoAlloc: true, Brief: true,
		Ours: measure.Entrant{Run: func() (count uint64) {
			for _, text := range texts {
				if m.Contains(text) {
					count++
				}
			}
			return count
		}},
		Others: []measure.Entrant{{Name: peerName, Run: func() (count uint64) {
			for _, text := range data {
				if peer.IsMatch(text) {
					count++
				}
			}
			return count
		}}},
	})
}

func growth(s *measure.Session) {
	words, prose := corpus(s)
	words = words[:s.Size(50_000, 1000)]
	plain := newMatcher(s, words, trie.MatcherConfig{})
	usual := all(plain, prose)
	usual.Name, usual.Role = "50000 words over prose", measure.Self
	beside := func(name string, ours measure.Entrant) {
		s.Race(measure.Race{Name: "All, " + name + ", a byte", Ops: ours.Ops, Ours: ours, Others: []measure.Entrant{usual}})
	}

	phrases := make([]string, 10*len(words))
	copy(phrases, words)
	for i := len(words); i < len(phrases); i++ {
		phrases[i] = words[i%len(words)] + " " + words[(i/len(words)+i)%len(words)]
	}
	large, size := measure.Heap(func() *trie.Matcher { return newMatcher(s, phrases, trie.MatcherConfig{}) })
	s.Figure(measure.Figure{Name: "Memory, 500000 words and phrases", Unit: "MB", Ours: size / 1e6, AtMost: 200})
	beside("500000 words and phrases", all(large, prose))
	beside("500000 patterns over their own text", all(large, strings.Join(phrases[len(phrases)*9/10:], " ")))

	random := randomStrings(len(phrases), 24, 24, "0123456789abcdefghijklmnopqrstuvwxyz")
	s.Figure(measure.Figure{
		Name: "Memory, 500000 random patterns of 24 bytes", Unit: "MB", AtMost: 200,
		Ours: megabytes(func() *trie.Matcher { return newMatcher(s, random, trie.MatcherConfig{}) }),
	})
	runtime.KeepAlive(random)

	beside("ten times the text", all(plain, strings.Repeat(prose, 10)))
	beside("WholeWords", all(newMatcher(s, words, trie.MatcherConfig{WholeWords: true}), prose))
	anyCase := newMatcher(s, words, trie.MatcherConfig{IgnoreCase: true})
	beside("IgnoreCase", all(anyCase, prose))
	beside("IgnoreCase over accented text", all(anyCase, accented(prose)))
	beside("Fold and whole words over accented text", all(newMatcher(s, words, chatConfig), accented(prose)))

	run := strings.Repeat("a", len(prose))
	nearMisses := []string{"a", run[:len(run)/60] + "b", "b" + run[:len(run)/60]}
	beside("long patterns that fail at the last byte", all(newMatcher(s, nearMisses, trie.MatcherConfig{}), run))
	dashes := strings.Repeat("-a", 1000)
	var chain []string
	for n := 1; n < len(dashes); n += 2 {
		chain = append(chain, dashes[:n])
	}
	beside("1000 nested patterns, none a whole word",
		all(newMatcher(s, chain, trie.MatcherConfig{WholeWords: true}), strings.Repeat(dashes+" ", len(prose)/len(dashes))))
}
