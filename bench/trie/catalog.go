package triebench

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"

	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
	"github.com/sysalgo/sysalgo/trie"
)

// placeNames returns names with their populations, and a note on where they are from.
func placeNames(s *measure.Session) (places []trie.Suggestion, source string) {
	size := s.Size(155_210, 2000)
	path, ok := dataset.Path("geo/places.csv")
	if !ok {
		name := func(r *rand.Rand) string { return madeUpWord(r) + " " + madeUpWord(r) }
		return zipfWeighted(distinct(size, name)), "The names are generated, because SYSALGO_DATA is not set."
	}
	f, err := os.Open(path)
	s.Check(err)
	defer f.Close()
	rows := csv.NewReader(f)
	_, err = rows.Read() // the header
	s.Check(err)
	for range size {
		row, err := rows.Read()
		s.Check(err)
		population, err := strconv.ParseUint(row[4], 10, 64)
		s.Check(err)
		places = append(places, trie.Suggestion{Word: row[0], Weight: population})
	}
	return places, "The names are those of GeoNames' cities1000, weighted by population."
}

func raceCatalog(s *measure.Session) {
	places, source := placeNames(s)
	row := func(work string) string { return fmt.Sprintf("%s/places=%d", work, len(places)) }
	c, size := measure.Heap(func() *trie.Catalog[int] {
		c := new(trie.Catalog[int])
		for id, p := range places {
			c.Set(id, p.Word, p.Weight)
		}
		return c
	})
	runtime.KeepAlive(places)
	s.Figure(measure.Figure{Name: row("CatalogMemory"), Unit: "bytes an item", Brief: true, Ours: size / float64(len(places))})

	d := trie.NewDict(trie.Fold)
	for _, p := range places {
		d.Add(p.Word, p.Weight)
	}
	r := rand.New(rand.NewPCG(7, 7))
	typed := make([]string, s.Size(2000, 20))
	for i := range typed {
		name := []rune(places[r.IntN(len(places))].Word)
		typed[i] = string(name[:min(len(name), 1+i%6)])
	}
	dict := asking(typed, func(q string) []trie.Suggestion { return d.Complete(q, shown) })
	dict.Name, dict.Role, dict.Within = "Dict.Complete", measure.Self, 3
	s.Race(measure.Race{
		Name: row("Catalog"), Ops: len(typed), Brief: true,
		Note: source + " Each search asks for the best 10, from the first one to six letters of a name.",
		Ours: measure.Entrant{Run: func() (sum uint64) {
			for _, q := range typed {
				for _, found := range c.Complete(q, 0, shown) {
					sum = mix(sum+found.Weight, found.Title, found.ID)
				}
			}
			return sum
		}},
		Others: []measure.Entrant{dict},
	})
}
