package triebench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/trie"
)

// newCatalog weights each place by its population.
func newCatalog(places []input.Place) *trie.Catalog[int] {
	c := new(trie.Catalog[int])
	for id, p := range places {
		c.Set(id, p.Name, p.Population)
	}
	return c
}

func catalog(s *measure.Session) {
	places := input.Places(s)
	c, size := measure.Heap(len(places), func() *trie.Catalog[int] { return newCatalog(places) })
	s.Figure("Memory/Catalog/places", "bytes an item", size, nil)

	// A query is the first two to six letters of a name, so it must find a place at least as large.
	typing := func(c *trie.Catalog[int]) measure.Entrant {
		return measure.Count(fmt.Sprint(c.Len(), " places"), input.Even(s.Size(2000, 20), c.Len()), func(id int) bool {
			name := []rune(places[id].Name)
			found := c.Complete(string(name[:min(len(name), 2+id%5)]), 0, shown)
			return len(found) > 0 && found[0].Weight >= places[id].Population
		}).WantAll()
	}
	small := newCatalog(places[:len(places)/10])
	s.Growth("Catalog.Complete/k=10", typing(c), typing(small))

	// Every query is on the way to a name, so it must find something.
	searching := func(c *trie.Catalog[int], queries []string) measure.Entrant {
		return measure.Count(fmt.Sprint(c.Len(), " places"), queries, func(q string) bool { return len(c.Search(q, shown, nil)) > 0 }).WantAll()
	}
	queries := keystrokes(places[:small.Len()], s.Size(200, 5))
	s.Growth("Catalog.Search/k=10", searching(c, queries), searching(small, queries))

	queries = keystrokes(places, s.Size(15, 3))
	bleve := bleveSearch(s, places)
	s.Race("Catalog.Search/places", searching(c, queries).Named(measure.Ours),
		measure.Count("bleve (no typo in a prefix)", queries, func(q string) bool { return len(bleve(q)) > 0 }))

	keep := func(id int) bool { return id%100 == 0 }
	s.Race("Catalog.Search/keep=1%",
		measure.Each(measure.Ours, queries, func(q string) uint64 { return sumIDs(c.Search(q, shown, keep)) }),
		measure.Each("fetch more, then filter", queries, func(q string) uint64 {
			for n := 100 * shown; ; n *= 2 {
				found := c.Search(q, n, nil)
				ended := len(found) < n
				if found = slices.DeleteFunc(found, func(r trie.Result[int]) bool { return !keep(r.ID) }); ended || len(found) >= shown {
					return sumIDs(found[:min(len(found), shown)])
				}
			}
		}).ForScale())

	saved, count := measure.Must(c.MarshalBinary()), func(c *trie.Catalog[int]) uint64 { return sumIDs(c.Search("s", shown, nil)) }
	s.Race("Catalog.Load/places", measure.Build(measure.Ours, len(places), func() *trie.Catalog[int] {
		loaded := new(trie.Catalog[int])
		s.Check(loaded.UnmarshalBinary(saved))
		return loaded
	}, count), measure.Build("Set for each", len(places), func() *trie.Catalog[int] { return newCatalog(places) }, count).ForScale())
}

// keystrokes returns what a search box sees while n names are typed, last word first.
func keystrokes(places []input.Place, n int) (queries []string) {
	for _, id := range input.Even(n, len(places)) {
		words := foldedWords(places[id].Name)
		slices.Reverse(words)
		typed := ""
		for _, r := range strings.Join(words, " ") {
			typed += string(r)
			queries = append(queries, typed)
		}
	}
	return queries
}

func sumIDs(found []trie.Result[int]) (sum uint64) {
	for _, r := range found {
		sum = mix(sum, r.Title, r.ID)
	}
	return sum
}
