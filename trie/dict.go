package trie

import (
	"iter"
	"math"
	"slices"
	"strings"
	"sync"
)

// A Dict holds weighted words, and suggests the heaviest ones that fit a query.
// A word is any string, so it may be a phrase, and a weight is typically a count.
//
// Queries are matched rune by rune, and may be of any length. A byte that is
// not valid UTF-8 counts as one rune, equal only to itself.
//
// The zero Dict is empty, matches words exactly and is ready to use. Goroutines
// may share a Dict: searches run together, and a change waits for them.
// A Dict must not be copied after first use: call [Dict.Clone].
type Dict struct {
	fold func(string) string

	mu    sync.RWMutex
	root  [1]dictNode // an array, because a search works on slices of siblings
	count int
}

// A Suggestion is a word that fits a query. Every search returns them by
// fewest edits, then greatest weight, then word in byte order.
type Suggestion struct {
	Word   string // as it was given, not folded
	Weight uint64
	Edits  int // between the folded query and the folded word, or its nearest prefix
}

// NewDict returns an empty Dict whose searches compare fold(query) with
// fold(word). With [strings.ToLower], "new y" finds "New York". Words that fold
// alike remain separate words: Set, Add, Weight and Delete take them exactly.
//
// The fold must always give the same result for the same string, and must be
// safe to call from every goroutine that uses the Dict. A nil fold changes nothing.
func NewDict(fold func(string) string) *Dict {
	return &Dict{fold: fold}
}

// Len returns the number of words, in constant time.
func (d *Dict) Len() int {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.count
}

// Set gives word a weight, and adds it if it is absent. A word of weight 0 is
// still suggested. Like Add, Weight and Delete, it visits O(len(word)) nodes.
func (d *Dict) Set(word string, weight uint64) {
	key := d.appendKey(make([]byte, 0, stackKey), word)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.put(key, weight)
}

// Add raises the weight of word by delta, and returns the new weight.
// An absent word starts from 0. The weight stops at [math.MaxUint64].
func (d *Dict) Add(word string, delta uint64) uint64 {
	key := d.appendKey(make([]byte, 0, stackKey), word)
	d.mu.Lock()
	defer d.mu.Unlock()
	weight := delta
	if n := d.root[0].find(key); n != nil {
		weight += min(n.weight, math.MaxUint64-delta)
	}
	d.put(key, weight)
	return weight
}

func (d *Dict) put(key []byte, weight uint64) {
	if d.root[0].put(key, weight) {
		d.count++
	}
}

// Weight returns the weight of word, and whether the word is present.
func (d *Dict) Weight(word string) (uint64, bool) {
	key := d.appendKey(make([]byte, 0, stackKey), word)
	d.mu.RLock()
	defer d.mu.RUnlock()
	if n := d.root[0].find(key); n != nil {
		return n.weight, true
	}
	return 0, false
}

// Delete removes word, frees its memory and reports whether it was present.
func (d *Dict) Delete(word string) bool {
	key := d.appendKey(make([]byte, 0, stackKey), word)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.root[0].find(key) == nil {
		return false
	}
	d.root[0].remove(key)
	d.count--
	return true
}

// Clear removes every word, in constant time. The fold stays.
func (d *Dict) Clear() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.root[0], d.count = dictNode{}, 0
}

// Clone returns an independent copy of d, with the same fold, in O(d.Len()) time.
func (d *Dict) Clone() *Dict {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return &Dict{fold: d.fold, root: [1]dictNode(cloneNodes(d.root[:])), count: d.count}
}

// All yields every word and its weight, in byte order. It lists the words when
// the loop starts, in O(n log n) time and O(n) memory, so the loop may change
// the Dict and does not see the changes.
func (d *Dict) All() iter.Seq2[string, uint64] {
	return func(yield func(string, uint64) bool) {
		d.mu.RLock()
		words := appendWords(make([]Suggestion, 0, d.count), d.root[0].children)
		d.mu.RUnlock()
		slices.SortFunc(words, func(a, b Suggestion) int { return strings.Compare(a.Word, b.Word) })
		for _, s := range words {
			if !yield(s.Word, s.Weight) {
				return
			}
		}
	}
}

// Complete returns the best k words that start with prefix, or all of them if
// there are fewer. It follows the prefix and then one path for each result,
// however many words there are.
func (d *Dict) Complete(prefix string, k int) []Suggestion {
	prefix = d.matchForm(prefix)
	d.mu.RLock()
	defer d.mu.RUnlock()
	if d.count == 0 {
		return nil
	}
	at := d.root[:]
	for at[0].depth < len(prefix) {
		i := at[0].index(prefix[at[0].depth])
		if i < 0 {
			return nil
		}
		at = at[0].children[i : i+1]
	}
	if !strings.HasPrefix(at[0].key, prefix) {
		return nil
	}
	return append(make(frontier, 0, stackFrontier), at).best(min(k, d.count))
}
