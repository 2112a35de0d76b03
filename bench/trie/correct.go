package triebench

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"

	"github.com/blevesearch/vellum"
	"github.com/blevesearch/vellum/levenshtein"
	"github.com/sajari/fuzzy"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/trie"
)

// newSpeller returns a Dict that has corrected enough to have built its second tree.
func newSpeller(words []trie.Suggestion) *trie.Dict {
	d := newDict(words)
	for range 64 {
		d.Correct("", 1, 1)
	}
	return d
}

func correcting(d *trie.Dict, typos []string, edits, k int) measure.Entrant {
	return asking(typos, func(q string) []trie.Suggestion { return d.Correct(q, edits, k) })
}

func raceCorrect(s *measure.Session) {
	const name = "a symmetric-delete index"
	words, typos, source := countedWords(s)
	row := func(work string) string { return fmt.Sprintf("%s/words=%d", work, len(words)) }
	d, size := measure.Heap(func() *trie.Dict { return newSpeller(words) })
	index, indexSize := measure.Heap(func() *deleteIndex { return newDeleteIndex(words) })
	runtime.KeepAlive(words)
	n := float64(len(words))
	s.Figure(measure.Figure{
		Name: row("CorrectMemory"), Unit: "bytes a word", Brief: true, Note: "The Dict has both its trees. The index's figure leaves out the words' own bytes.",
		Ours: size / n, AtMost: indexSize / n / 2, Others: []measure.Value{{Name: name, Value: indexSize / n}},
	})
	for _, k := range []int{1, 5} {
		others := peer(name, 1.5, asking(typos, func(q string) []trie.Suggestion { return index.correct(q, k) }))
		others[0].Lesser = "bytes, not runes"
		s.Race(measure.Race{
			Name: row(fmt.Sprintf("Correct/k=%d", k)), Headline: k == 5, Brief: true,
			Note: source + " Up to two edits. The index is SymSpell's method, with a prefix of 7, stopping early.",
			Lost: "The index finds its candidates in a few long lists, for three times the memory, where the trees wait for memory at each node.",
			Ours: correcting(d, typos, 2, k), Others: others,
		})
	}

	chinese := zipfWeighted(distinct(len(words), madeUpChinese))
	english := correcting(d, typos, 1, shown)
	english.Name, english.Role, english.Within = "English", measure.Self, 4
	s.Race(measure.Race{
		Name: row("Correct/chinese"), Note: "One edit, and the best 10. The Chinese words are generated from 5,000 characters, a few of them common.",
		Ours: correcting(newSpeller(chinese), mistypedChinese(chinese, len(typos)), 1, shown), Others: []measure.Entrant{english},
	})
}

func madeUpHanzi(r *rand.Rand) rune {
	const characters = 5000
	rank := r.Int32N(1 + r.Int32N(1+r.Int32N(characters)))
	return '一' + rank*4001%20_000 // common ones lie all over the block
}

// madeUpChinese gives mostly words of two characters, as a real list does.
func madeUpChinese(r *rand.Rand) string {
	word := make([]rune, [...]int{1, 2, 2, 2, 2, 2, 2, 3, 3, 4}[r.IntN(10)])
	for i := range word {
		word[i] = madeUpHanzi(r)
	}
	return string(word)
}

func mistypedChinese(words []trie.Suggestion, n int) []string {
	r := rand.New(rand.NewPCG(6, 6))
	typos := make([]string, n)
	for i := range typos {
		runes := []rune(words[r.IntN(len(words))].Word)
		runes[r.IntN(len(runes))] = madeUpHanzi(r)
		typos[i] = string(runes)
	}
	return typos
}

// raceOtherSpellers races the Go libraries, which are too slow for every typo.
func raceOtherSpellers(s *measure.Session) {
	const k = 5
	words, typos, source := countedWords(s)
	typos = typos[:len(typos)/10+1]
	model := fuzzy.NewModel()
	model.SetUseAutocomplete(false)
	for _, w := range words {
		model.SetCount(w.Word, int(min(w.Weight, 1<<31-1)), true)
	}
	sajari := measure.Entrant{Name: "sajari/fuzzy", Lesser: "misses some words", Differs: true, Run: func() (sum uint64) {
		for _, q := range typos {
			sum += uint64(len(model.SpellCheckSuggestions(q, k)))
		}
		return sum
	}}
	s.Race(measure.Race{
		Name: fmt.Sprintf("Correct/libraries/words=%d", len(words)), Ops: len(typos),
		Note:   source + " Up to two edits, and the best 5. sajari/fuzzy has rules of its own for what is near, so its answers differ.",
		Ours:   correcting(newSpeller(words), typos, 2, k),
		Others: append(peer("blevesearch/vellum", 0, asking(typos, vellumSpeller(s, words, k))), sajari),
	})
}

// vellumSpeller searches a transducer with a Levenshtein automaton, and allows a
// further edit only while it is short of words.
func vellumSpeller(s *measure.Session, words []trie.Suggestion, k int) func(string) []trie.Suggestion {
	var file bytes.Buffer
	builder, err := vellum.New(&file, nil)
	s.Check(err)
	for _, w := range slices.SortedFunc(slices.Values(words), func(a, b trie.Suggestion) int { return strings.Compare(a.Word, b.Word) }) {
		s.Check(builder.Insert([]byte(w.Word), w.Weight))
	}
	s.Check(builder.Close())
	fst, err := vellum.Load(file.Bytes())
	s.Check(err)
	var automata [2]*levenshtein.LevenshteinAutomatonBuilder
	for i := range automata {
		automata[i], err = levenshtein.NewLevenshteinAutomatonBuilder(uint8(i+1), true)
		s.Check(err)
	}
	var top topList
	return func(query string) []trie.Suggestion {
		for _, builder := range automata {
			top.reset(k)
			dfa, err := builder.BuildDfa(query, builder.MaxDistance())
			s.Check(err)
			it, err := fst.Search(dfa, nil, nil)
			for ; err == nil; err = it.Next() {
				key, weight := it.Current()
				top.offer(trie.Suggestion{Word: string(key), Weight: weight, Edits: int(it.EditDistance())})
			}
			if !errors.Is(err, vellum.ErrIteratorDone) {
				s.Check(err)
			}
			if top.full() {
				break
			}
		}
		return top.sorted()
	}
}
