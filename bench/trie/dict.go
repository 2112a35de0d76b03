package triebench

import (
	"fmt"
	"strings"

	radix "github.com/armon/go-radix"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/trie"
)

const shown = 10 // completions asked for

func newDict(words []trie.Suggestion) *trie.Dict {
	d := new(trie.Dict)
	for _, w := range words {
		d.Set(w.Word, w.Weight)
	}
	return d
}

// newSpeller returns a Dict that has corrected enough to have built its second tree.
func newSpeller(words []trie.Suggestion) *trie.Dict {
	d := newDict(words)
	for range 64 {
		d.Correct("", 1, 1)
	}
	return d
}

// asking returns an entrant that runs search on each query.
func asking(name string, queries []string, search func(string) []trie.Suggestion) measure.Entrant {
	return measure.Each(name, queries, func(q string) (sum uint64) {
		for _, found := range search(q) {
			sum = mix(sum+found.Weight, found.Word, found.Edits)
		}
		return sum
	})
}

// completing returns entrants that complete each letter: a Dict of the words, and a
// walk through all the words that start with it.
func completing(name string, words []trie.Suggestion) (ours, walk measure.Entrant) {
	letters, d, tree := strings.Split("abcdefghijklmnopqrstuvwxyz", ""), newDict(words), radix.New()
	for _, w := range words {
		tree.Insert(w.Word, w.Weight)
	}
	var top topList
	walk = asking("a walk of "+radixName, letters, func(q string) []trie.Suggestion {
		top.reset(shown)
		tree.WalkPrefix(q, func(word string, weight any) bool {
			top.offer(trie.Suggestion{Word: word, Weight: weight.(uint64)})
			return false
		})
		return top.best
	})
	return asking(name, letters, func(q string) []trie.Suggestion { return d.Complete(q, shown) }).Want(walk.Answer()), walk
}

// correcting returns entrants that find the best k words within two edits.
func correcting(name string, d *trie.Dict, index *deleteIndex, typos []string, k int) (ours, peer measure.Entrant) {
	peer = asking(indexName+" (bytes, not runes)", typos, func(q string) []trie.Suggestion { return index.correct(q, k) })
	return asking(name, typos, func(q string) []trie.Suggestion { return d.Correct(q, 2, k) }).Want(peer.Answer()), peer
}

const indexName = "a symmetric-delete index"

func dict(s *measure.Session) {
	words, typos := input.English(s), input.Typos(s)
	common := words[:len(words)/10]
	all, tenth := fmt.Sprint(len(words), " words"), fmt.Sprint(len(common), " words")

	// No library ranks completions, so the walk is not a peer.
	large, walk := completing(all, words)
	small, _ := completing(tenth, common)
	s.Race("Complete/k=10", large.Named(measure.Ours), walk.ForScale())
	s.Growth("Complete/k=10", large, small)

	_, plainSize := measure.Heap(len(words), func() *trie.Dict { return newDict(words) })
	d, size := measure.Heap(len(words), func() *trie.Dict { return newSpeller(words) })
	index, indexSize := measure.Heap(len(words), func() *deleteIndex { return newDeleteIndex(words) })
	s.Figure("Memory/Dict", "bytes a word", size, measure.Others{"before it corrects": plainSize, indexName: indexSize})
	for _, k := range []int{1, 5} {
		ours, peer := correcting(measure.Ours, d, index, typos, k)
		s.Race(fmt.Sprint("Correct/k=", k), ours, peer)
	}
	large, _ = correcting(all, d, index, typos, 5)
	small, _ = correcting(tenth, newSpeller(common), newDeleteIndex(common), typos, 5)
	s.Growth("Correct/k=5", large, small)
}
