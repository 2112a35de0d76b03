package bitmap

// A leaf holds many pages, since pages are found far more often than made.
const maxLeafPages = 512

var tableShape = &shape[page]{maxLeafPages, func(p *page) uint64 { return p.base }}

// A table holds pages in order. A pointer to one of them is good until a page
// is inserted or deleted.
type table struct{ tree[page] }

// likelyPages returns the pages of a leaf that is likely to cover base.
func (t *table) likelyPages(base uint64) []page {
	n := &t.tree
	for n.inner != nil {
		n = &n.inner.kids[n.inner.guess(base)]
	}
	return n.items
}

// pageInPlace returns the page of the block at base if its number gives its
// place among the pages, as it does where every block has one. Otherwise it
// returns nil. With likelyPages it is a short cut for find that inlines.
func pageInPlace(pages []page, base uint64) *page {
	if len(pages) > 0 {
		if i := (base - pages[0].base) >> blockBits; i < uint64(len(pages)) && pages[i].base == base {
			return &pages[i]
		}
	}
	return nil
}

// find returns the page of the block at base, or nil.
func (t *table) find(base uint64) *page {
	pages := t.leaf(base).items
	if i := pagesBelow(pages, base); i < len(pages) && pages[i].base == base {
		return &pages[i]
	}
	return nil
}

// pagesBelow returns how many of the pages are for blocks below base.
func pagesBelow(pages []page, base uint64) int {
	n := len(pages)
	if n == 0 || base < pages[0].base {
		return 0
	}
	first, last := pages[0].base, pages[n-1].base
	if base >= last {
		return n - one(base == last)
	}
	// Each block with no page moves the answer back by one at most, so only
	// that many places need searching.
	holes := (last-first)>>blockBits - uint64(n-1)
	size := int(min(holes+1, uint64(n)))
	i := min(int(max((base-first)>>blockBits, holes)-holes), n-size)
	for size > 1 {
		half := size >> 1
		i += half & -one(pages[i+half-1].base < base)
		size -= half
	}
	return i
}

// pagesUpTo returns how many of the pages start at or below id.
func pagesUpTo(pages []page, id uint64) int {
	i := pagesBelow(pages, baseOf(id))
	return i + one(i < len(pages) && pages[i].base <= id)
}

// upTo returns the last page that starts at or below id, or nil.
func (t *table) upTo(id uint64) *page {
	pages, first, _ := t.span(id)
	if n := pagesUpTo(pages, id); n > 0 {
		return &pages[n-1]
	}
	if first == 0 {
		return nil
	}
	return t.upTo(first - 1)
}

// insert adds the page of a block that has none.
func (t *table) insert(p page) {
	leaf := t.leaf(p.base)
	leaf.items = insertAt(leaf.items, pagesBelow(leaf.items, p.base), p)
	t.mend(p.base, tableShape)
}

// delete removes the pages that start from base to hi, and returns the number
// of their members.
func (t *table) delete(base, hi uint64) (removed uint64) {
	for {
		pages, _, last := t.span(base)
		if i, j := pagesBelow(pages, base), pagesUpTo(pages, hi); i < j {
			removed += countPages(pages[i:j])
			t.leaf(base).items = deleteAt(pages, i, j)
			t.mend(base, tableShape)
		}
		if last >= hi {
			return removed
		}
		base = last + 1
	}
}

func countPages(pages []page) (n uint64) {
	for i := range pages {
		n += uint64(pages[i].count)
	}
	return n
}
