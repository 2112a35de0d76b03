package matcherbench

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/trie"
)

func fold(s *measure.Session) {
	chain := transform.Chain(norm.NFKD, runes.Remove(runes.In(unicode.Mn)), cases.Fold(), norm.NFC)
	byChain := func(text string) string {
		folded, _, err := transform.String(chain, text)
		return measure.Must(folded, err)
	}

	// Fold makes more letters equal than the chain does, such as ø and o. Names that
	// have one are left out, so that both do the same work.
	var names []string
	places := input.Places(s)
	for i := 0; i < len(places); i += 5 {
		if name := places[i].Name; trie.Fold(name) == byChain(name) {
			names = append(names, name)
		}
	}
	if len(names) < len(places)/5*9/10 {
		s.Fatalf("Fold agrees with x/text on only %d of %d names", len(names), len(places)/5)
	}
	s.Race("Fold/place-names",
		measure.Each(measure.Ours, names, func(name string) uint64 { return uint64(len(trie.Fold(name))) }),
		measure.Each("x/text", names, func(name string) uint64 { return uint64(len(byChain(name))) }))

	_, unnested := dictionary(s)
	text := strings.ReplaceAll(input.Prose(s), "e", "é")
	m, peer := measure.Must(trie.NewMatcher(unnested[:1000], trie.MatcherConfig{Fold: true})), newPeer(unnested[:1000])
	s.Race("All/words=1000/accented", measure.Loop(measure.Ours, len(text), func() (sum uint64) {
		for match := range m.All(text) {
			sum += digest(match.Pattern, 0, 0)
		}
		return sum
	}).NoAlloc(), measure.Loop("x/text and "+peerName+" (no offsets)", len(text), func() (sum uint64) {
		for _, match := range peer.FindAll([]byte(byChain(text)), -1) {
			sum += digest(match.PatternID, 0, 0)
		}
		return sum
	}))
}
