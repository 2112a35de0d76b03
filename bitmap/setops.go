package bitmap

import (
	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// Or adds the IDs of o to b. Its time follows the size of o, so the union of
// many sets takes time in proportion to their total. Like the other set
// operations it only reads o, keeps none of o's memory, and allows o to be b.
func (b *Bitmap) Or(o *Bitmap) {
	if b != o {
		b.apply(o, sorted.Or)
	}
}

// Xor leaves in b the IDs that are in just one of b and o. Its time follows
// the size of o.
func (b *Bitmap) Xor(o *Bitmap) {
	if b == o {
		b.Clear()
		return
	}
	b.apply(o, sorted.Xor)
}

// And removes from b the IDs that are not in o. Its time follows the size
// of the smaller set.
func (b *Bitmap) And(o *Bitmap) {
	if b != o {
		b.rebuild(o, sorted.And)
	}
}

// AndNot removes from b the IDs that are in o. Its time follows the size of
// the smaller set.
func (b *Bitmap) AndNot(o *Bitmap) {
	if b == o {
		b.Clear()
		return
	}
	b.apply(o, sorted.AndNot)
}

// combine adds the result of op on a and b. With consume, it takes over the
// memory of a's pages, and checks each page that comes from b, so that a damaged
// view cannot make a set that fails to save.
func (w *builder) combine(a, b *Bitmap, op sorted.Op, consume bool) {
	x, y := a.scan(0), b.scan(0)
	for {
		p, q, ok := nextPair(x, y, op)
		switch {
		case !ok:
			return
		case p.page == nil && q.page == nil:
			w.addIDs(sorted.Merge(w.merged[:], p.ids, q.ids, op))
		case p.empty() && !op.Keeps(sorted.RightOnly):
		case p.empty() && consume && q.page.Unchecked():
			checked := *q.page
			w.add(&checked)
		case p.empty():
			w.addCopy(q.page)
		case q.empty() && !op.Keeps(sorted.LeftOnly):
		case q.empty() && consume:
			w.keep(p.page)
		case q.empty():
			w.addCopy(p.page)
		case consume && p.page != nil:
			w.Update(p.page, q.asPage(w.Scratch), op)
			w.keep(p.page)
		default:
			var result page.Page
			w.Combine(&result, p.asPage(w.Scratch), q.asPage(w.Scratch), op)
			w.addResult(&result)
		}
	}
}

// rebuild carries out op by one walk over both sets.
func (b *Bitmap) rebuild(o *Bitmap, op sorted.Op) {
	w := newBuilder()
	w.combine(b, o, op, true)
	*b = w.finish()
}

// apply carries out an op that leaves b alone where o is empty. It edits b in
// place, unless o has so many parts that a walk over both is quicker.
func (b *Bitmap) apply(o *Bitmap, op sorted.Op) {
	o = o.orEmpty()
	if o.loose.ApproxLen()+o.pages.ApproxLen() > b.loose.ApproxLen()/sorted.SearchRatio+page.MaxLoose*(b.pages.ApproxLen()+1) {
		b.rebuild(o, op)
		return
	}
	s := page.NewScratch()
	defer s.Release()
	sc := o.scan(0)
	for p := sc.next(); !p.empty(); p = sc.next() {
		if p.page != nil {
			b.applyPage(p.page, op, s)
		}
		for _, id := range p.ids {
			if op == sorted.Or || !b.Remove(id) && op == sorted.Xor {
				b.Add(id)
			}
		}
	}
}

// applyPage is apply for one page.
func (b *Bitmap) applyPage(q *page.Page, op sorted.Op, s *page.Scratch) {
	p := b.pages.Find(q.Base)
	switch {
	case p != nil:
	case len(b.loose.Block(q.Base)) > 0:
		b.promote(q.Base)
		p = b.pages.Find(q.Base)
	case op.Keeps(sorted.RightOnly):
		b.insertCopy(*q, s)
		return
	default:
		return
	}
	b.count -= uint64(p.Count)
	s.Update(p, q, op)
	if b.count += uint64(p.Count); p.Count < page.MinCount {
		b.demote(*p)
	}
}

// insertCopy adds the members of p, in a block where b has none.
func (b *Bitmap) insertCopy(p page.Page, s *page.Scratch) {
	if p.Unchecked() {
		s.Optimize(&p)
	}
	b.count, b.mask = b.count+uint64(p.Count), b.mask|maskOf(p.Base)
	if p.Count < page.MinCount {
		b.addLoose(&p)
	} else {
		b.pages.Insert(p.Clone())
	}
}
