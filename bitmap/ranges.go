package bitmap

import "fmt"

// maxRange is the most IDs in one AddRange. They take about 60 MB.
const maxRange uint64 = 1 << 36

// AddRange adds the IDs from lo to hi, both included, or none if lo is above
// hi. It takes one step, and about 56 bytes, for every 65,536 of them.
//
// A range of more than 2^36 IDs, 16 times all the 32-bit ones, is an error and
// adds nothing.
func (b *Bitmap) AddRange(lo, hi uint64) error {
	if lo > hi {
		return nil
	}
	if hi-lo >= maxRange {
		return fmt.Errorf("bitmap: the range from %d to %d has more than the limit of %d IDs", lo, hi, maxRange)
	}
	w := newBuilder()
	defer w.release()
	for block := lo >> blockBits; block <= hi>>blockBits; block++ {
		b.applyRange(block<<blockBits, lo, hi, or, &w.scratch)
	}
	return nil
}

// RemoveRange removes the IDs from lo to hi, both included, or none if lo is
// above hi. Its time follows the memory that it frees, not the range's width.
// Like AddRange it rewrites the page at each end, so for a few IDs Remove is
// quicker.
func (b *Bitmap) RemoveRange(lo, hi uint64) {
	if lo > hi {
		return
	}
	b.count -= b.loose.delete(lo, hi)
	first, last := baseOf(lo), baseOf(hi)
	if last-first > blockSize {
		b.count -= b.pages.delete(first+blockSize, last-1)
	}
	w := newBuilder()
	defer w.release()
	for _, base := range [...]uint64{first, last} {
		if b.pages.find(base) != nil {
			b.applyRange(base, lo, hi, andNot, &w.scratch)
		}
	}
}

// applyRange applies op to the block at base and its share of a range.
func (b *Bitmap) applyRange(base, lo, hi uint64, op op, s *scratch) {
	run := append(s.loose[0][:0], uint16(max(lo, base)), uint16(min(hi, base+maxOffset)))
	q := runsPage(base, run)
	b.applyPage(&q, op, s)
}

// CountRange returns the number of IDs from lo to hi, both included, or 0 if
// lo is above hi. It takes one step for each page in the range and one for
// every few dozen other IDs.
//
// Redis's BITCOUNT takes a range of bytes, so BITCOUNT key i j is
// CountRange(8*i, 8*j+7).
func (b *Bitmap) CountRange(lo, hi uint64) (n uint64) {
	if lo > hi {
		return 0
	}
	c := b.cursor(lo)
	for ids := c.looseUpTo(hi); ids != nil; ids = c.looseUpTo(hi) {
		n += uint64(len(ids))
	}
	for len(c.pages.rest) > 0 && c.pageBase() <= hi {
		pages := c.pages.take(pagesUpTo(c.pages.rest, hi))
		n += countPages(pages)
		if p := &pages[0]; p.base < lo {
			n -= uint64(p.rank(uint16(lo - 1)))
		}
		if p := &pages[len(pages)-1]; p.base+maxOffset > hi {
			n -= uint64(int(p.count) - p.rank(uint16(hi)))
		}
	}
	return n
}
