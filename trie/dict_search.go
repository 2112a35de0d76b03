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
	prefix = d.form(prefix)
	v := d.words.Read()
	defer v.Done()
	return results(v.Complete(make([]wordHit, 0, usualResults), prefix, maxEdits, k), suggestion)
}

// Correct returns the best k words that are within maxEdits edits of word.
// That includes word itself, if it is present.
//
// An edit inserts, deletes or replaces one rune, or swaps two neighbours. No
// rune is edited twice: this is the optimal string alignment distance.
// maxEdits is capped at [MaxEdits]. If it is negative there are no results.
//
// Correct searches as [Dict.CompleteFuzzy] does, but from both ends of the
// word, which is many times faster. That takes a second tree, and so doubles
// the Dict's memory and the cost of a change. Each of the first 64 calls builds
// a part of it, and takes turns with writers to do so: a Dict that never corrects
// does not pay. A clone starts without it, as does a Dict that is loaded or emptied.
func (d *Dict) Correct(word string, maxEdits, k int) []Suggestion {
	word = d.form(word)
	v := d.words.Read()
	found := results(v.Correct(make([]wordHit, 0, usualResults), word, maxEdits, k), suggestion)
	size, prepared := v.Len(), v.Prepared()
	v.Done()
	if !prepared && maxEdits > 0 {
		d.words.Prepare(size)
	}
	return found
}

type wordHit = ranked.Hit[noValue]

func suggestion(e *wordEntry, edits int) Suggestion {
	return Suggestion{e.Word(), e.Weight, edits}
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
