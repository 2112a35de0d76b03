package triebench

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	radix "github.com/armon/go-radix"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/trie"
)

const shown = 10 // suggestions asked for

// prefixes are the letters, twice over.
var prefixes = slices.Repeat(strings.Split("abcdefghijklmnopqrstuvwxyz", ""), 2)

func newDict(words []trie.Suggestion) *trie.Dict {
	d := new(trie.Dict)
	for _, w := range words {
		d.Set(w.Word, w.Weight)
	}
	return d
}

// measuredDict returns a Dict of words, and its bytes for each.
func measuredDict(words []trie.Suggestion) (*trie.Dict, float64) {
	d, size := measure.Heap(func() *trie.Dict { return newDict(words) })
	runtime.KeepAlive(words)
	return d, size / float64(len(words))
}

// asking returns an entrant that runs search on each query.
func asking(queries []string, search func(string) []trie.Suggestion) measure.Entrant {
	return measure.Entrant{Ops: len(queries), Run: func() (sum uint64) {
		for _, q := range queries {
			for _, s := range search(q) {
				sum = mix(sum+s.Weight, s.Word, s.Edits)
			}
		}
		return sum
	}}
}

func peer(name string, target float64, e measure.Entrant) []measure.Entrant {
	e.Name, e.Target = name, target
	return []measure.Entrant{e}
}

func raceDict(s *measure.Session) {
	words, typos, source := countedWords(s)
	d, size := measuredDict(words)
	row := func(work string) string { return fmt.Sprintf("%s/words=%d", work, len(words)) }
	s.Figure(measure.Figure{Name: row("DictMemory"), Unit: "bytes a word", Ours: size})

	tree := radix.New()
	for _, w := range words {
		tree.Insert(w.Word, w.Weight)
	}
	var top topList
	complete := measure.Race{
		Name: row("Complete"), Note: source + " Each search asks for the best 10. The prefixes are one letter long.",
		Ours: asking(prefixes, func(q string) []trie.Suggestion { return d.Complete(q, shown) }),
		Others: peer("armon/go-radix, walked into a heap", 50, asking(prefixes, func(q string) []trie.Suggestion {
			top = top[:0]
			tree.WalkPrefix(q, func(word string, weight any) bool {
				top.offer(trie.Suggestion{Word: word, Weight: weight.(uint64)})
				return false
			})
			return top.sorted()
		})),
	}
	floor := asking(prefixes, func(string) []trie.Suggestion { return slices.Clone(words[:shown]) })
	floor.Name, floor.Role = "copying 10 results to a new slice", measure.Floor
	complete.Others = append(complete.Others, floor)
	s.Race(complete)

	for _, c := range []struct {
		edits  int
		target float64
	}{{1, 0}, {2, 20}} {
		var scan scanner
		s.Race(measure.Race{
			Name: row(fmt.Sprintf("Correct/edits=%d", c.edits)),
			Note: "The scan skips words by length, and abandons a word once it is out of reach. It compares bytes, not runes.",
			Ours: asking(typos, func(q string) []trie.Suggestion { return d.Correct(q, c.edits, shown) }),
			Others: peer("a scan with an early exit", c.target,
				asking(typos, func(q string) []trie.Suggestion { return scan.correct(words, q, c.edits) })),
		})
	}
	s.Race(measure.Race{
		Name: row("CompleteFuzzy/edits=2"),
		Ours: asking(typos, func(q string) []trie.Suggestion { return d.CompleteFuzzy(q, 2, shown) }),
	})
	s.Race(measure.Race{
		Name: row("T9"),
		Ours: asking([]string{"4663", "843", "7378", "26678837", "92837", "786"}, func(q string) []trie.Suggestion { return d.T9(q, shown) }),
	})
}
