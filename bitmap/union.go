package bitmap

import "slices"

// unite adds the union of the sets. Their loose IDs are sorted together, and
// their pages are read a block at a time.
func (w *builder) unite(sets []*Bitmap) {
	var queue pageQueue
	size := 0
	for _, b := range sets {
		size += b.orEmpty().loose.roughLen()
	}
	ids, streams := make([]uint64, 0, size), make([]stream[page], 0, len(sets))
	for _, b := range sets {
		c := b.orEmpty().cursor(0)
		for len(c.ids.rest) > 0 {
			ids = append(ids, c.looseUpTo(end)...)
		}
		if base := c.pageBase(); base != end {
			streams = append(streams, c.pages)
			queue = append(queue, queued{base, &streams[len(streams)-1]})
		}
	}
	ids = sortIDs(ids)
	for i := len(queue)/2 - 1; i >= 0; i-- {
		queue.sink(i)
	}

	var pages []*page
	var sum, loose page
	for len(queue) > 0 {
		base := queue[0].base
		for pages = pages[:0]; len(queue) > 0 && queue[0].base == base; {
			pages = append(pages, queue.pop())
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
		w.add(&last)
		return
	}
	words := wordsOf(w.bits)
	clear(words[:])
	for _, p := range pages {
		p.addTo(words)
	}
	p := bitsPage(pages[0].base, w.bits, countWords(words))
	if p.count > maxData && countBitRuns(words) > maxRuns/2 {
		w.addCopy(&p) // listing the runs would double the time, and not halve the memory
	} else {
		w.add(&p)
	}
}

// A pageQueue is a heap of streams, with the one whose next page is lowest on
// top.
type pageQueue []queued

type queued struct {
	base  uint64 // of the next page
	pages *stream[page]
}

// pop reads the lowest page.
func (q *pageQueue) pop() *page {
	top := &(*q)[0]
	p := &top.pages.take(1)[0]
	if rest := top.pages.rest; len(rest) > 0 {
		top.base = rest[0].base
	} else {
		*top, *q = (*q)[len(*q)-1], (*q)[:len(*q)-1]
	}
	q.sink(0)
	return p
}

// sink moves the entry at i down to its place.
func (q pageQueue) sink(i int) {
	for kid := 2*i + 1; kid < len(q); i, kid = kid, 2*kid+1 {
		if kid+1 < len(q) {
			kid += one(q[kid+1].base < q[kid].base)
		}
		if q[i].base <= q[kid].base {
			return
		}
		q[i], q[kid] = q[kid], q[i]
	}
}
