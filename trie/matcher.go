package trie

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sysalgo/sysalgo/trie/internal/ahocorasick"
)

// MaxMatcherBytes is the most that the lengths of a Matcher's patterns may add up to.
const MaxMatcherBytes = 1 << 27

// A Match says that text[Start:End] matches the pattern with index Pattern.
type Match struct{ Pattern, Start, End int }

// A MatcherConfig says what counts as a match. The zero value compares bytes.
// Either option needs patterns that are valid UTF-8; the text may be any bytes.
type MatcherConfig struct {
	// IgnoreCase compares as [strings.EqualFold] does. A match may differ from
	// its pattern in length, as "ẞ" does from "ß".
	IgnoreCase bool
	// WholeWords drops each match that has a word character just before or just
	// after it: a Unicode letter, number, mark or connector such as "_".
	WholeWords bool
}

// A Matcher finds many patterns in a text at once, by the Aho-Corasick
// algorithm. A search takes time linear in the text plus the matches that it
// reports, whatever the patterns are. It borrows its working memory from a pool,
// so a stream of searches allocates nothing.
//
// The zero Matcher has no patterns. A Matcher never changes, and goroutines may
// share it.
type Matcher struct {
	config    MatcherConfig
	automaton *ahocorasick.Automaton // nil if there are no patterns
}

// matchTableBytes is the budget for the automaton's table.
const matchTableBytes = 32 << 20

// NewMatcher returns a Matcher for the patterns, and keeps no reference to them.
// It returns an error if one is empty, or if together they exceed
// [MaxMatcherBytes].
//
// It takes the time to sort the patterns, plus time linear in their bytes. The
// Matcher needs at most 13 bytes for each of those bytes, 12 for each pattern,
// and a table of up to 32 MiB.
func NewMatcher(patterns []string, c MatcherConfig) (*Matcher, error) {
	total := 0
	for i, p := range patterns {
		switch {
		case p == "":
			return nil, fmt.Errorf("trie: pattern %d is empty", i)
		case len(p) > MaxMatcherBytes-total:
			return nil, fmt.Errorf("trie: pattern %d takes the patterns past the limit of %d bytes", i, MaxMatcherBytes)
		case (c.IgnoreCase || c.WholeWords) && !utf8.ValidString(p):
			return nil, fmt.Errorf("trie: pattern %d, %.60q, is not valid UTF-8", i, p)
		}
		total += len(p)
	}
	return compileMatcher(patterns, c, matchTableBytes), nil
}

// compileMatcher builds a Matcher from valid patterns.
func compileMatcher(patterns []string, c MatcherConfig, tableBytes int) *Matcher {
	keys := slices.Clone(patterns)
	if c.IgnoreCase {
		for i, p := range keys {
			keys[i] = string(foldText(nil, nil, p))
		}
	}
	a := ahocorasick.New(keys, ahocorasick.Config{AnyCase: c.IgnoreCase, TableBytes: tableBytes})
	if c.WholeWords {
		// What follows a prefix is part of the longer pattern, so whether the
		// prefix ends a word is known before any text is seen.
		for i, key := range keys {
			p := &a.Patterns[i+1]
			for p.Shorter != ahocorasick.None && startsInWord(key[a.Patterns[p.Shorter].Len:]) {
				p.Shorter = a.Patterns[p.Shorter].Shorter
			}
		}
	}
	return &Matcher{config: c, automaton: a}
}

// Len returns the number of patterns, in constant time.
func (m *Matcher) Len() int {
	if m.automaton == nil {
		return 0
	}
	return len(m.automaton.Patterns) - 1
}

// All yields matches that do not overlap, from left to right. Each is the
// longest of those that start first after the one before. Of equal patterns it
// reports the first.
func (m *Matcher) All(text string) iter.Seq[Match] {
	return func(yield func(Match) bool) { m.search(text, false, yield) }
}

// Overlapping yields every match, ordered by Start, then longest first, then by
// Pattern.
func (m *Matcher) Overlapping(text string) iter.Seq[Match] {
	return func(yield func(Match) bool) { m.search(text, true, yield) }
}

// Contains reports whether text has a match. It stops at the first block of text
// that has one: a few kilobytes, or a few times the longest pattern.
func (m *Matcher) Contains(text string) bool {
	for range m.All(text) {
		return true
	}
	return false
}

// Replace returns text with each match of [Matcher.All] replaced by what with
// returns for it. Replacements are not searched. If nothing matches, it returns
// text itself.
func (m *Matcher) Replace(text string, with func(Match) string) string {
	var b strings.Builder
	done := 0
	for match := range m.All(text) {
		if done == 0 {
			b.Grow(len(text))
		}
		b.WriteString(text[done:match.Start])
		b.WriteString(with(match))
		done = match.End
	}
	if done == 0 {
		return text
	}
	b.WriteString(text[done:])
	return b.String()
}
