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
	if b.parts() < a.parts() {
		a, b = b, a
	}
	if a.parts() > fewParts {
		return countSharedByWalk(a, b, enough)
	}
	for _, id := range a.loose.items {
		if b.marks&mark(id) != 0 {
			n += uint64(one(b.Contains(id)))
		}
	}
	for i := 0; i < len(a.pages.items) && n < enough; i++ {
		if p := &a.pages.items[i]; b.marks&mark(p.base) != 0 {
			n += p.countShared(b.block(p.base))
		}
	}
	return n
}

// fewParts are quicker to look up one by one than to walk beside another set's.
// They fit in the roots of the trees.
const fewParts = maxLeafIDs/2 - 1

// parts returns about how many loose IDs and pages the set has.
func (b *Bitmap) parts() int { return b.loose.roughLen() + b.pages.roughLen() }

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
