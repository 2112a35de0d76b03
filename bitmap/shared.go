package bitmap

import "math"

// AndCount returns the number of IDs that are in both b and o, and changes
// neither. Its time follows the size of the smaller set, and it allocates
// nothing.
func (b *Bitmap) AndCount(o *Bitmap) uint64 { return countShared(b, o, math.MaxUint64) }

// Intersects reports whether b and o share an ID. It is an AndCount that stops
// at the first.
func (b *Bitmap) Intersects(o *Bitmap) bool { return countShared(b, o, 1) > 0 }

// Equal reports whether b and o hold the same IDs. It costs at most what
// AndCount does.
func (b *Bitmap) Equal(o *Bitmap) bool {
	return b.Count() == o.Count() && b.AndCount(o) == b.Count()
}

// countShared counts the IDs that are in both sets. It may stop at enough.
func countShared(a, b *Bitmap, enough uint64) (n uint64) {
	if a == nil || b == nil || a.marks&b.marks == 0 {
		return 0
	}
	if !a.small() || !b.small() {
		return countSharedByWalk(a, b, enough)
	}
	// Plain scans of so few parts are over before a walk would have started.
	x, y := a.loose.items, b.loose.items
	if len(y) < len(x) {
		x, y = y, x
	}
	marks := a.marks & b.marks
	for _, id := range x {
		if marks&mark(id) != 0 {
			y = dropBelow(y, id)
			n += uint64(one(len(y) > 0 && y[0] == id))
		}
	}
	ps, qs := a.pages.items, b.pages.items
	if len(ps) > 0 {
		n += countInPages(ps, b.loose.items, marks)
	}
	if len(qs) > 0 {
		n += countInPages(qs, a.loose.items, marks)
	}
	if len(qs) < len(ps) {
		ps, qs = qs, ps
	}
	for i := 0; i < len(ps) && n < enough; i++ {
		if qs = dropPagesBelow(qs, ps[i].base); len(qs) > 0 && qs[0].base == ps[i].base {
			n += uint64(ps[i].andCount(&qs[0]))
		}
	}
	return n
}

// small reports whether the loose IDs, and the pages, are one short slice each.
func (b *Bitmap) small() bool {
	return b.loose.inner == nil && b.pages.inner == nil && len(b.pages.items) <= maxLeafIDs
}

func dropBelow(ids []uint64, id uint64) []uint64 {
	i := 0
	for i < len(ids) && ids[i] < id {
		i++
	}
	return ids[i:]
}

// countInPages counts the members of pages that are among the sorted ids.
func countInPages(pages []page, ids []uint64, marks uint64) (n uint64) {
	for _, id := range ids {
		if marks&mark(id) == 0 {
			continue
		}
		if pages = dropPagesBelow(pages, baseOf(id)); len(pages) == 0 {
			break
		}
		if p := &pages[0]; p.base <= id && p.spans(uint16(id), uint16(id)) {
			n += uint64(one(p.contains(uint16(id))))
		}
	}
	return n
}

func dropPagesBelow(pages []page, base uint64) []page {
	i := 0
	for i < len(pages) && pages[i].base < base {
		i++
	}
	return pages[i:]
}

func countSharedByWalk(a, b *Bitmap, enough uint64) (n uint64) {
	x, y := a.cursor(0), b.cursor(0)
	for n < enough {
		switch p, q, ok := nextPair(x, y, and); {
		case !ok:
			return n
		case p.page != nil:
			n += p.page.countShared(q)
		case q.page != nil:
			n += q.page.countShared(p)
		default:
			n += uint64(countCommon(p.ids, q.ids))
		}
	}
	return n
}

// countShared returns how many of p's members are in q, a part of its block.
func (p *page) countShared(q part) (n uint64) {
	if q.page != nil {
		return uint64(p.andCount(q.page))
	}
	for _, id := range q.ids {
		n += uint64(one(p.contains(uint16(id))))
	}
	return n
}
