package triebench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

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
			sum = digest(sum, search(q))
		}
		return sum
	}}
}

func digest(sum uint64, found []trie.Suggestion) uint64 {
	for _, s := range found {
		sum = mix(sum+s.Weight, s.Word, s.Edits)
	}
	return sum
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
		Name: row("Complete"), Brief: true, Note: source + " Each search asks for the best 10. The prefixes are one letter long.",
		Ours: asking(prefixes, func(q string) []trie.Suggestion { return d.Complete(q, shown) }),
		Others: peer("armon/go-radix, walked into a heap", 50, asking(prefixes, func(q string) []trie.Suggestion {
			top.reset(shown)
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

	s.Race(measure.Race{
		Name: row("CompleteFuzzy/edits=2"),
		Ours: asking(typos, func(q string) []trie.Suggestion { return d.CompleteFuzzy(q, 2, shown) }),
	})
	s.Race(measure.Race{
		Name: row("T9"),
		Ours: asking([]string{"4663", "843", "7378", "26678837", "92837", "786"}, func(q string) []trie.Suggestion { return d.T9(q, shown) }),
	})
	raceLoad(s, row("Load"), words)
	raceSharing(s, row("DictAdd/beside-a-reader"), words, typos)
}

func raceLoad(s *measure.Session, name string, words []trie.Suggestion) {
	var list, file bytes.Buffer
	for _, w := range words {
		fmt.Fprintln(&list, w.Word, w.Weight)
	}
	fromList := func() *trie.Dict {
		d := trie.NewDict(trie.Fold)
		for line := range strings.Lines(list.String()) {
			word, count, _ := strings.Cut(line[:len(line)-1], " ")
			weight, err := strconv.ParseUint(count, 10, 64)
			s.Check(err)
			d.Set(word, weight)
		}
		return d
	}
	fromFile := func() *trie.Dict {
		d := trie.NewDict(trie.Fold)
		_, err := d.ReadFrom(bytes.NewReader(file.Bytes()))
		s.Check(err)
		return d
	}
	_, err := fromList().WriteTo(&file)
	s.Check(err)
	loading := func(load func() *trie.Dict) measure.Entrant {
		return measure.Entrant{Reset: runtime.GC, Run: func() uint64 {
			d := load()
			return digest(uint64(d.Len()), d.Complete("s", 100))
		}}
	}
	s.Race(measure.Race{
		Lost: "A small Dict stays in the cache while Set fills it, and both ways allocate the same nodes.",
		Name: name, Ops: len(words), Brief: true, Note: "An operation is one word. Both are read from memory, into a Dict with Fold.",
		Ours: loading(fromFile), Others: peer("Set, from its word list", 3, loading(fromList)),
	})
}

// raceSharing times a writer while another goroutine searches without a pause.
func raceSharing(s *measure.Session, name string, words []trie.Suggestion, typos []string) {
	d := newDict(words)
	picked := make([]string, len(words)/4)
	zipf := rand.NewZipf(rand.New(rand.NewPCG(5, 5)), 1.1, 1, uint64(len(words)-1))
	for i := range picked {
		picked[i] = words[zipf.Uint64()].Word
	}
	write := func() (sum uint64) {
		for _, word := range picked {
			sum += d.Add(word, 1)
		}
		return sum
	}
	s.Race(measure.Race{
		Name: name, Ops: len(picked), Procs: 2,
		Note: "The words follow Zipf's law. The reader calls CompleteFuzzy with two edits, without a pause.",
		Ours: measure.Entrant{Run: func() uint64 {
			var reader sync.WaitGroup
			var done atomic.Bool
			reader.Go(func() {
				for i := 0; !done.Load(); i++ {
					d.CompleteFuzzy(typos[i%len(typos)], 2, shown)
				}
			})
			defer reader.Wait()
			defer done.Store(true)
			return write()
		}},
		Others: []measure.Entrant{{Name: "with no reader", Role: measure.Self, Run: write}},
	})
}
