package bitmap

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
		b.rebuild(o, and)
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

// combine adds the result of op on a and b. With consume, it takes over the
// memory of a's pages.
func (w *builder) combine(a, b *Bitmap, op op, consume bool) {
	x, y := a.cursor(0), b.cursor(0)
	for {
		p, q, ok := nextPair(x, y, op)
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
			w.addResult(&result)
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
		own.assign(q)
		b.marks |= mark(q.base)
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
