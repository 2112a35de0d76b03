package trie

import (
	"sync"

	"github.com/sysalgo/sysalgo/trie/internal/ahocorasick"
	"github.com/sysalgo/sysalgo/trie/internal/fold"
)

// A matchKind says which matches a search reports.
type matchKind int

const (
	leftmostLongest matchKind = iota // those of All
	longestAtEach                    // one for each start, which covers all that any match does
	everyMatch                       // those of Overlapping
)

// A matchSearch takes a text a block at a time. It runs the automaton backwards
// over the block, then reports the matches that start there, going forwards.
type matchSearch struct {
	block matchBlock
	words wordFinder
	kind  matchKind
	next  int   // the least offset at which a match may still start
	steps int64 // bytes traced and patterns tried in vain: the cost beside the matches
}

// The first block of a string is small, for callers who stop early.
const firstMatchBlock, lastMatchBlock = 256, ahocorasick.BlockLen

var matchSearches = sync.Pool{New: func() any { return new(matchSearch) }}

func (m *Matcher) search(text string, kind matchKind, yield func(Match) bool) {
	if m.Len() == 0 {
		return
	}
	s := matchSearches.Get().(*matchSearch)
	defer matchSearches.Put(s)
	s.kind, s.next, s.words = kind, 0, wordFinder{unspaced: m.config.Unspaced}
	s.finish(m, text, 0, yield)
}

// finish reports the matches of text[base:], and returns false if yield does.
func (s *matchSearch) finish(m *Matcher, text string, base int, yield func(Match) bool) bool {
	for size := firstMatchBlock; base < len(text); size = min(2*size, lastMatchBlock) {
		s.block.load(m, text, base, m.blockSize(size))
		if !s.report(m, text, s.trace(m), yield) {
			return false
		}
		base = s.block.end()
	}
	return true
}

// blockSize raises size if need be. A block's lookahead is traced twice, so the
// block must be long beside it, or a search would not be linear.
func (m *Matcher) blockSize(size int) int { return max(size, 4*m.automaton.Longest) }

// trace returns the positions in the block at which some pattern starts.
func (s *matchSearch) trace(m *Matcher) []uint32 {
	b := &s.block
	s.steps += int64(len(b.Bytes))
	m.automaton.Trace(&b.Trace, b.Bytes, b.n)
	return b.Starts
}

// report yields the matches that start at the given positions of the block, and
// returns false if yield does.
func (s *matchSearch) report(m *Matcher, text string, starts []uint32, yield func(Match) bool) bool {
	a, b := m.automaton, &s.block
	picky := m.config.WholeWords || b.folded
	for _, at := range starts {
		start, ok := b.offset(int(at))
		if !ok || !s.mayStart(m, text, start) {
			continue
		}
		for p := a.LongestAt(&b.Trace, at); p != ahocorasick.None; p = m.shorter(b, p) {
			end := start + int(a.Patterns[p].Len)
			if picky {
				if end, ok = s.endAt(m, text, int(at+a.Patterns[p].Len)); !ok {
					s.steps++
					continue
				}
			}
			if !yield(Match{p.Index(), start, end}) {
				return false
			}
			if s.kind != everyMatch {
				if s.kind == leftmostLongest {
					s.next = end
				}
				break
			}
			for twin := a.Patterns[p].Twin; twin != ahocorasick.None; twin = a.Patterns[twin].Twin {
				if !yield(Match{twin.Index(), start, end}) {
					return false
				}
			}
		}
	}
	return true
}

func (s *matchSearch) mayStart(m *Matcher, text string, offset int) bool {
	return offset >= s.next && (!m.config.WholeWords || s.words.startsWord(text, offset))
}

// endAt returns the End of a match that stops at a position, if one may stop there.
func (s *matchSearch) endAt(m *Matcher, text string, at int) (int, bool) {
	end, ok := s.block.offset(at)
	if ok && m.config.Fold {
		end = len(fold.TrimInvisible(text[:end]))
	}
	return end, ok && (!m.config.WholeWords || s.words.endsWord(text, end))
}

// shorter returns the pattern to try after p, at the same start.
func (m *Matcher) shorter(b *matchBlock, p ahocorasick.ID) ahocorasick.ID {
	// Fold may hide a boundary, such as a zero-width space, from the patterns.
	if m.config.WholeWords && (!m.config.Fold || !b.folded) {
		return m.shorterWord[p]
	}
	return m.automaton.Patterns[p].Shorter
}
