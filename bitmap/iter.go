package bitmap

import (
	"iter"
	"math"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// All yields the IDs in increasing order, in O(n) time.
//
// The loop body may change b. An ID that is in the set throughout is yielded
// once. One that is added or removed ahead of the loop may or may not be.
func (b *Bitmap) All() iter.Seq[uint64] { return b.From(0) }

// From yields the IDs that are at least id, in increasing order. It takes
// O(log n) time to start, wherever that is. The loop body may change b, as with
// [Bitmap.All].
func (b *Bitmap) From(id uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		var w batch
		for w.next = id; !w.done; {
			ids, base, offsets := w.forward(b)
			for _, id := range ids {
				if !yield(id) {
					return
				}
			}
			for _, off := range offsets {
				if !yield(base + uint64(off)) {
					return
				}
			}
		}
	}
}

// Backward is [Bitmap.From] in reverse: it yields the IDs that are at most id,
// in decreasing order. Pass math.MaxUint64 for them all.
func (b *Bitmap) Backward(id uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		var w batch
		for w.next = id; !w.done; {
			ids, base, offsets := w.backward(b)
			for i := len(ids) - 1; i >= 0; i-- {
				if !yield(ids[i]) {
					return
				}
			}
			for i := len(offsets) - 1; i >= 0; i-- {
				if !yield(base + uint64(offsets[i])) {
					return
				}
			}
		}
	}
}

const (
	batchIDs     = 96
	batchOffsets = 640
	fewOffsets   = 32 // too few to end a batch for
)

// A batch is a copy of the next few members of a set. Between batches a loop
// remembers only an ID, so the set may change.
type batch struct {
	next    uint64
	done    bool
	ids     [batchIDs]uint64
	offsets [batchOffsets + page.Slack]uint16
}

// forward returns some whole IDs, and then some offsets in the block at base.
// Either or both may be empty.
func (w *batch) forward(b *Bitmap) (ids []uint64, base uint64, offsets []uint16) {
	ids = w.ids[:0]
	for sc := b.scan(w.next); ; {
		p := sc.next()
		if p.page == nil {
			if w.done = len(p.ids) == 0; w.done {
				return ids, 0, nil
			}
			if room := cap(ids) - len(ids); len(p.ids) > room {
				w.next = p.ids[room]
				return append(ids, p.ids[:room]...), 0, nil
			}
			ids = append(ids, p.ids...)
			continue
		}
		base = p.page.Base
		from := uint16(max(w.next, base))
		offsets = p.page.List(w.offsets[:], from)
		switch n := len(offsets); {
		case n >= batchOffsets && offsets[n-1] < page.MaxOffset && int(offsets[n-1]) >= int(from)+n-1:
			// The last test fails only on a damaged view, where the loop would never end.
			w.next = base + uint64(offsets[n-1]) + 1
			return ids, base, offsets
		case n > min(cap(ids)-len(ids), fewOffsets):
			w.next = sc.base()
			w.done = w.next == end
			return ids, base, offsets
		}
		for _, off := range offsets {
			ids = append(ids, base+uint64(off))
		}
	}
}

// backward returns some loose IDs or some offsets in the block at base, in
// increasing order. Both may be empty.
func (w *batch) backward(b *Bitmap) (ids []uint64, base uint64, offsets []uint16) {
	b = b.orEmpty()
	ids, p := b.loose.UpTo(w.next), b.pages.UpTo(w.next)
	if p != nil {
		ids = ids[sorted.CountBelow(ids, p.Base):]
	}
	var least uint64 // nothing from here to w.next is left to yield
	switch {
	case len(ids) > 0:
		ids = w.ids[:copy(w.ids[:], ids[max(len(ids)-batchIDs, 0):])]
		least = ids[0]
	case p != nil:
		base, least = p.Base, p.Base
		last := uint16(min(w.next, base+page.MaxOffset))
		n := min(p.Rank(last), int(last)+1)
		if n > batchOffsets {
			// The minimum matters only on a damaged view, where the loop would never end.
			least += uint64(min(p.Select(n-batchOffsets), last-(batchOffsets-1)))
		}
		offsets = p.List(w.offsets[:], uint16(least))
		offsets = offsets[:min(n, batchOffsets, len(offsets))]
	}
	w.next = least - 1
	w.done = w.next == math.MaxUint64
	return ids, base, offsets
}

// blocks yields each block as a page in its smallest form, which is valid until
// the next. The loop body must not change b.
func (b *Bitmap) blocks(yield func(page.Page) bool) {
	s := page.NewScratch()
	defer s.Release()
	sc := b.scan(0)
	for base := sc.base(); base != end; base = sc.base() {
		p := *sc.block(base).asPage(s)
		if s.Optimize(&p); p.Count > 0 && !yield(p) {
			return
		}
	}
}
