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
	if a.loose.inner != nil || a.pages.inner != nil || b.loose.inner != nil || b.pages.inner != nil {
		return countSharedByWalk(a, b, enough)
	}
	// Each tree is one short slice, so a walk would take longer to start than this.
	if len(b.loose.items)+len(b.pages.items) < len(a.loose.items)+len(a.pages.items) {
		a, b = b, a
	}
	var q *page
	j, others, base := 0, b.loose.items, end
	for _, id := range a.loose.items {
		if b.marks&mark(id) == 0 {
			continue
		}
		for j < len(others) && others[j] < id {
			j++
		}
		if j < len(others) && baseOf(others[j]) == baseOf(id) {
			n += uint64(one(others[j] == id))
			continue
		}
		if base != baseOf(id) && len(b.pages.items) > 0 {
			base, q = baseOf(id), b.pages.find(baseOf(id))
		}
		if q != nil {
			n += uint64(one(q.contains(uint16(id))))
		}
	}
	for i := 0; i < len(a.pages.items) && n < enough; i++ {
		if p := &a.pages.items[i]; b.marks&mark(p.base) != 0 {
			n += p.countShared(b.block(p.base))
		}
	}
	return n
}

// block returns the block at base.
func (b *Bitmap) block(base uint64) part {
	if p := b.pages.find(base); p != nil {
		return part{page: p}
	}
	return part{ids: b.loose.block(base)}
}

func countSharedByWalk(a, b *Bitmap, enough uint64) (n uint64) {
	x, y := a.cursor(0), b.cursor(0)
	for n < enough {
		switch p, q, ok := nextPair(&x, &y, and); {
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
