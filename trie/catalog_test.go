package trie

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// catalogPair does everything to a Catalog and to a list, and compares them.
type catalogPair struct {
	t     *testing.T
	c     Catalog[int]
	model []Result[int] // in the order in which they got their titles
}

func (p *catalogPair) place(id int) int {
	return slices.IndexFunc(p.model, func(r Result[int]) bool { return r.ID == id })
}

func (p *catalogPair) set(id int, title string, weight uint64) {
	p.c.Set(id, title, weight)
	if i := p.place(id); i >= 0 && p.model[i].Title == title {
		p.model[i].Weight = weight
		return
	}
	p.model = slices.DeleteFunc(p.model, func(r Result[int]) bool { return r.ID == id })
	p.model = append(p.model, Result[int]{ID: id, Title: title, Weight: weight})
}

func (p *catalogPair) add(id int) {
	weight, ok := p.c.Add(id, 1)
	i := p.place(id)
	if require.Equal(p.t, i >= 0, ok); ok {
		p.model[i].Weight++
		require.Equal(p.t, p.model[i].Weight, weight)
	}
}

func (p *catalogPair) delete(id int) {
	i := p.place(id)
	if require.Equal(p.t, i >= 0, p.c.Delete(id)); i >= 0 {
		p.model = slices.Delete(p.model, i, i+1)
	}
}

// compareResults orders results that have equal edits.
func compareResults(query string, a, b Result[int]) int {
	accents := accentsOf(query)
	return cmp.Or(cmp.Compare(b.Weight, a.Weight), accents.missedBy(a.Title)-accents.missedBy(b.Title), strings.Compare(a.Title, b.Title))
}

func (p *catalogPair) query(query string, k int) {
	p.search(query, k, nil)
	p.search(query, k, func(id int) bool { return id%3 == 0 })
	all := slices.Clone(p.model)
	for i := range all {
		title := string(appendTitleForm(nil, all[i].Title))
		all[i].Edits = math.MaxInt
		for start := range wordStarts(title) {
			_, edits := editTable([]rune(queryForm(query)), []rune(title[start:]))
			all[i].Edits = min(all[i].Edits, edits)
		}
	}
	slices.SortStableFunc(all, func(a, b Result[int]) int {
		return cmp.Or(a.Edits-b.Edits, compareResults(query, a, b))
	})
	for edits := range MaxEdits + 1 {
		n := 0
		for n < min(k, len(all)) && all[n].Edits <= edits {
			n++
		}
		if got := p.c.Complete(query, edits, k); !slices.Equal(got, all[:n]) {
			p.t.Fatalf("Complete(%q, %d, %d) = %v; want %v", query, edits, k, got, all[:n])
		}
	}
}

func (p *catalogPair) reload() {
	data, err := p.c.MarshalBinary()
	require.NoError(p.t, err)
	require.NoError(p.t, p.c.UnmarshalBinary(data))
}

func (p *catalogPair) check() {
	require.Equal(p.t, len(p.model), p.c.Len())
	for _, want := range p.model {
		got, ok := p.c.Get(want.ID)
		require.True(p.t, ok && got == want, "Get gives %v; want %v", got, want)
	}
	byTitle := func(a, b Result[int]) int { return strings.Compare(a.Title, b.Title) }
	require.Equal(p.t, slices.SortedStableFunc(slices.Values(p.model), byTitle), slices.Collect(p.c.All()))
}

func TestCatalogAgainstModel(t *testing.T) {
	for name, parts := range map[string][]string{
		"repeated words": {"a ", "a", "b ", "A-"},
		"typos":          {"abab", "baab ", "abcd", "ab", "a", " ", "12", "åbab "},
		"many scripts":   {"é", "E", " ", "Дом ", "д", "手", "机", "が", "กิ", "कि", "😀", "ß", "\xff"},
	} {
		t.Run(name, func(t *testing.T) {
			r, p := rand.New(rand.NewPCG(11, 12)), &catalogPair{t: t}
			for range rounds(1500) {
				switch id, op := r.IntN(80), r.IntN(100); {
				case op < 12:
					p.query(joinRandom(r, parts, 4), []int{1, 3, 10, math.MaxInt}[r.IntN(4)])
				case op < 14:
					p.check()
				case op < 15:
					p.reload()
				case op < 30:
					p.add(id)
				case op < 45:
					p.delete(id)
				default:
					p.set(id, joinRandom(r, parts, 1+id%6), r.Uint64N(3))
				}
			}
			for item := range p.c.All() {
				p.delete(item.ID)
				_, ok := p.c.Get(item.ID)
				require.False(t, ok)
			}
			p.check()
			p.query("", 1)
		})
	}
}

func FuzzCatalog(f *testing.F) {
	f.Add("Apple iPhone 15,apple pie,,苹果手机,apple pie", "aple")
	f.Fuzz(func(t *testing.T, titles, query string) {
		p := &catalogPair{t: t}
		for i, title := range strings.Split(titles[:min(len(titles), 200)], ",") {
			p.set(i%7, title, uint64(i%2))
		}
		p.reload()
		p.check()
		p.c.Search(query, 4, nil)
		if query = query[:min(len(query), 30)]; len(strings.Fields(queryForm(query))) <= 3 { // else the model is too slow
			p.query(query, 4)
		}
	})
}

func TestCatalogLimits(t *testing.T) {
	var c Catalog[string]
	require.Nil(t, c.Complete("", 1, 5))
	var title strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&title, "w%05d ", i)
	}
	base := heapInUse()
	c.Set("long", title.String(), math.MaxUint64-1)
	require.Less(t, heapInUse()-base, int64(3*title.Len()))
	runtime.KeepAlive(&title)
	require.Len(t, c.Complete("w00063 w00064", 0, 5), 1)
	require.Empty(t, c.Complete("w00064", 0, 5))
	require.Nil(t, c.Complete("w", -1, 5))
	require.Nil(t, c.Complete("w", 0, 0))
	weight, _ := c.Add("long", 5)
	require.Equal(t, uint64(math.MaxUint64), weight)
}

func TestCatalogGivesMemoryBack(t *testing.T) {
	if testing.Short() {
		t.Skip("measures a large catalog")
	}
	const n = 30_000
	var c Catalog[int]
	base := heapInUse()
	for id := range n {
		c.Set(id, fmt.Sprint("item ", id), 0)
	}
	for id := range n - 1 {
		c.Delete(id)
	}
	require.Less(t, heapInUse()-base, int64(2*n))
	require.Equal(t, 1, c.Len())
}

// A search never sees a title half changed.
func TestCatalogSharedByGoroutines(t *testing.T) {
	var c Catalog[int]
	var wg sync.WaitGroup
	for id := range 3 {
		c.Set(id, "red shoe", 0)
	}
	for id := range 3 {
		wg.Go(func() {
			for i := range 300 {
				c.Set(id, fmt.Sprint("size ", i, " shoe"), 0)
				c.Add(id, 1)
				found := map[int]bool{}
				for _, r := range c.Complete("sheo", 1, 5) {
					found[r.ID] = true
				}
				if _, ok := c.Get(id); !ok || len(c.Search("sheo", 5, nil)) != 3 || len(found) != 3 || c.Len() != 3 {
					t.Errorf("found %v", slices.Collect(maps.Keys(found)))
				}
			}
		})
	}
	wg.Wait()
}
