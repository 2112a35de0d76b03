package bitmap

import (
	"fmt"

	"github.com/sysalgo/sysalgo/bitmap/internal/btree"
	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// maxRange is the most IDs in one AddRange or FlipRange. They take about 60 MB.
const maxRange uint64 = 1 << 36

// AddRange adds the IDs from lo to hi, both included, or none if lo is above
// hi. It takes one step, and about 56 bytes, for every 65,536 of them.
//
// A range of more than 2^36 IDs, 16 times all the 32-bit ones, is an error and
// adds nothing.
func (b *Bitmap) AddRange(lo, hi uint64) error { return b.applyToBlocks(lo, hi, sorted.Or) }

// FlipRange removes the IDs from lo to hi, both included, that are in the set,
// and adds those that are not. It has the limit of AddRange, and takes a step for
// each block as well as time for the members in the range.
func (b *Bitmap) FlipRange(lo, hi uint64) error { return b.applyToBlocks(lo, hi, sorted.Xor) }

// applyToBlocks applies op to every block of a range.
func (b *Bitmap) applyToBlocks(lo, hi uint64, op sorted.Op) error {
	if lo > hi {
		return nil
	}
	if hi-lo >= maxRange {
		return fmt.Errorf("bitmap: the range from %d to %d has more than the limit of %d IDs", lo, hi, maxRange)
	}
	s := page.NewScratch()
	defer s.Release()
	for block := lo >> page.BlockBits; block <= hi>>page.BlockBits; block++ {
		b.applyRange(block<<page.BlockBits, lo, hi, op, s)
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
	b.count -= b.loose.Delete(lo, hi)
	first, last := page.BaseOf(lo), page.BaseOf(hi)
	if last-first > page.BlockSize {
		b.count -= b.pages.Delete(first+page.BlockSize, last-1)
	}
	s := page.NewScratch()
	defer s.Release()
	for _, base := range [...]uint64{first, last} {
		if b.pages.Find(base) != nil {
			b.applyRange(base, lo, hi, sorted.AndNot, s)
		}
	}
}

// applyRange applies op to the block at base and its share of a range.
func (b *Bitmap) applyRange(base, lo, hi uint64, op sorted.Op, s *page.Scratch) {
	b.applyPage(s.Range(base, uint16(max(lo, base)), uint16(min(hi, base+page.MaxOffset))), op, s)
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
	sc := b.scan(lo)
	for ids := sc.looseUpTo(hi); ids != nil; ids = sc.looseUpTo(hi) {
		n += uint64(len(ids))
	}
	for len(sc.pages.Rest) > 0 && sc.pageBase() <= hi {
		pages := sc.pages.Take(btree.PagesUpTo(sc.pages.Rest, hi))
		n += btree.CountMembers(pages)
		if p := &pages[0]; p.Base < lo {
			n -= uint64(p.Rank(uint16(lo - 1)))
		}
		if p := &pages[len(pages)-1]; p.Base+page.MaxOffset > hi {
			n -= uint64(int(p.Count) - p.Rank(uint16(hi)))
		}
	}
	return n
}
