package trie

import (
	"cmp"
	"math"
	"slices"

	"github.com/sysalgo/sysalgo/trie/internal/fold"
	"github.com/sysalgo/sysalgo/trie/internal/misspell"
)

var _ [misspell.MaxEdits]struct{} = [MaxEdits]struct{}{} // they must agree

// Suggest returns up to k words that someone who typed word may have meant, the
// likeliest first. If word itself is present, it comes first.
//
// Where [Dict.Correct] counts every edit alike, Suggest knows that some slips are
// common: a letter doubled or dropped, two letters swapped, a wrong vowel, the
// next key on a QWERTY keyboard, a letter that sounds the same. It weighs those
// against each word's weight, which should be a count of uses. Vowels, keys and
// sounds are known for the Latin alphabet, and the rest holds in every script.
//
// It considers words within two edits, three if none is within one, and four if
// none is within three. It allows at most one edit for every two runes of word,
// rounded up. It takes two to four times as long as Correct with two edits, and
// builds the same second tree.
func (d *Dict) Suggest(word string, k int) []Suggestion {
	v := d.words.Read()
	defer d.doneCorrecting(v, true)
	return d.list(v).suggest(word, k)
}

// leastCandidates is how many of the nearest words Suggest weighs, unless k is more.
const leastCandidates = 16

func (l wordList[V]) suggest(word string, k int) []Suggestion {
	if k <= 0 {
		return nil
	}
	typed := l.appendLetters(make([]rune, 0, 32), word)
	found := l.candidates(word, min((len(typed)+1)/2, MaxEdits), max(k, leastCandidates))

	type guess struct {
		Suggestion
		cost float64
	}
	guesses, meant := make([]guess, 0, leastCandidates), make([]rune, 0, 32)
	for _, s := range found {
		cost := misspell.Rarity(s.Weight)
		switch {
		case s.Word == word:
			cost = math.Inf(-1)
		case s.Edits == 0:
			cost -= 1e6 // it differs only in what the fold hides, so it comes before any slip
		default:
			meant = l.appendLetters(meant[:0], s.Word)
			cost += float64(misspell.Cost(typed, meant, s.Edits))
		}
		guesses = append(guesses, guess{s, cost})
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(a.cost, b.cost) })
	found = found[:min(k, len(found))]
	for i := range found {
		found[i] = guesses[i].Suggestion
	}
	return found
}

// candidates returns the n words nearest to word. Each further edit multiplies
// the cost of the search, so it is allowed only while it may change the winner:
// three cheap slips can be likelier than two others, but four seldom beat three.
func (l wordList[V]) candidates(word string, maxEdits, n int) []Suggestion {
	found := l.search(word, asWhole, min(2, maxEdits), n)
	if maxEdits >= 3 && len(found) < n && (found == nil || found[0].Edits == 2) {
		found = l.search(word, asWhole, 3, n)
	}
	if maxEdits >= 4 && found == nil {
		found = l.search(word, asWhole, 4, n)
	}
	return found
}

// appendLetters appends the runes that searches compare for s. It takes off case
// and accents whatever the fold is, since to leave them out is hardly a slip.
func (l wordList[V]) appendLetters(dst []rune, s string) []rune {
	for _, r := range l.fold.apply(s) {
		dst = append(dst, fold.Rune(r))
	}
	return dst
}
