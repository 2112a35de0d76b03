package trie

import (
	"slices"
	"sync"

	"github.com/sysalgo/sysalgo/trie/internal/ahocorasick"
)

// A search takes the text a block at a time. It runs the automaton backwards
// over the block, then reports the matches that start there, going forwards.
// The first block is small, for callers who stop early.
const firstMatchBlock, lastMatchBlock = 256, ahocorasick.BlockLen

// A matchBlock is the working memory of a search.
type matchBlock struct {
	trace   ahocorasick.Trace
	text    []byte   // with what follows it, and folded if it must be
	offsets []uint32 // from folded back to the text; empty if the block was not folded
}

var matchBlocks = sync.Pool{New: func() any { return new(matchBlock) }}

func (m *Matcher) search(text string, overlapping bool, yield func(Match) bool) {
	if m.Len() == 0 {
		return
	}
	b := matchBlocks.Get().(*matchBlock)
	defer matchBlocks.Put(b)
	m.searchWith(b, text, overlapping, yield)
}

func (m *Matcher) searchWith(b *matchBlock, text string, overlapping bool, yield func(Match) bool) {
	next := 0 // where the next match may start
	for base, size := 0, firstMatchBlock; base < len(text); size = min(2*size, lastMatchBlock) {
		// A block is read with the longest pattern's length of text after it.
		// It must be long beside that, or the search would not be linear.
		n := min(max(size, 4*m.automaton.Longest), len(text)-base)
		b.read(m, text[base:], n)
		for _, at := range b.trace.Starts {
			start := base + b.offset(at)
			if start < next || m.config.WholeWords && endsInWord(text[:start]) {
				continue
			}
			p := m.automaton.LongestAt(&b.trace, at)
			if m.config.WholeWords && startsInWord(text[base+b.offset(at+m.automaton.Patterns[p].Len):]) {
				p = m.automaton.Patterns[p].Shorter
			}
			for ; p != 0; p = m.automaton.Patterns[p].Shorter {
				end := base + b.offset(at+m.automaton.Patterns[p].Len)
				if !yield(Match{p.Index(), start, end}) {
					return
				}
				if !overlapping {
					next = end
					break
				}
				for twin := m.automaton.Patterns[p].Twin; twin != 0; twin = m.automaton.Patterns[twin].Twin {
					if !yield(Match{twin.Index(), start, end}) {
						return
					}
				}
			}
		}
		base = max(base+n, next)
	}
}

// offset turns a position in the block into a distance from its start in the text.
func (b *matchBlock) offset(at uint32) int {
	if len(b.offsets) > 0 {
		at = b.offsets[at]
	}
	return int(at)
}

// read finds the states and starts of the first n bytes of text.
func (b *matchBlock) read(m *Matcher, text string, n int) {
	b.text = slices.Grow(b.text[:0], ahocorasick.BlockCap)
	if window := text[:min(len(text), n+m.automaton.Longest)]; !m.config.IgnoreCase || onlyASCII(window) {
		b.text, b.offsets = append(b.text, window...), b.offsets[:0]
	} else {
		n = b.fold(text[:min(len(text), n+3*m.automaton.Longest)], n)
	}
	m.automaton.Trace(&b.trace, b.text, n)
}

// fold folds text, and returns how much of the result comes from runes that
// start in the first n bytes.
func (b *matchBlock) fold(text string, n int) int {
	b.offsets = slices.Grow(b.offsets[:0], len(text)+1)[:len(text)+1]
	b.text = foldText(b.text[:0], b.offsets, text)
	end := len(b.text)
	for i := end - 1; i >= 0; i-- {
		if b.text[i]&0xC0 == 0x80 { // inside a rune, where no offset is set and no match starts
			continue
		}
		if int(b.offsets[i]) < n {
			break
		}
		end = i
	}
	return end
}
