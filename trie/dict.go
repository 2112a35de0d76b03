package trie

import (
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/sysalgo/sysalgo/trie/internal/ranked"
)

// A Dict holds weighted words, and suggests the heaviest ones that fit a query.
// A word is any string, so it may be a phrase, and a weight is typically a count.
//
// Queries are matched rune by rune, and may be of any length. A byte that is
// not valid UTF-8 counts as one rune, equal only to itself.
//
// The zero Dict is empty, matches words exactly and is ready to use. Goroutines
// may share a Dict. Each call that reads sees the words of one moment. A change
// does not wait for it, but copies the few nodes that it touches.
// A Dict must not be copied after first use: call [Dict.Clone].
type Dict struct {
	byPointer
	fold  wordFold
	words ranked.Shared[noValue]
}

// A Dict's words carry nothing but their weights.
type (
	noValue   = struct{}
	wordTree  = ranked.Tree[noValue]
	wordEntry = ranked.Entry[noValue]
)

// A Suggestion is a word that fits a query. Every search but Suggest returns them by
// fewest edits, then greatest weight, then word in byte order. If the fold ignores
// accents, then at equal weights a word that has the accents that were typed comes
// first.
type Suggestion struct {
	Word   string // as it was given, not folded
	Weight uint64
	Edits  int // between the folded query and the folded word, or its nearest prefix
}

// NewDict returns an empty Dict whose searches compare fold(query) with
// fold(word). With [Fold], "sao p" finds "São Paulo". Words that fold
// alike remain separate words: Set, Add, Weight and Delete take them exactly.
//
// The fold must always give the same result for the same string, and must be
// safe to call from every goroutine that uses the Dict. A nil fold changes nothing.
func NewDict(fold func(string) string) *Dict {
	return &Dict{fold: fold}
}

// A wordFold is the fold of a list of words. If it is nil, it changes nothing.
type wordFold func(string) string

func (f wordFold) apply(s string) string {
	if f == nil {
		return s
	}
	return f(s)
}

// form returns what searches compare in the place of s.
func (f wordFold) form(s string) string { return ranked.Form(f.apply(s)) }

func (d *Dict) appendKey(dst []byte, word string) []byte {
	return ranked.AppendKey(dst, d.fold.form(word), word)
}

// Len returns the number of words, in constant time.
func (d *Dict) Len() int {
	v := d.words.Read()
	defer v.Done()
	return v.Len()
}

// Set gives word a weight, and adds it if it is absent. A word of weight 0 is
// still suggested. Like Add, Weight and Delete, it visits O(len(word)) nodes.
// Set and Add panic if a word and its folded form come to more than 4 GiB.
func (d *Dict) Set(word string, weight uint64) {
	key := d.appendKey(make([]byte, 0, ranked.StackKey), word)
	d.words.Write(func(t *wordTree) { ranked.Set(t, key, weight, noValue{}) })
}

// Add raises the weight of word by delta, and returns the new weight.
// An absent word starts from 0. The weight stops at [math.MaxUint64].
func (d *Dict) Add(word string, delta uint64) uint64 {
	key, weight := d.appendKey(make([]byte, 0, ranked.StackKey), word), delta
	d.words.Write(func(t *wordTree) {
		if e := ranked.Find(t, key); e != nil {
			weight = addWeight(e.Weight, delta)
		}
		ranked.Set(t, key, weight, noValue{})
	})
	return weight
}

func addWeight(weight, delta uint64) uint64 {
	return weight + min(delta, math.MaxUint64-weight)
}

// Weight returns the weight of word, and whether the word is present.
func (d *Dict) Weight(word string) (uint64, bool) {
	key := d.appendKey(make([]byte, 0, ranked.StackKey), word)
	v := d.words.Read()
	defer v.Done()
	if e := ranked.Find(&v.Tree, key); e != nil {
		return e.Weight, true
	}
	return 0, false
}

// Delete removes word, frees its memory and reports whether it was present.
func (d *Dict) Delete(word string) (present bool) {
	key := d.appendKey(make([]byte, 0, ranked.StackKey), word)
	d.words.Write(func(t *wordTree) { present = ranked.Delete(t, key) })
	return present
}

// Clear removes every word, in constant time. The fold stays.
func (d *Dict) Clear() { d.words.Replace(wordTree{}) }

// Clone returns an independent copy of d, with the same fold, in O(d.Len()) time.
func (d *Dict) Clone() *Dict {
	v := d.words.Read()
	defer v.Done()
	dup := NewDict(d.fold)
	dup.words.Replace(v.Clone())
	return dup
}

// All yields every word and its weight, in byte order. It lists the words when
// the loop starts, in O(n log n) time and O(n) memory, so the loop may change
// the Dict and does not see the changes.
func (d *Dict) All() iter.Seq2[string, uint64] {
	return func(yield func(string, uint64) bool) {
		v := d.words.Read()
		words := make([]Suggestion, 0, v.Len())
		for e := range v.All() {
			words = append(words, Suggestion{Word: e.Word(), Weight: e.Weight})
		}
		v.Done()
		yieldSorted(words, yield)
	}
}

func yieldSorted(words []Suggestion, yield func(string, uint64) bool) {
	slices.SortFunc(words, func(a, b Suggestion) int { return strings.Compare(a.Word, b.Word) })
	for _, s := range words {
		if !yield(s.Word, s.Weight) {
			return
		}
	}
}
