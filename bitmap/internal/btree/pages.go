package btree

import (
	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// A leaf holds many pages, since pages are found far more often than made.
const maxLeafPages = 512

var pageKind = &kind[page.Page]{maxLeafPages, func(p *page.Page) uint64 { return p.Base }}

// Pages holds pages in order. A pointer to one of them is valid until a page
// is inserted or deleted.
type Pages struct{ Tree[page.Page] }

// LikelyLeaf returns the pages of a leaf that is likely to cover base.
func (t *Pages) LikelyLeaf(base uint64) []page.Page {
	n := &t.Tree
	for n.inner != nil {
		n = &n.inner.children[n.inner.guess(base)]
	}
	return n.items
}

// InPlace returns the page of the block at base if its number gives its
// place among the pages, as it does where every block has one. Otherwise it
// returns nil. With LikelyLeaf it is a short cut for Find that inlines.
func InPlace(pages []page.Page, base uint64) *page.Page {
	if len(pages) > 0 {
		if i := (base - pages[0].Base) >> page.BlockBits; i < uint64(len(pages)) && pages[i].Base == base {
			return &pages[i]
		}
	}
	return nil
}

// Find returns the page of the block at base, or nil.
func (t *Pages) Find(base uint64) *page.Page {
	pages := t.items
	if t.inner != nil { // most sets are spared the call
		pages = t.leaf(base).items
	}
	if i := PagesBelow(pages, base); i < len(pages) && pages[i].Base == base {
		return &pages[i]
	}
	return nil
}

// PagesBelow returns how many of the pages are for blocks below base.
func PagesBelow(pages []page.Page, base uint64) int {
	n := len(pages)
	if n == 0 || base < pages[0].Base {
		return 0
	}
	first, last := pages[0].Base, pages[n-1].Base
	if base >= last {
		return n - sorted.One(base == last)
	}
	// Each block with no page moves the answer back by one at most, so only
	// that many places need searching.
	holes := (last-first)>>page.BlockBits - uint64(n-1)
	size := int(min(holes+1, uint64(n)))
	i := min(int(max((base-first)>>page.BlockBits, holes)-holes), n-size)
	for size > 1 {
		half := size >> 1
		i += half & -sorted.One(pages[i+half-1].Base < base)
		size -= half
	}
	return i
}

// PagesUpTo returns how many of the pages start at or below id.
func PagesUpTo(pages []page.Page, id uint64) int {
	i := PagesBelow(pages, page.BaseOf(id))
	return i + sorted.One(i < len(pages) && pages[i].Base <= id)
}

// UpTo returns the last page that starts at or below id, or nil.
func (t *Pages) UpTo(id uint64) *page.Page {
	pages, first, _ := t.span(id)
	if n := PagesUpTo(pages, id); n > 0 {
		return &pages[n-1]
	}
	if first == 0 {
		return nil
	}
	return t.UpTo(first - 1)
}

// Insert adds the page of a block that has none.
func (t *Pages) Insert(p page.Page) {
	leaf := t.leaf(p.Base)
	leaf.items = sorted.Insert(leaf.items, PagesBelow(leaf.items, p.Base), p)
	t.rebalance(p.Base, pageKind)
}

// Delete removes the pages that start from base to hi, and returns the number
// of their members.
func (t *Pages) Delete(base, hi uint64) (removed uint64) {
	for {
		pages, _, last := t.span(base)
		if i, j := PagesBelow(pages, base), PagesUpTo(pages, hi); i < j {
			removed += CountMembers(pages[i:j])
			t.leaf(base).items = sorted.Delete(pages, i, j)
			t.rebalance(base, pageKind)
		}
		if last >= hi {
			return removed
		}
		base = last + 1
	}
}

// CountMembers returns the number of IDs in the pages.
func CountMembers(pages []page.Page) (n uint64) {
	for i := range pages {
		n += uint64(pages[i].Count)
	}
	return n
}
