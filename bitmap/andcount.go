package bitmap

import (
	"math"

	"github.com/sysalgo/sysalgo/bitmap/internal/btree"
	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// AndCount returns the number of IDs that are in both b and o, and changes
// neither. Its time follows the size of the smaller set, and it allocates
// nothing.
func (b *Bitmap) AndCount(o *Bitmap) uint64 { return countShared(b, o, math.MaxUint64) }

// Intersects reports whether b and o share an ID. It works as AndCount does, but stops
// at the first shared ID.
func (b *Bitmap) Intersects(o *Bitmap) bool { return countShared(b, o, 1) > 0 }

// Equal reports whether b and o hold the same IDs. It costs at most what
// AndCount does.
func (b *Bitmap) Equal(o *Bitmap) bool {
	return b.Count() == o.Count() && b.AndCount(o) == b.Count()
}

// countShared counts the IDs that are in both sets. It may stop at enough.
func countShared(a, b *Bitmap, enough uint64) (n uint64) {
	if a == nil || b == nil || a.mask&b.mask == 0 {
		return 0
	}
	if !a.small() || !b.small() {
		return countSharedByScanners(a, b, enough)
	}
	// Plain loops over so few parts end before scanners would have started.
	inA, inB := a.loose.Leaf(), b.loose.Leaf()
	x, y := inA, inB
	if len(y) < len(x) {
		x, y = y, x
	}
	mask := a.mask & b.mask
	for _, id := range x {
		if mask&maskOf(id) != 0 {
			y = dropBelow(y, id)
			n += uint64(sorted.One(len(y) > 0 && y[0] == id))
		}
	}
	ps, qs := a.pages.Leaf(), b.pages.Leaf()
	if len(ps) > 0 {
		n += countInPages(ps, inB, mask)
	}
	if len(qs) > 0 {
		n += countInPages(qs, inA, mask)
	}
	if len(qs) < len(ps) {
		ps, qs = qs, ps
	}
	for i := 0; i < len(ps) && n < enough; i++ {
		if qs = dropPagesBelow(qs, ps[i].Base); len(qs) > 0 && qs[0].Base == ps[i].Base {
			n += uint64(ps[i].AndCount(&qs[0]))
		}
	}
	return n
}

// small reports whether the loose IDs, and the pages, are one short slice each.
func (b *Bitmap) small() bool {
	return b.loose.Flat() && b.pages.Flat() && len(b.pages.Leaf()) <= btree.MaxLeafIDs
}

func dropBelow(ids []uint64, id uint64) []uint64 {
	i := 0
	for i < len(ids) && ids[i] < id {
		i++
	}
	return ids[i:]
}

// countInPages counts the members of pages that are among the sorted ids.
func countInPages(pages []page.Page, ids []uint64, mask uint64) (n uint64) {
	for _, id := range ids {
		if mask&maskOf(id) == 0 {
			continue
		}
		if pages = dropPagesBelow(pages, page.BaseOf(id)); len(pages) == 0 {
			break
		}
		if p := &pages[0]; p.Base <= id && p.Spans(uint16(id), uint16(id)) {
			n += uint64(sorted.One(p.Contains(uint16(id))))
		}
	}
	return n
}

func dropPagesBelow(pages []page.Page, base uint64) []page.Page {
	i := 0
	for i < len(pages) && pages[i].Base < base {
		i++
	}
	return pages[i:]
}

func countSharedByScanners(a, b *Bitmap, enough uint64) (n uint64) {
	x, y := a.scan(0), b.scan(0)
	for n < enough {
		switch p, q, ok := nextPair(x, y, sorted.And); {
		case !ok:
			return n
		case p.page != nil:
			n += countInPage(p.page, q)
		case q.page != nil:
			n += countInPage(q.page, p)
		default:
			n += uint64(sorted.CountCommon(p.ids, q.ids))
		}
	}
	return n
}

// countInPage returns how many of p's members are in q, a part of its block.
func countInPage(p *page.Page, q part) (n uint64) {
	if q.page != nil {
		return uint64(p.AndCount(q.page))
	}
	for _, id := range q.ids {
		n += uint64(sorted.One(p.Contains(uint16(id))))
	}
	return n
}
