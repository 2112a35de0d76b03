package matcherbench

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/coregx/ahocorasick"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
	"github.com/sysalgo/sysalgo/trie"
)

// corpus returns a shuffled dictionary and some prose. Without SYSALGO_DATA it
// makes both up, with word frequencies that follow Zipf's law.
func corpus(s *measure.Session) (words []string, prose string) {
	rng := rand.New(rand.NewPCG(1, 1))
	if list, ok := read(s, "words/english.txt"); ok {
		for line := range strings.Lines(strings.TrimPrefix(list, "\uFEFF")) {
			word, _, _ := strings.Cut(line, " ")
			words = append(words, word)
		}
		prose, _ = read(s, "words/sherlock.txt")
	} else {
		words = slices.Compact(slices.Sorted(slices.Values(randomStrings(80_000, 3, 10, "eeettaaooiinnsshrdlcumwfgypbvk"))))
		rng.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		zipf := rand.NewZipf(rng, 1.1, 2, uint64(len(words)-1))
		var b strings.Builder
		for b.Len() < 600_000 {
			b.WriteString(words[zipf.Uint64()] + " ")
		}
		prose = b.String()
	}
	rng.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	return words, prose[:s.Size(len(prose), 20_000)]
}

func read(s *measure.Session, name string) (string, bool) {
	path, ok := dataset.Path(name)
	if !ok {
		return "", false
	}
	data, err := os.ReadFile(path)
	s.Check(err)
	return string(data), true
}

func randomStrings(n, shortest, longest int, letters string) []string {
	rng := rand.New(rand.NewPCG(2, 2))
	all := make([]string, n)
	for i := range all {
		b := make([]byte, shortest+rng.IntN(longest-shortest+1))
		for j := range b {
			b[j] = letters[rng.IntN(len(letters))]
		}
		all[i] = string(b)
	}
	return all
}

// unnested returns the words that are not part of another.
func unnested(words []string) []string {
	inside := map[string]bool{}
	for _, w := range words {
		for i := range len(w) {
			for j := i + 1; j <= len(w) && j-i < len(w); j++ {
				inside[w[i:j]] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(words), func(w string) bool { return inside[w] })
}

func newMatcher(s *measure.Session, patterns []string, c trie.MatcherConfig) *trie.Matcher {
	m, err := trie.NewMatcher(patterns, c)
	s.Check(err)
	return m
}

func newPeer(s *measure.Session, patterns []string) *ahocorasick.Automaton {
	a, err := ahocorasick.NewBuilder().AddStrings(patterns).Build()
	s.Check(err)
	return a
}

// digest is the same for the same matches in any order, when summed.
func digest(pattern, start, end int) uint64 { return uint64(pattern+1)*uint64(start+1) + uint64(end) }

func peerDigest(matches []ahocorasick.Match) (sum uint64) {
	for _, m := range matches {
		sum += digest(m.PatternID, m.Start, m.End)
	}
	return sum
}

// all is an entrant that runs All. An operation is one byte of text.
func all(m *trie.Matcher, text string) measure.Entrant {
	return measure.Entrant{Ops: len(text), Run: func() (sum uint64) {
		for match := range m.All(text) {
			sum += digest(match.Pattern, match.Start, match.End)
		}
		return sum
	}}
}
