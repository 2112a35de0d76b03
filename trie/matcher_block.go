package trie

import (
	"slices"

	"github.com/sysalgo/sysalgo/trie/internal/ahocorasick"
	"github.com/sysalgo/sysalgo/trie/internal/fold"
)

// A matchBlock is a piece of a text as the automaton sees it, with enough of what
// follows to complete any match that starts in it. A position counts its bytes,
// and an offset those of the text.
type matchBlock struct {
	fold.Text // Offsets is used only if the block is folded
	ahocorasick.Trace

	folded bool // false if Bytes are the text's own
	base   int  // the offset of position 0
	n      int  // the positions that belong to the block; the rest is lookahead
}

// foldSlack is how far short of its size a folded block aims, so that its last
// character seldom takes it past.
const foldSlack = 16

// load makes b a block of about size positions, from text[base].
func (b *matchBlock) load(m *Matcher, text string, base, size int) {
	text, b.base = text[base:], base
	b.Bytes = slices.Grow(b.Bytes[:0], ahocorasick.BlockCap)
	b.n = min(size, len(text))
	window := text[:b.n+min(len(text)-b.n, m.automaton.Longest+1)] // the extra byte may start an accent
	// The automaton itself ignores the case of ASCII.
	if b.folded = m.config.ignoresCase() && !fold.IsASCII(window); !b.folded {
		b.Bytes = append(b.Bytes, window...)
		return
	}
	b.Reset()
	b.extend(m, text, size-foldSlack)
	b.n = len(b.Bytes)
	b.extend(m, text, b.n+m.automaton.Longest)
}

// extend folds until the block has n positions. Much text has only a few runes that
// are not ASCII, so it looks for a run of ASCII after each short piece.
func (b *matchBlock) extend(m *Matcher, text string, n int) {
	const piece = 256
	for len(b.Bytes) < n && b.Read() < len(text) {
		b.ExtendASCII(text, n)
		if next := min(n, len(b.Bytes)+piece); m.config.Fold {
			b.Extend(text, next)
		} else {
			b.ExtendCase(text, next)
		}
	}
}

// offset returns the offset of a position, or false if it is within the fold of
// one character.
func (b *matchBlock) offset(at int) (int, bool) {
	if b.folded {
		at = b.Offsets[at]
	}
	return b.base + at, at != fold.Inside
}

// end returns the offset at which the block ends, and the next one starts.
func (b *matchBlock) end() int {
	end, _ := b.offset(b.n)
	return end
}

// reach returns the offset at which the lookahead ends.
func (b *matchBlock) reach() int {
	reach, _ := b.offset(len(b.Bytes))
	return reach
}

// position returns the first position whose offset is no less than the one given,
// which must be within reach. It works back from there.
func (b *matchBlock) position(offset int) int {
	first := len(b.Bytes)
	for at := first - 1; at >= 0; at-- {
		if o, ok := b.offset(at); ok && o < offset {
			break
		} else if ok {
			first = at
		}
	}
	return first
}
