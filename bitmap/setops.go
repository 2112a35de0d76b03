package bitmap

import (
	"math"
	"slices"
)

// lopsided is how many times larger than another a set must be before it is
// quicker to search it for each of the other's IDs than to walk both.
const lopsided = 16

// Or adds the IDs of o to b. Its time follows the size of o, so the union of
// many sets takes time in proportion to their total. Like the other set
// operations it only reads o, keeps none of o's memory, and allows o to be b.
func (b *Bitmap) Or(o *Bitmap) {
	if b != o {
		b.apply(o, or)
	}
}

// Xor leaves in b the IDs that are in just one of b and o. Its time follows
// the size of o.
func (b *Bitmap) Xor(o *Bitmap) {
	if b == o {
		b.Clear()
		return
	}
	b.apply(o, xor)
}

// And removes from b the IDs that are not in o. Its time follows the size
// of b.
func (b *Bitmap) And(o *Bitmap) {
	if b != o {
		b.filter(o, and)
	}
}

// AndNot removes from b the IDs that are in o. Its time follows the size of
// the smaller set.
func (b *Bitmap) AndNot(o *Bitmap) {
	switch {
	case b == o:
		b.Clear()
	case o.Count() < b.Count()/lopsided:
		b.apply(o, andNot)
	default:
		b.filter(o, andNot)
	}
}

// AndCount returns the number of IDs that are in both b and o, and changes
// neither. Its time follows the size of the smaller set, and it allocates
// nothing. The union has b.Count() + o.Count() - b.AndCount(o) IDs.
func (b *Bitmap) AndCount(o *Bitmap) uint64 {
	if o.Count() < b.Count() {
		b, o = o, b
	}
	var n uint64
	var shared [maxNode]uint64
	for ids := range b.loose.between(0, math.MaxUint64) {
		n += uint64(len(o.sift(shared[:0], ids, true)))
	}
	if b.pages != nil {
		n += b.andCountPages(o)
	}
	return n
}

func (b *Bitmap) andCountPages(o *Bitmap) (n uint64) {
	var s scratch
	for p := range b.pages.all() {
		if q := o.pages.find(p.base); q != nil {
			n += uint64(p.andCount(q, &s))
			continue
		}
		for _, id := range o.loose.block(p.base) {
			n += uint64(one(p.contains(uint16(id))))
		}
	}
	return n
}

// Equal reports whether b and o hold the same IDs. It costs at most what
// AndCount does.
func (b *Bitmap) Equal(o *Bitmap) bool {
	return b.Count() == o.Count() && b.AndCount(o) == b.Count()
}

// apply carries out an operation that leaves b alone where o is empty.
func (b *Bitmap) apply(o *Bitmap, op op) {
	if o.pages != nil {
		b.applyPages(o, op)
	}
	oneByOne := o.loose.len <= max(b.loose.len/lopsided, maxLoose)
	var rest []uint64
	if !oneByOne {
		rest = make([]uint64, 0, o.loose.len)
	}
	for ids := range o.loose.between(0, math.MaxUint64) {
		for _, id := range ids {
			switch {
			case !oneByOne && b.pages.find(baseOf(id)) == nil:
				rest = append(rest, id)
			case op == or:
				b.Add(id)
			case !b.Remove(id) && op == xor:
				b.Add(id)
			}
		}
	}
	if len(rest) > 0 {
		b.setLoose(merge(make([]uint64, b.loose.len+len(rest)), b.loose.flatten(), rest, op))
	}
}

func (b *Bitmap) applyPages(o *Bitmap, op op) {
	var s scratch
	for q := range o.pages.all() {
		p := b.pages.find(q.base)
		if p == nil {
			if len(b.loose.block(q.base)) == 0 {
				if op.keeps(rightOnly) {
					b.addPage(q.clone())
				}
				continue
			}
			p = b.gather(q.base)
		}
		b.combine(p, q, op, &s)
		if p.len < minPage {
			b.scatter(p)
		}
	}
}

// combine applies op to one of b's pages and keeps the count in step.
func (b *Bitmap) combine(p, q *page, op op, s *scratch) {
	b.pages.count -= uint64(p.len)
	p.combine(q, op, s)
	b.pages.count += uint64(p.len)
}

// filter carries out an operation that adds nothing to b.
func (b *Bitmap) filter(o *Bitmap, op op) {
	kept := make([]uint64, 0, b.loose.len)
	for ids := range b.loose.between(0, math.MaxUint64) {
		kept = o.sift(kept, ids, op.keeps(both))
	}
	if b.pages != nil {
		freed := b.filterPages(o, op)
		kept = merge(make([]uint64, len(kept)+len(freed)), kept, freed, or)
	}
	b.loose = buildTree(kept)
}

// filterPages filters b's pages, gives up those that are left with few IDs,
// and returns those IDs in order.
func (b *Bitmap) filterPages(o *Bitmap, op op) (freed []uint64) {
	var s scratch
	var offsets [maxLoose]uint16
	var kept []*page
	for p := range b.pages.all() {
		q := o.pages.find(p.base)
		if q == nil {
			ids := o.loose.block(p.base)
			q = &page{offsets: appendOffsets(offsets[:0], ids), len: len(ids)}
		}
		b.combine(p, q, op, &s)
		if p.len >= minPage {
			kept = append(kept, p)
			continue
		}
		for _, off := range p.offsets {
			freed = append(freed, p.base+uint64(off))
		}
	}
	if len(kept) < b.pages.len() {
		b.pages = nil
		for _, p := range kept {
			b.addPage(p)
		}
	}
	return freed
}

// sift appends those of the sorted ids whose presence in b is as wanted.
func (b *Bitmap) sift(dst, ids []uint64, want bool) []uint64 {
	n := len(dst)
	dst = slices.Grow(dst, len(ids))[:n+len(ids)]
	for len(ids) > 0 {
		// One descent of the tree serves all the IDs that its leaf covers.
		leaf, last := b.loose.leaf(ids[0])
		covered := countUpTo(ids, last)
		for _, id := range ids[:covered] {
			var found bool
			if p := b.pages.find(baseOf(id)); p != nil {
				found = p.contains(uint16(id))
			} else {
				found = has(leaf, id)
			}
			dst[n] = id
			n += one(found == want)
		}
		ids = ids[covered:]
	}
	return dst[:n]
}
