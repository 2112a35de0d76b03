package triebench

import (
	"slices"

	"github.com/sysalgo/sysalgo/trie"
)

// A deleteIndex corrects words by symmetric deletion, which is SymSpell's
// method, at its usual settings. Two words within two edits have a string in
// common that each gives by losing up to two of its first seven letters.
//
// It is tuned for this race: it takes bytes for letters, so a stem is one
// integer, and it serves one goroutine, so a search allocates nothing.
type deleteIndex struct {
	words []indexedWord
	lists map[stem][]int32 // the words that give each stem

	search uint32
	stems  []stem
	top    topList
	ruler
}

type indexedWord struct {
	text   string
	weight uint64
	search uint32 // the last that measured it
}

const stemLen, indexEdits = 7, 2

// A stem is up to stemLen bytes that are not 0, the first of them lowest.
type stem uint64

func stemOf(word string) (s stem) {
	for i := range min(len(word), stemLen) {
		s |= stem(word[i]) << (8 * i)
	}
	return s
}

// appendShorter appends to stems those that have one byte less than stems[from:].
func appendShorter(stems []stem, from int) []stem {
	end := len(stems)
	for _, s := range stems[from:end] {
		for at := 0; s>>at != 0; at += 8 {
			if shorter := s&(1<<at-1) | s>>(at+8)<<at; !slices.Contains(stems[end:], shorter) {
				stems = append(stems, shorter)
			}
		}
	}
	return stems
}

func newDeleteIndex(words []trie.Suggestion) *deleteIndex {
	x := &deleteIndex{lists: map[stem][]int32{}}
	for id, w := range words {
		x.words = append(x.words, indexedWord{text: w.Word, weight: w.Weight})
		x.stems = appendShorter(appendShorter(append(x.stems[:0], stemOf(w.Word)), 0), 1)
		for _, s := range x.stems {
			x.lists[s] = append(x.lists[s], int32(id))
		}
	}
	return x
}

// correct deletes a further letter from the query only if a word that needs as
// many edits could still be among the best k.
func (x *deleteIndex) correct(query string, k int) []trie.Suggestion {
	x.search++
	x.top.reset(k)
	x.stems = append(x.stems[:0], stemOf(query))
	limit := indexEdits
	for deleted, from := 0, 0; ; deleted++ {
		longest := min(len(query), stemLen) - deleted // then add the edits that a word may have
		for _, s := range x.stems[from:] {
			for _, id := range x.lists[s] {
				w, allowed := &x.words[id], limit
				if x.top.full() && w.weight < x.top.best[k-1].Weight {
					allowed-- // it must be nearer than the worst, to displace it
				}
				gap := max(len(w.text)-len(query), len(query)-len(w.text))
				if max(gap, deleted, min(len(w.text), stemLen)-longest) > allowed || w.search == x.search {
					continue
				}
				w.search = x.search
				if edits := x.distance(w.text, query, allowed); edits <= allowed {
					if x.top.offer(trie.Suggestion{Word: w.text, Weight: w.weight, Edits: edits}); x.top.full() {
						limit = x.top.best[k-1].Edits
					}
					if limit == 0 {
						return x.top.best
					}
				}
			}
		}
		if deleted >= limit {
			return x.top.best
		}
		from, x.stems = len(x.stems), appendShorter(x.stems, from)
	}
}
