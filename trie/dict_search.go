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
	return d.list(v).search(prefix, asPrefix, maxEdits, k)
}

// Correct returns the best k words that are within maxEdits edits of word.
// That includes word itself, if it is present.
//
// An edit inserts, deletes or replaces one rune, or swaps two neighbours. No
// rune is edited twice: this is the optimal string alignment distance.
// maxEdits is capped at [MaxEdits]. If it is negative there are no results.
//
// Correct searches from both ends of the word, which is many times faster than from
// one. That needs a second tree, of reversed words, which doubles the Dict's memory and
// the cost of a change. The first 64 calls each build a part of that tree, taking turns
// with writers, so a Dict that never corrects does not pay for it. A Dict that is
// cloned, loaded or emptied starts without it.
func (d *Dict) Correct(word string, maxEdits, k int) []Suggestion {
	v := d.words.Read()
	defer d.doneCorrecting(v, maxEdits > 0)
	return d.list(v).search(word, asWhole, maxEdits, k)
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

// How a word may fit a query.
const asPrefix, asWhole = true, false

func (l wordList[V]) search(query string, completes bool, maxEdits, k int) []Suggestion {
	form := l.fold.form(query)
	best := func(k int) []Suggestion {
		q := ranked.Query{Form: form, Completes: completes, MaxEdits: maxEdits, K: k}
		return l.suggestions(l.tree.Search(make([]ranked.Hit[V], 0, usualResults), q))
	}
	if l.fold == nil || form == query { // the fold hides nothing that was typed
		return best(k)
	}
	return preferTyped(query, k, best, func(s Suggestion) Suggestion { return s })
}

// suggestions copies hits out of their tree.
func (l wordList[V]) suggestions(hits []ranked.Hit[V]) []Suggestion {
	if len(hits) == 0 {
		return nil
	}
	found := make([]Suggestion, len(hits))
	for i, hit := range hits {
		found[i].Word, found[i].Weight = l.tree.Word(hit.Entry)
		found[i].Edits = hit.Edits
	}
	return found
}
