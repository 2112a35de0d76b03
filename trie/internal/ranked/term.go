package ranked

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"strings"
)

// This file searches titles. A title's form has a space after each word, and the
// Tree has a key for each word, from that word to the end of the title.

// A Term is one word of a query.
type Term struct {
	Form      string
	Completes bool // whether it may match the start of a word

	edits     int // the most that a match may have
	automaton *automaton
	start     state
}

// NoMatch is the distance to a word that a Term does not match. It is more than
// any sum of real distances.
const NoMatch = 1 << 16

// Allow sets the most edits that a match may have. That must be fewer than the
// runes of the term.
func (t *Term) Allow(edits int) {
	if t.edits = edits; edits == 0 {
		return
	}
	if t.automaton == nil {
		t.automaton = new(automaton)
		t.automaton.load(t.Form)
	}
	t.start = t.automaton.start(budget{edits: edits})
}

// Distance returns the edits between t and the word that form starts with, or NoMatch.
func (t *Term) Distance(form string) int {
	if t.edits == 0 {
		if rest, ok := strings.CutPrefix(form, t.Form); ok && (t.Completes || rest[0] == ' ') {
			return 0
		}
		return NoMatch
	}
	var whole uint64
	for st := t.start; !st.dead(); {
		if t.Completes || form[0] == ' ' {
			whole |= t.automaton.whole(st)
		}
		if form[0] == ' ' {
			break
		}
		n := symbolLen(form[0])
		st, form = t.automaton.step(st, symbolOf(form[:n])), form[n:]
	}
	if whole == 0 {
		return NoMatch
	}
	return bits.TrailingZeros64(whole) / rowBits
}

// matching returns the keys whose first word the term matches.
func (t *Tree[V]) matching(term *Term) frontier[V] {
	if term.edits > 0 {
		s := search[V]{Query: Query{Completes: term.Completes}, automaton: *term.automaton, forTerm: true}
		s.branch(&t.root[0], term.start, partRune{})
		return s.matches
	}
	prefix := append(make([]byte, 0, StackKey), term.Form...)
	if !term.Completes {
		prefix = append(prefix, ' ')
	}
	if at := under(t, prefix); at != nil {
		return append(make(frontier[V], 0, stackFrontier), at)
	}
	return nil
}

// Candidates yields titles best first, each once. Each matches one of the terms,
// and every title that matches them all is among them. It reorders the terms.
//
// It would be enough to read the titles of the rarest term, but the Tree does not
// know which that is. So the terms take turns, until one has no more. All give
// their titles in the same order, so a title that comes before the last one yielded
// has been yielded already, or lacks a term. A term that is behind in that order is
// probably not the rarest, so its turns are shorter.
func (t *Tree[V]) Candidates(terms []Term) iter.Seq[*Entry[V]] {
	const (
		turn       = 32 // titles; most searches end before a second term is looked up
		costBehind = 4  // a title that is passed over counts as this many
	)
	return func(yield func(*Entry[V]) bool) {
		// Fewer edits are cheaper to look up, and a longer word is likely to be rarer.
		slices.SortFunc(terms, func(a, b Term) int { return cmp.Or(a.edits-b.edits, len(b.Form)-len(a.Form)) })
		frontiers := make([]frontier[V], len(terms))
		var last *Entry[V]
		for i := 0; ; i = (i + 1) % len(terms) {
			f := frontiers[i]
			if f == nil {
				f = t.matching(&terms[i])
			}
			for left := turn; left > 0 && len(f) > 0; f = f.pop(nil, nil) {
				e := &f[0][0].Entry
				if last != nil && !last.outranks(e) {
					left -= costBehind
				} else if last, left = e, left-1; !yield(e) {
					return
				}
			}
			if frontiers[i] = f; len(f) == 0 {
				return
			}
		}
	}
}

// Permutations yields, best first, the keys whose forms are the words in any
// order and then the byte end.
func (t *Tree[V]) Permutations(words []string, end byte) iter.Seq[*Entry[V]] {
	f := t.permute(nil, make([]byte, 0, StackKey), words, end)
	return func(yield func(*Entry[V]) bool) { f.drain(nil, t.count, yield) }
}

// permute adds to f the keys whose forms are path, the words in any order, and end.
// It tries only the orders that some key starts with.
func (t *Tree[V]) permute(f frontier[V], path []byte, words []string, end byte) frontier[V] {
	if len(words) == 0 {
		path = append(path, end, endOfForm)
	}
	switch at := under(t, path); {
	case at == nil:
		return f
	case len(words) == 0:
		return f.push(at)
	}
	for i, word := range words {
		if !slices.Contains(words[:i], word) {
			words[0], words[i] = word, words[0]
			f = t.permute(f, append(append(path, word...), ' '), words[1:], end)
			words[0], words[i] = words[i], word
		}
	}
	return f
}
