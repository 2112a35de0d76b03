package triebench

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/trie"
)

// against races our code in one case against itself in the usual one.
func against(s *measure.Session, name, note string, ours measure.Entrant, usualName string, usual measure.Entrant) {
	usual.Name, usual.Role = usualName, measure.Self
	s.Race(measure.Race{Name: name, Note: note, Ours: ours, Others: []measure.Entrant{usual}})
}

// A mapCase is our Map, filled with one kind of key.
type mapCase struct {
	set, get measure.Entrant
	bytes    float64
}

func newMapCase(keys []string) mapCase {
	c, size := filled(newOurs, keys)
	queries := newBatch(sample(keys, 50_000, 9))
	get := running(c.get, queries)
	get.Ops = len(queries.text)
	return mapCase{building(newOurs, newBatch(keys)), get, size}
}

func mapGrowth(s *measure.Session) {
	compare := func(name, note string, ours mapCase, usualName string, usual mapCase) {
		against(s, "Get/"+name, note, ours.get, usualName, usual.get)
		against(s, "Set/"+name, note, ours.set, usualName, usual.set)
		s.Figure(measure.Figure{Name: "Memory/" + name, Unit: "bytes a key", Ours: ours.bytes, Others: []measure.Value{{Name: usualName, Value: usual.bytes}}})
	}
	n := s.Size(40_000, 500)
	many := distinct(10*n, madeUpWord)
	keys := many[:n]
	usual, usualName := newMapCase(keys), fmt.Sprintf("%d shuffled words", n)
	compare(fmt.Sprintf("generated=%d", len(many)), "More of the smaller Map fits in the processor's cache.", newMapCase(many), usualName, usual)

	shared := make([]string, n)
	for i, key := range keys {
		shared[i] = strings.Repeat("p", 200) + key
	}
	compare("one-prefix", "Every key starts with the same 200 bytes.", newMapCase(shared), usualName, usual)

	chain := func(length int) mapCase {
		links := make([]string, length)
		for i := range links {
			links[i] = strings.Repeat("a", i)
		}
		return newMapCase(sample(links, length, 10))
	}
	length := s.Size(300, 20)
	short := chain(length)
	short.get.Within = 10
	compare(fmt.Sprintf("chain=%d", 10*length), "Each key is a prefix of the next, so the longer chain has keys ten times as long.",
		chain(10*length), fmt.Sprintf("a chain of %d", length), short)
}

func dictGrowth(s *measure.Session) {
	set := wordKeys(s)
	set.keys = set.keys[:s.Size(300_000, 1000)]
	large := zipfWeighted(set.keys)
	small := large[:len(large)/10]
	tied := slices.Clone(small)
	for i := range tied {
		tied[i].Weight = 1
	}
	largeDict, smallDict := newSpeller(large), newSpeller(small)
	usual := fmt.Sprintf("%d words", len(small))

	complete := func(d *trie.Dict) measure.Entrant {
		return asking(prefixes, func(q string) []trie.Suggestion { return d.Complete(q, shown) })
	}
	against(s, set.row("Complete"), set.source, complete(largeDict), usual, complete(smallDict))
	against(s, "Complete/equal-weights", "", complete(newDict(tied)), "distinct weights", complete(smallDict))

	typos := mistyped(set.keys[:len(small)], 100)
	correct := func(d *trie.Dict, queries []string, edits int) measure.Entrant {
		return correcting(d, queries, edits, shown)
	}
	against(s, set.row("Correct/edits=2"), set.source, correct(largeDict, typos, 2), usual, correct(smallDict, typos, 2))
	against(s, "Correct/edits=4", "", correct(smallDict, typos, trie.MaxEdits), "2 edits", correct(smallDict, typos, 2))
	long := slices.Clone(typos)
	for i := range long {
		long[i] = strings.Repeat(long[i], 1000)
	}
	against(s, "Correct/long-query", "Each query is a typo repeated 1,000 times.", correct(smallDict, long, 2), "one word", correct(smallDict, typos, 2))

	fill := func(words []trie.Suggestion) measure.Entrant {
		return measure.Entrant{Ops: len(words), Reset: runtime.GC, Run: func() uint64 { return uint64(newDict(words).Len()) }}
	}
	against(s, set.row("DictSet"), set.source, fill(large), usual, fill(small))
	raceLoad(s, set.row("Load"), large)

	nested := func(n int) measure.Entrant {
		words := make([]trie.Suggestion, n)
		for i := range words {
			words[i].Word = strings.Repeat("a", i+1)
		}
		e := fill(words)
		e.Ops = n * (n + 1) / 2
		return e
	}
	n := s.Size(400, 20)
	against(s, fmt.Sprintf("DictSet/nested=%d", 10*n), "Each word is a prefix of the next, and the weights are equal. An operation is one byte.",
		nested(10*n), fmt.Sprintf("%d of them", n), nested(n))
}
