package bitmap

import (
	"slices"
	"sync"

	"github.com/bits-and-blooms/bitset"
)

// Small pages that are built together share one allocation, a slab, which
// lives as long as any of them uses it.
const (
	maxSlab   = 2048 // entries of data in a slab
	maxInSlab = 512  // a page with more has its own memory
)

// A builder makes a set from blocks that come in increasing order, and gives
// each the form that suits it. Every bulk call goes through one.
type builder struct {
	scratch
	countOnly bool // the blocks are counted, and not kept
	count     uint64
	marks     uint64
	ids       treeBuilder[uint64]
	pages     treeBuilder[page]
	slab      []uint16                 // the data of the pages in inSlab, until sealSlab
	inSlab    []int                    // indexes into pages.items
	merged    [2*maxLeafIDs + 1]uint64 // two leaves of loose IDs
	few       [maxLoose + slack]uint16 // the members of a page that is given up
}

var builders = sync.Pool{New: func() any {
	return &builder{scratch: scratch{bits: bitset.MustNew(blockSize)}, slab: make([]uint16, 0, maxSlab)}
}}

// newBuilder returns an empty builder. End its use with finish or, if it was
// only scratch, with release.
func newBuilder() *builder { return builders.Get().(*builder) }

func (w *builder) release() { builders.Put(w) }

// finish returns the set.
func (w *builder) finish() Bitmap {
	w.sealSlab()
	b := Bitmap{looseIDs{w.ids.finish(looseShape)}, table{w.pages.finish(tableShape)}, w.count, w.marks}
	w.count, w.marks, w.countOnly = 0, 0, false
	w.release()
	return b
}

// addIDs adds whole blocks of sorted IDs.
func (w *builder) addIDs(ids []uint64) {
	if w.countOnly {
		w.count += uint64(len(ids))
		return
	}
	for len(ids) > 0 {
		n := countLoose(ids)
		if n > 0 {
			var marks uint64
			for _, id := range ids[:n] {
				marks |= mark(id)
			}
			w.ids.items = append(w.ids.items, ids[:n]...)
			w.addedLoose(n, marks)
		} else {
			n = countInBlock(ids)
			p := w.pageOf(ids[:n])
			w.add(&p)
		}
		ids = ids[n:]
	}
}

// countLoose returns how many of the first few hundred IDs come before the
// first block that needs a page.
func countLoose(ids []uint64) int {
	n := min(len(ids), 4*maxLeafIDs)
	for i := range min(n, len(ids)-maxLoose) {
		if ids[i]^ids[i+maxLoose] < blockSize {
			return i
		}
	}
	return n
}

// countInBlock returns how many of the sorted IDs share the block of the first.
func countInBlock(ids []uint64) int {
	last, n := ids[0]|maxOffset, 2*maxLoose
	for n < len(ids) && ids[n] <= last {
		n *= 4
	}
	return countUpTo(ids[:min(n, len(ids))], last)
}

// addLoose adds a block of few members.
func (w *builder) addLoose(base uint64, offsets []uint16) {
	for _, off := range offsets {
		w.ids.items = append(w.ids.items, base+uint64(off))
	}
	w.addedLoose(len(offsets), mark(base))
}

func (w *builder) addedLoose(n int, marks uint64) {
	if w.count, w.marks = w.count+uint64(n), w.marks|marks; w.ids.crowded(looseShape) {
		w.ids.spill(looseShape)
	}
}

// add settles p, which may be empty, and adds a copy of it.
func (w *builder) add(p *page) {
	if p.count > maxLoose {
		w.settle(p)
	}
	w.addCopy(p)
}

// addResult is add for the result of a set operation.
func (w *builder) addResult(p *page) {
	if p.count > maxLoose && !w.countOnly {
		w.settleResult(p)
	}
	w.addCopy(p)
}

// addCopy is add for a page whose form will do.
func (w *builder) addCopy(p *page) {
	switch {
	case p.count <= maxLoose || w.countOnly:
		w.keep(p)
	case p.form == asBits || len(p.data) > maxInSlab:
		var own page
		own.assign(p)
		w.keep(&own)
	default:
		if len(w.slab)+len(p.data) > maxSlab {
			w.sealSlab()
		}
		w.slab, w.inSlab = append(w.slab, p.data...), append(w.inSlab, len(w.pages.items))
		w.keep(p)
	}
}

// keep adds p with the memory that it has.
func (w *builder) keep(p *page) {
	switch {
	case p.count == 0 || w.countOnly:
		w.count += uint64(p.count)
	case p.count <= maxLoose:
		w.addLoose(p.base, p.list(w.few[:], 0))
	default:
		w.count, w.marks = w.count+uint64(p.count), w.marks|mark(p.base)
		if w.pages.items = append(w.pages.items, *p); w.pages.crowded(tableShape) {
			w.sealSlab()
			w.pages.spill(tableShape)
		}
	}
}

// sealSlab moves the data of the waiting pages to a new slab.
func (w *builder) sealSlab() {
	if len(w.inSlab) == 0 {
		return
	}
	slab := slices.Clone(w.slab)
	for _, i := range w.inSlab {
		p := &w.pages.items[i]
		n := len(p.data)
		p.data, slab = slab[:n:n], slab[n:]
	}
	w.slab, w.inSlab = w.slab[:0], w.inSlab[:0]
}
