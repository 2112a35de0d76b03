package trie

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/sysalgo/sysalgo/trie/internal/ranked"
)

// A Catalog holds weighted titles by ID, and finds them from the start of any
// word: "iphone 1" finds "Apple iPhone 15". It compares text as [Fold] does.
//
// A word starts after a space, and at a letter or digit that follows
// punctuation or a symbol. In Chinese, Japanese and Thai, which have no spaces,
// every character starts one. Only the first 64 words of a title are places to
// start from, but a match may run on to its end. Memory is in proportion to
// the title's bytes plus those words.
//
// The zero Catalog is empty and ready to use. Goroutines may share it as they
// do a [Dict]. It must not be copied after first use.
type Catalog[K comparable] struct {
	// A title is in the tree once for each word. Those keys are the ends of one string.
	titles ranked.Shared[*item[K]]
	count  atomic.Int64 // len(items), for readers

	// Only a writer of titles uses these.
	items map[K]*item[K]
	added uint64 // tags the keys, to tell equal titles apart
}

// An item never changes, since readers may hold it.
type item[K comparable] struct {
	id  K
	key string // from the first word
}

// A Result is an item of a [Catalog]. A search returns them by fewest edits,
// then greatest weight, then title in byte order, and then in the order in which
// they were given that title.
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
func (c *Catalog[K]) Len() int { return int(c.count.Load()) }

// Set gives id a title and a weight, in the place of any that it had. Like Add
// and Delete, it follows one path for each word of the title.
func (c *Catalog[K]) Set(id K, title string, weight uint64) {
	form := Fold(title)
	c.titles.Write(func(t *ranked.Tree[*item[K]]) {
		it := c.items[id]
		if it != nil && ranked.Find(t, it.key).Word() != title {
			it.unfile(t)
			it = nil
		}
		if it == nil {
			if c.items == nil {
				c.items = map[K]*item[K]{}
			}
			c.added++
			it = &item[K]{id, ranked.TaggedKey(form, title, c.added)}
			c.items[id] = it
			c.count.Store(int64(len(c.items)))
		}
		it.file(t, weight)
	})
}

// Add raises the weight of id by delta, and returns the new weight, which stops
// at [math.MaxUint64]. If id is absent it does nothing, and returns false.
func (c *Catalog[K]) Add(id K, delta uint64) (weight uint64, ok bool) {
	c.titles.Write(func(t *ranked.Tree[*item[K]]) {
		if it := c.items[id]; it != nil {
			weight, ok = addWeight(ranked.Find(t, it.key).Weight, delta), true
			it.file(t, weight)
		}
	})
	return weight, ok
}

// Delete removes id, and reports whether it was present.
func (c *Catalog[K]) Delete(id K) (present bool) {
	c.titles.Write(func(t *ranked.Tree[*item[K]]) {
		if it := c.items[id]; it != nil {
			it.unfile(t)
			delete(c.items, id)
			c.count.Store(int64(len(c.items)))
			present = true
		}
	})
	return present
}

func (it *item[K]) file(t *ranked.Tree[*item[K]], weight uint64) {
	for start := range wordStarts(ranked.FormOf(it.key)) {
		ranked.Set(t, it.key[start:], weight, it)
	}
}

func (it *item[K]) unfile(t *ranked.Tree[*item[K]]) {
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
			if len(e.Key) == len(e.Value.key) {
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
// word, something within maxEdits edits of prefix. Each ID comes once. The
// words of prefix must follow one another in the title, in that order.
//
// With no edits it costs about what [Dict.Complete] does. Edits, limits and
// their costs are as for [Dict.CompleteFuzzy].
func (c *Catalog[K]) Complete(prefix string, maxEdits, k int) []Result[K] {
	prefix = Fold(prefix)
	v := c.titles.Read()
	defer v.Done()
	return results(v.Complete(make([]ranked.Hit[*item[K]], 0, usualResults), prefix, maxEdits, k), result[K])
}
