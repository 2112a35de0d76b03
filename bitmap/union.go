package bitmap

import (
	"slices"

	"github.com/sysalgo/sysalgo/bitmap/internal/btree"
	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// union adds the union of the sets. It sorts all their loose IDs together, and
// all their pages, and then makes each block once.
func (w *builder) union(sets []*Bitmap) {
	for len(sets) > page.BlockSize { // the index of a stream must fit in an offset
		var unions []*Bitmap
		for group := range slices.Chunk(sets, page.BlockSize) {
			unions = append(unions, Or(group...))
		}
		sets = unions
	}
	ids, order, streams := gatherSets(sets)
	var pages []*page.Page
	for len(order) > 0 {
		base := page.BaseOf(order[0])
		for pages = pages[:0]; len(order) > 0 && page.BaseOf(order[0]) == base; order = order[1:] {
			pages = append(pages, &streams[uint16(order[0])].Take(1)[0])
		}
		i, j := sorted.CountBelow(ids, base), sorted.CountUpTo(ids, base+page.MaxOffset)
		if w.addIDs(ids[:i]); i == j && len(pages) == 1 {
			w.addCopy(pages[0])
		} else {
			sum := w.Union(pages, ids[i:j])
			w.addResult(&sum)
		}
		ids = ids[j:]
	}
	w.addIDs(ids)
}

// gatherSets returns the loose IDs of the sets, in order, and a stream of each
// one's pages. Each entry of order says which stream to read next: it is the base
// of a page, plus the index of its stream.
func gatherSets(sets []*Bitmap) (ids, order []uint64, streams []btree.Stream[page.Page]) {
	var looseLen, pagesLen int
	for _, b := range sets {
		b = b.orEmpty()
		looseLen, pagesLen = looseLen+b.loose.ApproxLen(), pagesLen+b.pages.ApproxLen()
	}
	ids, order, streams = make([]uint64, 0, looseLen), make([]uint64, 0, pagesLen), make([]btree.Stream[page.Page], 0, min(len(sets), pagesLen))
	for _, b := range sets {
		sc := b.scan(0)
		for len(sc.ids.Rest) > 0 {
			ids = append(ids, sc.looseUpTo(end)...)
		}
		if sc.pageBase() != end {
			streams = append(streams, sc.pages)
		}
		for len(sc.pages.Rest) > 0 {
			pages := sc.pages.Take(len(sc.pages.Rest))
			for i := range pages {
				order = append(order, pages[i].Base+uint64(len(streams)-1))
			}
		}
	}
	return sorted.Sort(ids), sorted.SortByBits(order, page.BaseOf(end)), streams
}
