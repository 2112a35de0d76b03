package bitmap

import "slices"

// unite adds the union of the sets. It sorts all their loose IDs together, and
// all their pages, and then makes each block once.
func (w *builder) unite(sets []*Bitmap) {
	for len(sets) > blockSize { // a turn has room for no more
		var unions []*Bitmap
		for group := range slices.Chunk(sets, blockSize) {
			unions = append(unions, Or(group...))
		}
		sets = unions
	}
	ids, turns, streams := gatherSets(sets)
	var pages []*page
	var sum, loose page
	for len(turns) > 0 {
		base := baseOf(turns[0])
		for pages = pages[:0]; len(turns) > 0 && baseOf(turns[0]) == base; turns = turns[1:] {
			pages = append(pages, &streams[uint16(turns[0])].take(1)[0])
		}
		i, j := countBelow(ids, base), countUpTo(ids, base+maxOffset)
		if w.addIDs(ids[:i]); i < j {
			loose = offsetsPage(base, offsetsOf(slices.Grow(loose.data[:0], j-i), ids[i:j]))
			pages = append(pages, &loose)
		}
		ids = ids[j:]
		w.unitePages(pages, &sum)
	}
	w.addIDs(ids)
}

// gatherSets returns the loose IDs of the sets, in order, and a stream of each
// one's pages. The turns say in which order to read those: each is the base of
// a page, plus the index of its stream.
func gatherSets(sets []*Bitmap) (ids, turns []uint64, streams []stream[page]) {
	var looseLen, pagesLen int
	for _, b := range sets {
		b = b.orEmpty()
		looseLen, pagesLen = looseLen+b.loose.roughLen(), pagesLen+b.pages.roughLen()
	}
	ids, turns, streams = make([]uint64, 0, looseLen), make([]uint64, 0, pagesLen), make([]stream[page], 0, min(len(sets), pagesLen))
	for _, b := range sets {
		c := b.cursor(0)
		for len(c.ids.rest) > 0 {
			ids = append(ids, c.looseUpTo(end)...)
		}
		if c.pageBase() != end {
			streams = append(streams, c.pages)
		}
		for len(c.pages.rest) > 0 {
			pages := c.pages.take(len(c.pages.rest))
			for i := range pages {
				turns = append(turns, pages[i].base+uint64(len(streams)-1))
			}
		}
	}
	return sortIDs(ids), sortByBits(turns, baseOf(end)), streams
}

// unitePages adds the union of pages of one block. It reuses the memory of sum.
func (w *builder) unitePages(pages []*page, sum *page) {
	if len(pages) == 1 {
		w.addCopy(pages[0])
		return
	}
	runs := 0
	for _, p := range pages {
		runs += p.mostRuns()
	}
	// Merging goes over the sum once for each page. Bits go over the block once.
	if runs <= maxData/len(pages) {
		p := pages[0]
		for _, q := range pages[1:] {
			next := w.scratch.combine(p, q, or, w.bits)
			next.data = append(sum.data[:0], next.data...)
			*sum, p = next, sum
		}
		last := *sum
		w.addResult(&last)
		return
	}
	words := wordsOf(w.bits)
	clear(words[:])
	for _, p := range pages {
		p.addTo(words)
	}
	p := bitsPage(pages[0].base, w.bits, countWords(words))
	w.addResult(&p)
}
