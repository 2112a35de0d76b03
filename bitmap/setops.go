package bitmap

import "math"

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
// of the smaller set.
func (b *Bitmap) And(o *Bitmap) {
	if b != o {
		b.rebuild(o.orEmpty(), and)
	}
}

// AndNot removes from b the IDs that are in o. Its time follows the size of
// the smaller set.
func (b *Bitmap) AndNot(o *Bitmap) {
	if b == o {
		b.Clear()
		return
	}
	b.apply(o, andNot)
}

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

// maxFew is the most IDs that are quicker to look up one by one than to start
// a walk for.
const maxFew = 8

// few returns all the IDs, if they are loose and no more than maxFew.
func (b *Bitmap) few() (ids []uint64, ok bool) {
	return b.loose.items, b.count <= maxFew && b.count == uint64(len(b.loose.items))
}

func bySize(a, b *Bitmap) (small, large *Bitmap) {
	if a, b = a.orEmpty(), b.orEmpty(); b.count < a.count {
		return b, a
	}
	return a, b
}

// countShared counts the IDs that are in both sets. It may stop at enough.
func countShared(a, b *Bitmap, enough uint64) (n uint64) {
	a, b = bySize(a, b)
	ids, ok := a.few()
	if !ok {
		return countSharedParts(a, b, enough)
	}
	for _, id := range ids {
		n += uint64(one(b.Contains(id)))
	}
	return n
}

func countSharedParts(a, b *Bitmap, enough uint64) (n uint64) {
	x, y := a.cursor(0), b.cursor(0)
	for n < enough {
		p, q, ok := nextPair(&x, &y, and)
		if p.page == nil {
			p, q = q, p
		}
		switch {
		case !ok:
			return n
		case p.page == nil:
			n += uint64(countCommon(p.ids, q.ids))
		case q.page != nil:
			n += uint64(p.page.andCount(q.page))
		default:
			for _, id := range q.ids {
				n += uint64(one(p.page.contains(uint16(id))))
			}
		}
	}
	return n
}

// combine adds the result of op on a and b. With consume, it takes over the
// memory of a's pages.
func (w *builder) combine(a, b *Bitmap, op op, consume bool) {
	x, y := a.cursor(0), b.cursor(0)
	for {
		p, q, ok := nextPair(&x, &y, op)
		switch {
		case !ok:
			return
		case p.page == nil && q.page == nil:
			w.addIDs(merge(w.merged[:], p.ids, q.ids, op))
		case p.empty():
			if op.keeps(rightOnly) {
				w.addCopy(q.page)
			}
		case q.empty() && !op.keeps(leftOnly):
		case q.empty() && consume:
			w.keep(p.page)
		case q.empty():
			w.addCopy(p.page)
		case consume && p.page != nil:
			right := w.operand(1, q)
			w.update(p.page, &right, op)
			w.keep(p.page)
		default:
			left, right := w.operand(0, p), w.operand(1, q)
			result := w.scratch.combine(&left, &right, op, w.bits)
			w.add(&result)
		}
	}
}

// rebuild carries out op by one walk over both sets.
func (b *Bitmap) rebuild(o *Bitmap, op op) {
	w := newBuilder()
	w.combine(b, o, op, true)
	*b = w.finish()
}

// apply carries out an op that leaves b alone where o is empty. It edits b in
// place, unless o has so many parts that a walk over both is quicker.
func (b *Bitmap) apply(o *Bitmap, op op) {
	o = o.orEmpty()
	if o.loose.roughLen()+o.pages.roughLen() > b.loose.roughLen()/lopsided+maxLoose*(b.pages.roughLen()+1) {
		b.rebuild(o, op)
		return
	}
	w := newBuilder()
	defer w.release()
	c := o.cursor(0)
	for p := c.next(); !p.empty(); p = c.next() {
		if p.page != nil {
			b.applyPage(p.page, op, &w.scratch)
		}
		for _, id := range p.ids {
			if op == or || !b.Remove(id) && op == xor {
				b.Add(id)
			}
		}
	}
}

// applyPage is apply for one page.
func (b *Bitmap) applyPage(q *page, op op, s *scratch) {
	p := b.pages.find(q.base)
	switch {
	case p != nil:
	case len(b.loose.block(q.base)) > 0:
		b.gather(q.base)
		p = b.pages.find(q.base)
	case op.keeps(rightOnly):
		var own page
		own.assign(*q)
		if b.count += uint64(q.count); q.count < minPage {
			b.scatter(own)
		} else {
			b.pages.insert(own)
		}
		return
	default:
		return
	}
	b.count -= uint64(p.count)
	s.update(p, q, op)
	if b.count += uint64(p.count); p.count < minPage {
		b.scatter(*p)
	}
}
