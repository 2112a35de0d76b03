package matcherbench

import (
	"hash/crc32"
	"io"
	"strings"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/trie"
)

func streams(s *measure.Session) {
	words, prose := corpus(s)
	few := unnested(words[:s.Size(len(words), 2000)])[:1000]
	for _, c := range []struct {
		name     string
		patterns []string
		config   trie.MatcherConfig
		text     string
	}{
		{"1000 words", few, trie.MatcherConfig{}, prose},
		{"50000 words", words[:s.Size(50_000, 1000)], trie.MatcherConfig{}, prose},
		{"1000 whole words, folded", few, chatConfig, accented(prose)},
	} {
		m := newMatcher(s, c.patterns, c.config)
		whole := all(m, c.text)
		whole.Name, whole.Role, whole.Within = "All", measure.Self, 1.25
		s.Race(measure.Race{
			Name: "Scan, " + c.name + ", a byte", Ops: len(c.text), Brief: c.name == "1000 words",
			Ours: measure.Entrant{Run: func() (sum uint64) {
				for match, err := range m.Scan(strings.NewReader(c.text)) {
					if err != nil {
						s.Check(err)
					}
					sum += digest(match.Pattern, match.Start, match.End)
				}
				return sum
			}},
			Others: []measure.Entrant{whole},
		})
	}
	rewriting(s, few, prose)
}

func rewriting(s *measure.Session, patterns []string, prose string) {
	const mask = "***"
	const writingReason = "All only finds the matches; these also copy the text in, and write it out into a checksum."
	m := newMatcher(s, patterns, trie.MatcherConfig{})
	var pairs []string
	for _, p := range patterns {
		pairs = append(pairs, p, mask)
	}
	replacer := strings.NewReplacer(pairs...)
	whole := all(m, prose)
	whole.Name, whole.Role, whole.Within = "All", measure.Self, 1.25

	s.Race(measure.Race{
		Name: "ReplaceStream, 1000 words, a byte", Ops: len(prose), Headline: true, Lost: writingReason,
		Ours: measure.Entrant{Run: written(s, func(w io.Writer) error {
			return m.ReplaceStream(w, strings.NewReader(prose), func(trie.Match, string) string { return mask })
		})},
		Others: []measure.Entrant{
			{Name: "strings.Replacer", Lesser: "needs the whole text", Run: written(s, func(w io.Writer) error {
				_, err := replacer.WriteString(w, prose)
				return err
			})},
			whole,
		},
	})
	s.Race(measure.Race{
		Name: "Redact, 1000 words, a byte", Ops: len(prose), Lost: writingReason,
		Ours:   measure.Entrant{Run: written(s, func(w io.Writer) error { return m.Redact(w, strings.NewReader(prose), mask) })},
		Others: []measure.Entrant{whole},
	})
}

// written returns a Run whose digest is the checksum of what write writes.
func written(s *measure.Session, write func(io.Writer) error) func() uint64 {
	return func() uint64 {
		sum := crc32.NewIEEE()
		s.Check(write(sum))
		return uint64(sum.Sum32())
	}
}
