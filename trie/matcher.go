package trie

import (
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/sysalgo/sysalgo/trie/internal/ahocorasick"
	"github.com/sysalgo/sysalgo/trie/internal/fold"
)

// MaxMatcherBytes is the most that the lengths of a Matcher's patterns may add up to.
const MaxMatcherBytes = 1 << 27

// A Match says that text[Start:End] matches the pattern with index Pattern.
type Match struct{ Pattern, Start, End int }

// A MatcherConfig says what counts as a match. The zero value compares bytes.
// The options need patterns that are valid UTF-8; the text may be any bytes.
type MatcherConfig struct {
	// IgnoreCase compares as [strings.EqualFold] does. A match may differ from
	// its pattern in length, as "ẞ" does from "ß".
	IgnoreCase bool
	// WholeWords drops each match that has a word character just before or just
	// after it: a Unicode letter, number or connector such as "_". A mark belongs
	// to the character before it, and invisible characters are passed over. An
	// apostrophe ends a word, and so does a zero-width space.
	WholeWords bool
	// Fold compares as [Fold] does, which includes IgnoreCase. Offsets are still the
	// text's own. A match includes the accents on its last letter, and never splits a
	// character: "s" is not found in "ß".
	Fold bool
	// Unspaced changes WholeWords for emoji, and for the scripts that are written without
	// spaces, such as Chinese, Japanese and Thai. A match may then start or end at any of
	// their characters, or right beside one. Without WholeWords it does nothing.
	Unspaced bool
}

func (c MatcherConfig) ignoresCase() bool { return c.IgnoreCase || c.Fold }

func (c MatcherConfig) readsRunes() bool { return c.ignoresCase() || c.WholeWords }

// A Matcher finds many patterns in a text at once, by the Aho-Corasick algorithm. A
// search takes time linear in the text plus the matches that it reports, whatever the
// patterns are. With Fold, it also pays for each match that it drops for ending inside
// a word or a character. It borrows its working memory from a pool, so a run of
// searches allocates nothing.
//
// The zero Matcher has no patterns. A Matcher never changes, and goroutines may
// share it. It has no saved form, and is an error in JSON: save its patterns.
type Matcher struct {
	noJSON
	config    MatcherConfig
	automaton *ahocorasick.Automaton // nil in the zero Matcher
	// With WholeWords, shorterWord has for each pattern the longest of its
	// prefixes that is a pattern, and may end a word there.
	shorterWord []ahocorasick.ID
}

// matchTableBytes is the budget for the automaton's table.
const matchTableBytes = 32 << 20

// NewMatcher returns a Matcher for the patterns, and keeps no reference to them. It
// returns an error if one is empty, or if together they exceed [MaxMatcherBytes]. With
// Fold, the same limits apply to the folded patterns.
//
// It takes the time to sort the patterns, plus time linear in their bytes. The
// Matcher needs at most 14 bytes for each of those bytes, 16 for each pattern,
// and a table of up to 32 MiB.
func NewMatcher(patterns []string, c MatcherConfig) (*Matcher, error) {
	keys, err := c.keys(patterns)
	if err != nil {
		return nil, err
	}
	return compileMatcher(keys, c, matchTableBytes), nil
}

// keys checks the patterns, and returns them as the automaton is to see them.
func (c MatcherConfig) keys(patterns []string) ([]string, error) {
	keys, room := make([]string, len(patterns)), MaxMatcherBytes
	for i, p := range patterns {
		key := p
		switch {
		case p == "":
			return nil, fmt.Errorf("trie: pattern %d is empty", i)
		case len(p) > room: // refused below, without the cost of folding it
		case c.readsRunes() && !utf8.ValidString(p):
			return nil, fmt.Errorf("trie: pattern %d, %.60q, is not valid UTF-8", i, p)
		case c.Fold:
			if key = Fold(p); key == "" {
				return nil, fmt.Errorf("trie: pattern %d, %+.60q, folds to nothing", i, p)
			}
		case c.IgnoreCase:
			key = fold.Case(p)
		}
		if room -= max(len(p), len(key)); room < 0 {
			return nil, fmt.Errorf("trie: pattern %d takes the patterns past the limit of %d bytes", i, MaxMatcherBytes)
		}
		keys[i] = key
	}
	return keys, nil
}

func compileMatcher(keys []string, c MatcherConfig, tableBytes int) *Matcher {
	m := &Matcher{config: c, automaton: ahocorasick.New(keys, ahocorasick.Config{AnyCase: c.ignoresCase(), TableBytes: tableBytes})}
	if c.WholeWords {
		m.shorterWord = c.linkWords(keys, m.automaton.Patterns)
	}
	return m
}

// Len returns the number of patterns, in constant time.
func (m *Matcher) Len() int {
	if m.automaton == nil {
		return 0
	}
	return len(m.automaton.Patterns) - 1
}

// All yields matches that do not overlap, from left to right. After each match, the
// next is the one that starts first, and the longest of those. Of equal patterns it
// reports the first.
func (m *Matcher) All(text string) iter.Seq[Match] {
	return func(yield func(Match) bool) { m.search(text, leftmostLongest, yield) }
}

// Overlapping yields every match, ordered by Start, then longest first, then by
// Pattern.
func (m *Matcher) Overlapping(text string) iter.Seq[Match] {
	return func(yield func(Match) bool) { m.search(text, everyMatch, yield) }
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
	return m.rewriteString(text, leftmostLongest, with)
}

// RedactString is [Matcher.Redact] for a string. It returns text with one mask in
// place of each run of overlapping matches, so that no part of any match shows.
func (m *Matcher) RedactString(text, mask string) string {
	return m.rewriteString(text, longestAtEach, func(Match) string { return mask })
}

// rewriteString replaces each run of overlapping matches by what with returns for
// the first.
func (m *Matcher) rewriteString(text string, kind matchKind, with func(Match) string) string {
	var b strings.Builder
	done := 0
	m.search(text, kind, func(match Match) bool {
		if done == 0 {
			b.Grow(len(text))
		}
		if match.Start >= done {
			b.WriteString(text[done:match.Start])
			b.WriteString(with(match))
		}
		done = max(done, match.End)
		return true
	})
	if done == 0 {
		return text
	}
	b.WriteString(text[done:])
	return b.String()
}
