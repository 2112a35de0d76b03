package trie

import "github.com/sysalgo/sysalgo/trie/internal/ranked"

// MaxEdits is the most edits that [Dict.Correct], [Dict.CompleteFuzzy] and
// [Catalog.Complete] allow. A larger maxEdits is taken as MaxEdits.
const MaxEdits = 4

var _ [ranked.MaxEdits]struct{} = [MaxEdits]struct{}{} // they must agree

// usualResults is the most results that a search makes room for before it has them.
const usualResults = 16

// Complete returns the best k words that start with prefix, or all of them if
// there are fewer. It follows the prefix and then one path for each result,
// however many words there are.
func (d *Dict) Complete(prefix string, k int) []Suggestion {
	return d.CompleteFuzzy(prefix, 0, k)
}

// CompleteFuzzy returns the best k words that start with something within
// maxEdits edits of prefix. A word's Edits are those of its nearest prefix, so
// exact completions come first. Edits and limits are as for [Dict.Correct].
//
// The search visits only the prefixes that are within reach of the query, and
// allows a further edit only while it has fewer than k words. Each further edit
// multiplies the cost; two are enough for most typing.
func (d *Dict) CompleteFuzzy(prefix string, maxEdits, k int) []Suggestion {
	v := d.words.Read()
	defer v.Done()
	return d.list(v).complete(prefix, maxEdits, k)
}

// Correct returns the best k words that are within maxEdits edits of word.
// That includes word itself, if it is present.
//
// An edit inserts, deletes or replaces one rune, or swaps two neighbours. No
// rune is edited twice: this is the optimal string alignment distance.
// maxEdits is capped at [MaxEdits]. If it is negative there are no results.
//
// Correct searches from both ends of the word, which is many times faster than
// from one. That needs a second tree, of reversed words, which doubles the
// Dict's memory and the cost of a change. So that a Dict which never corrects
// does not pay for it, each of the first 64 calls builds a part, taking turns
// with writers. A Dict that is cloned, loaded or emptied starts without it.
func (d *Dict) Correct(word string, maxEdits, k int) []Suggestion {
	v := d.words.Read()
	defer d.doneCorrecting(v, maxEdits > 0)
	return d.list(v).correct(word, maxEdits, k)
}

// doneCorrecting ends a read, and builds more of the second tree if the search
// could have used it.
func (d *Dict) doneCorrecting(v *ranked.Version[noValue], fuzzy bool) {
	size, prepared := v.Len(), v.Prepared()
	v.Done()
	if fuzzy && !prepared {
		d.words.Prepare(size)
	}
}

func (d *Dict) list(v *ranked.Version[noValue]) wordList[noValue] {
	return wordList[noValue]{&v.Tree, d.fold}
}

// A wordList holds the searches that a Dict and a Packed have in common.
type wordList[V any] struct {
	tree *ranked.Tree[V]
	fold wordFold
}

func (l wordList[V]) complete(prefix string, maxEdits, k int) []Suggestion {
	form := l.fold.form(prefix)
	return l.typedFirst(prefix, k, func(k int) []Suggestion {
		return results(l.tree.Complete(make([]ranked.Hit[V], 0, usualResults), form, maxEdits, k), l.suggestion)
	})
}

func (l wordList[V]) correct(word string, maxEdits, k int) []Suggestion {
	form := l.fold.form(word)
	return l.typedFirst(word, k, func(k int) []Suggestion {
		return results(l.tree.Correct(make([]ranked.Hit[V], 0, usualResults), form, maxEdits, k), l.suggestion)
	})
}

// typedFirst is preferTyped, where there is a fold that may hide accents.
func (l wordList[V]) typedFirst(query string, k int, search func(k int) []Suggestion) []Suggestion {
	if l.fold == nil {
		return search(k)
	}
	return preferTyped(query, k, search, func(s Suggestion) Suggestion { return s })
}

func (l wordList[V]) suggestion(e *ranked.Entry[V], edits int) Suggestion {
	word, weight := l.tree.Word(e)
	return Suggestion{word, weight, edits}
}

// results copies hits out of their tree.
func results[V, R any](hits []ranked.Hit[V], result func(*ranked.Entry[V], int) R) []R {
	if len(hits) == 0 {
		return nil
	}
	found := make([]R, len(hits))
	for i, hit := range hits {
		found[i] = result(hit.Entry, hit.Edits)
	}
	return found
}
