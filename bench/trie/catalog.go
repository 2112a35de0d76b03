package triebench

import (
	"fmt"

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
	s.Growth("Catalog.Complete/k=10", typing(c), typing(newCatalog(places[:len(places)/10])))
}
