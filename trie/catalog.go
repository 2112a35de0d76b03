package trie

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sysalgo/sysalgo/trie/internal/ranked"
)

// A Catalog is a search box. It holds weighted titles by ID, and finds them by
// their words: "15 iphnoe" finds "Apple iPhone 15".
//
// It compares text as [Fold] does, and takes any run of spaces and punctuation
// as one space. In Chinese, Japanese and Thai, which have no spaces, every
// character starts a word, and so does every symbol, such as + or an emoji.
// A title is found by its first 64 words. Memory is in proportion to the title's
// bytes plus those words.
//
// The zero Catalog is empty and ready to use. Goroutines may share it. A search or
// a save sees the items of one moment, and does not hold up changes. A Catalog
// must not be copied after first use.
type Catalog[K comparable] struct {
	byPointer
	// A title is in the tree once for each word. Those keys are the ends of one string.
	titles ranked.Shared[*item[K]]

	mu        sync.RWMutex // guards the fields below, and keeps titles in step with them
	items     map[K]*item[K]
	mostItems int    // the size that the map has grown to
	serial    uint64 // counts the titles given; it tags their keys, to tell equal titles apart
}

// An item never changes, since readers may hold it.
type item[K comparable] struct {
	id  K
	key string // from the first word
}

func newItem[K comparable](id K, title string, serial uint64) *item[K] {
	form := appendTitleForm(make([]byte, 0, ranked.StackKey), title)
	return &item[K]{id, ranked.TaggedKey(form, title, serial)}
}

// isWhole reports whether e is the entry for the first word of its title.
func isWhole[K comparable](e *ranked.Entry[*item[K]]) bool { return len(e.Key) == len(e.Value.key) }

// A Result is an item of a [Catalog]. Results come by fewest edits, then greatest
// weight, then titles that have the accents that were typed, then title in byte order.
// Of two IDs with one title, the first to get it comes first.
type Result[K comparable] struct {
	ID     K
	Title  string // as it was given, not folded
	Weight uint64
	Edits  int // between the folded query and the nearest match in the folded title
}

func result[K comparable](e *ranked.Entry[*item[K]], edits int) Result[K] {
	return Result[K]{e.Value.id, e.Word(), e.Weight, edits}
}

// Len returns the number of items, in constant time.
func (c *Catalog[K]) Len() int {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return len(c.items)
}

// Get returns the item with the given ID, and whether it is present.
func (c *Catalog[K]) Get(id K) (Result[K], bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	it := c.items[id]
	if it == nil {
		return Result[K]{}, false
	}
	v := c.titles.Read()
	defer v.Done()
	return result(ranked.Find(&v.Tree, it.key), 0), true
}

func (c *Catalog[K]) write(change func(*ranked.Tree[*item[K]])) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.titles.Write(change)
}

// Set gives id a title and a weight, in the place of any that it had. Like Add
// and Delete, it follows one path for each word of the title.
func (c *Catalog[K]) Set(id K, title string, weight uint64) {
	c.write(func(t *ranked.Tree[*item[K]]) {
		old := c.items[id]
		if old != nil && ranked.Find(t, old.key).Word() == title {
			old.setKeys(t, weight)
			return
		}
		c.serial++
		it := newItem(id, title, c.serial)
		it.setKeys(t, weight)
		if old != nil {
			old.deleteKeys(t)
		}
		if c.items == nil {
			c.items = map[K]*item[K]{}
		}
		c.items[id] = it
		c.mostItems = max(c.mostItems, len(c.items))
	})
}

// Add raises the weight of id by delta, and returns the new weight, which stops
// at [math.MaxUint64]. If id is absent it does nothing, and returns false.
func (c *Catalog[K]) Add(id K, delta uint64) (weight uint64, ok bool) {
	c.write(func(t *ranked.Tree[*item[K]]) {
		if it := c.items[id]; it != nil {
			weight, ok = addWeight(ranked.Find(t, it.key).Weight, delta), true
			it.setKeys(t, weight)
		}
	})
	return weight, ok
}

// Delete removes id, frees its memory and reports whether it was present.
func (c *Catalog[K]) Delete(id K) (present bool) {
	c.write(func(t *ranked.Tree[*item[K]]) {
		it := c.items[id]
		if present = it != nil; !present {
			return
		}
		it.deleteKeys(t)
		if delete(c.items, id); len(c.items) <= c.mostItems/4 { // a map never shrinks by itself
			c.items, c.mostItems = maps.Collect(maps.All(c.items)), len(c.items)
		}
	})
	return present
}

func (it *item[K]) setKeys(t *ranked.Tree[*item[K]], weight uint64) {
	for start := range wordStarts(ranked.FormOf(it.key)) {
		ranked.Set(t, it.key[start:], weight, it)
	}
}

func (it *item[K]) deleteKeys(t *ranked.Tree[*item[K]]) {
	for start := range wordStarts(ranked.FormOf(it.key)) {
		ranked.Delete(t, it.key[start:])
	}
}

// All yields every item, by title in byte order. It lists the items when the
// loop starts, in O(n log n) time and O(n) memory, so the loop may change the
// Catalog and does not see the changes.
func (c *Catalog[K]) All() iter.Seq[Result[K]] {
	return func(yield func(Result[K]) bool) {
		type listed struct {
			Result[K]
			key string
		}
		var items []listed
		v := c.titles.Read()
		for e := range v.All() {
			if isWhole(e) {
				items = append(items, listed{result(e, 0), e.Key})
			}
		}
		v.Done()
		slices.SortFunc(items, func(a, b listed) int {
			// The keys of equal titles differ only in their tags.
			return cmp.Or(strings.Compare(a.Title, b.Title), strings.Compare(a.key, b.key))
		})
		for _, it := range items {
			if !yield(it.Result) {
				return
			}
		}
	}
}

// Complete returns the best k items whose titles have, from the start of a
// word, something within maxEdits edits of prefix. Each ID comes once. Unlike
// [Catalog.Search], it needs the words of prefix to follow one another in the
// title, in that order.
//
// With no edits it costs about what [Dict.Complete] does. Edits, limits and
// their costs are as for [Dict.CompleteFuzzy].
func (c *Catalog[K]) Complete(prefix string, maxEdits, k int) []Result[K] {
	form := queryForm(prefix)
	v := c.titles.Read()
	defer v.Done()
	return preferTyped(prefix, k, func(k int) []Result[K] {
		q := ranked.Query{Form: form, Completes: true, MaxEdits: maxEdits, K: k}
		hits := v.Search(make([]ranked.Hit[*item[K]], 0, usualResults), q)
		found := slices.Grow([]Result[K](nil), len(hits))
		for _, hit := range hits {
			found = append(found, result(hit.Entry, hit.Edits))
		}
		return found
	}, func(r Result[K]) Suggestion { return Suggestion{r.Title, r.Weight, r.Edits} })
}
