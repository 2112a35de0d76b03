package bitmap

import (
	"fmt"
	"sync"

	"github.com/sysalgo/sysalgo/bitmap/internal/btree"
	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// A builder makes a set from blocks that come in increasing order, and gives
// each the form that suits it. Every bulk call goes through one.
type builder struct {
	*page.Scratch
	countOnly bool // the blocks are counted, and not kept
	count     uint64
	mask      uint64
	ids       btree.Builder[uint64]
	pages     btree.Builder[page.Page]
	merged    [2*btree.MaxLeafIDs + 1]uint64     // two leaves of loose IDs
	few       [page.MaxLoose + page.Slack]uint16 // the members of a page that is given up
	encoded   [maxWaiting + page.WriteRoom]byte  // the buffer of an encoder
}

var builders = sync.Pool{New: func() any {
	return &builder{Scratch: page.NewScratch(), ids: btree.IDsBuilder(), pages: btree.PagesBuilder()}
}}

// newBuilder returns an empty builder. End its use with finish.
func newBuilder() *builder { return builders.Get().(*builder) }

// finish returns the set.
func (w *builder) finish() (b Bitmap) {
	w.Seal(w.pages.Items)
	b.loose.Tree, b.pages.Tree, b.count, b.mask = w.ids.Finish(), w.pages.Finish(), w.count, w.mask
	w.count, w.mask, w.countOnly = 0, 0, false
	builders.Put(w)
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
			w.ids.Items = append(w.ids.Items, ids[:n]...)
			w.addedLoose(n, maskOfAll(ids[:n]))
		} else {
			n = countInBlock(ids)
			p := w.Of(ids[:n])
			w.add(&p)
		}
		ids = ids[n:]
	}
}

// countLoose returns how many of the first few hundred IDs come before the
// first block that needs a page.
func countLoose(ids []uint64) int {
	n := min(len(ids), 4*btree.MaxLeafIDs)
	for i := range min(n, len(ids)-page.MaxLoose) {
		if ids[i]^ids[i+page.MaxLoose] < page.BlockSize {
			return i
		}
	}
	return n
}

// countInBlock returns how many of the sorted IDs share the block of the first.
func countInBlock(ids []uint64) int {
	last, n := ids[0]|page.MaxOffset, 2*page.MaxLoose
	for n < len(ids) && ids[n] <= last {
		n *= 4
	}
	return sorted.CountUpTo(ids[:min(n, len(ids))], last)
}

// addLoose adds a block of few members.
func (w *builder) addLoose(base uint64, offsets []uint16) {
	for _, off := range offsets {
		w.ids.Items = append(w.ids.Items, base+uint64(off))
	}
	w.addedLoose(len(offsets), maskOf(base))
}

func (w *builder) addedLoose(n int, mask uint64) {
	if w.count, w.mask = w.count+uint64(n), w.mask|mask; w.ids.Full() {
		w.ids.Flush()
	}
}

// addContainer checks and copies a Roaring container that claims count members.
func (w *builder) addContainer(base uint64, data []byte, count int, inRuns bool) error {
	if count <= page.MaxLoose && !inRuns { // most blocks of a sparse set
		offsets := w.few[:count]
		for i := range offsets {
			offsets[i] = le.Uint16(data[2*i:])
		}
		if !sorted.Ascending(offsets) {
			return fmt.Errorf("the block at ID %d is out of order", base)
		}
		w.addLoose(base, offsets)
		return nil
	}
	var p page.Page
	p.Borrow(base, data, count, inRuns)
	err := w.Check(&p)
	if err == nil {
		w.addCopy(&p)
	}
	return err
}

// add optimizes p, which may be empty, and adds a copy of it.
func (w *builder) add(p *page.Page) {
	if p.Count > page.MaxLoose {
		w.Optimize(p)
	}
	w.addCopy(p)
}

// addResult is add for the result of a set operation.
func (w *builder) addResult(p *page.Page) {
	if (p.Count > page.MaxLoose || p.Unchecked() && p.Count > 0) && !w.countOnly {
		w.OptimizeResult(p)
	}
	w.addCopy(p)
}

// addCopy is add for a page whose form will do.
func (w *builder) addCopy(p *page.Page) {
	if w.keep(p) {
		w.CopyLast(w.pages.Items)
	}
}

// keep adds p with the memory that it has. It reports whether p stays a page.
func (w *builder) keep(p *page.Page) bool {
	switch {
	case p.Count == 0 || w.countOnly:
		w.count += uint64(p.Count)
		return false
	case p.Count <= page.MaxLoose:
		w.addLoose(p.Base, p.List(w.few[:], 0))
		return false
	}
	*w.newPage(p.Base, int(p.Count)) = *p
	return true
}

// newPage adds a page of count members, for the caller to fill in.
func (w *builder) newPage(base uint64, count int) *page.Page {
	if w.pages.Full() {
		w.Seal(w.pages.Items)
		w.pages.Flush()
	}
	w.count, w.mask = w.count+uint64(count), w.mask|maskOf(base)
	return w.pages.Extend()
}
