package matcherbench

import (
	"encoding/csv"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/trie"
)

// chatConfig is what a chat filter asks for.
var chatConfig = trie.MatcherConfig{Fold: true, WholeWords: true, Unspaced: true}

func accented(text string) string { return strings.ReplaceAll(text, "e", "é") }

func folding(s *measure.Session) {
	words, prose := corpus(s)
	chain := transform.Chain(norm.NFKD, runes.Remove(runes.In(unicode.Mn)), cases.Fold(), norm.NFC)
	byChain := func(text string) string {
		folded, _, err := transform.String(chain, text)
		if err != nil {
			s.Check(err)
		}
		return folded
	}

	var names []string
	for _, name := range placeNames(s, words) {
		if trie.Fold(name) == byChain(name) {
			names = append(names, name)
		}
	}
	each := func(fold func(string) string) func() uint64 {
		return func() (size uint64) {
			for _, name := range names {
				size += uint64(len(fold(name)))
			}
			return size
		}
	}
	s.Race(measure.Race{
		Name: "Fold, a place name", Ops: len(names), Brief: true,
		Note:   "The chain is NFKD, marks removed, case folding and NFC. Names that it folds otherwise, such as those with ø or ł, are left out.",
		Ours:   measure.Entrant{Run: each(trie.Fold)},
		Others: []measure.Entrant{{Name: "a chain of x/text transformers", Run: each(byChain)}},
	})

	patterns := unnested(words[:s.Size(len(words), 2000)])[:1000]
	m, peer, text := newMatcher(s, patterns, trie.MatcherConfig{Fold: true}), newPeer(s, patterns), accented(prose)
	s.Race(measure.Race{
		Name: "All with Fold, 1000 words, a byte of accented text", Ops: len(text), NoAlloc: true, Brief: true,
		Ours: measure.Entrant{Run: func() (sum uint64) {
			for match := range m.All(text) {
				sum += digest(match.Pattern, 0, 0)
			}
			return sum
		}},
		Others: []measure.Entrant{{Name: "x/text, then " + peerName, Lesser: "loses the offsets", Run: func() (sum uint64) {
			for _, match := range peer.FindAll([]byte(byChain(text)), -1) {
				sum += digest(match.PatternID, 0, 0)
			}
			return sum
		}}},
	})
}

// placeNames returns every fifth name in the list of places or, without
// SYSALGO_DATA, words of which some have an accent.
func placeNames(s *measure.Session, words []string) (names []string) {
	n := s.Size(30_000, 500)
	list, ok := read(s, "geo/places.csv")
	if !ok {
		for _, w := range words[:n] {
			names = append(names, strings.ToUpper(w[:1])+strings.ReplaceAll(w[1:], "u", "ü"))
		}
		return names
	}
	rows := csv.NewReader(strings.NewReader(list))
	for i := range 5 * n {
		row, err := rows.Read()
		s.Check(err)
		if i%5 == 4 {
			names = append(names, row[0])
		}
	}
	return names
}
