package ranked

import (
	"cmp"
	"strings"
)

// An Entry is a word in a Tree. Entries rank by greatest weight, then word in
// byte order, then tag.
type Entry[V any] struct {
	Value  V
	Key    string
	Weight uint64
}

// Word returns the word that the entry's key was made from.
func (e *Entry[V]) Word() string {
	form := FormOf(e.Key)
	if e.Key[len(form)+1] == ownForm {
		return form
	}
	_, word, _ := splitKeyFrom(e.Key, len(form))
	return word
}

func (e *Entry[V]) outranks(o *Entry[V]) bool {
	return e.Weight > o.Weight || e.Weight == o.Weight && breakTie(e.Key, o.Key) < 0
}

// compare orders entries best first. It is 0 for two keys of the same word.
func (e *Entry[V]) compare(o *Entry[V]) int {
	if e.Weight != o.Weight {
		return cmp.Compare(o.Weight, e.Weight)
	}
	return breakTie(e.Key, o.Key)
}

// breakTie compares the keys of equal weights. It takes as long as they are,
// and is a variable so that tests can count its calls.
var breakTie = func(a, b string) int {
	_, wordA, tagA := splitKey(a)
	_, wordB, tagB := splitKey(b)
	if order := strings.Compare(wordA, wordB); order != 0 {
		return order
	}
	return strings.Compare(tagA, tagB)
}
