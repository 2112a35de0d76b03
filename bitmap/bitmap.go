package bitmap

import (
	"iter"
	"math"
)

// A Bitmap is a set of uint64 IDs. The zero Bitmap is empty and ready to use.
// Goroutines may read a Bitmap together, but a writer needs it to itself.
// Use [Bitmap.Clone] to copy one: a copy made by assignment shares its memory.
type Bitmap struct {
	// The members of a block are all in loose or all in one page.
	loose tree
	pages *table // nil if there are none
}

// Add puts id in the set and reports whether it was absent. It is Redis's
// SETBIT with 1. It takes O(log n) time, amortised, and O(1) where IDs gather.
func (b *Bitmap) Add(id uint64) (isNew bool) {
	if p := b.pages.find(baseOf(id)); p != nil {
		isNew = p.add(uint16(id))
		b.pages.count += uint64(one(isNew))
		return isNew
	}
	inBlock := b.loose.insert(id)
	if inBlock > maxLoose {
		b.gather(baseOf(id))
	}
	return inBlock > 0
}

// Remove takes id out of the set and reports whether it was there. It is
// Redis's SETBIT with 0. It costs what Add does, and memory is given back as
// the set shrinks.
func (b *Bitmap) Remove(id uint64) (removed bool) {
	p := b.pages.find(baseOf(id))
	if p == nil {
		return b.loose.delete(id, id) > 0
	}
	if !p.remove(uint16(id)) {
		return false
	}
	b.pages.count--
	if p.len < minPage {
		b.scatter(p)
	}
	return true
}

// Contains reports whether id is in the set. It is Redis's GETBIT. It takes
// O(log n) time, and O(1) where IDs gather.
func (b *Bitmap) Contains(id uint64) bool {
	switch p := b.pages.find(baseOf(id)); {
	case p == nil:
		return b.loose.contains(id)
	case p.bits != nil: // page.contains, less a call that costs a quarter of the time
		return p.bits.Test(uint(uint16(id)))
	default:
		return hasOffset(p.offsets, uint16(id))
	}
}

// Count returns the number of IDs in the set, in constant time. It is Redis's
// BITCOUNT.
func (b *Bitmap) Count() uint64 {
	if b.pages == nil {
		return uint64(b.loose.len)
	}
	return uint64(b.loose.len) + b.pages.count
}

// CountRange returns the number of IDs from lo to hi, both included, or 0 if
// lo is above hi. It takes one step for each page in the range and one for
// every few dozen other IDs.
//
// Redis's BITCOUNT takes a range of bytes, so BITCOUNT key i j is
// CountRange(8*i, 8*j+7).
func (b *Bitmap) CountRange(lo, hi uint64) uint64 {
	if lo > hi {
		return 0
	}
	var n uint64
	for ids := range b.loose.between(lo, hi) {
		n += uint64(len(ids))
	}
	for p := range b.pages.between(lo, hi) {
		n += uint64(p.countRange(lo, hi))
	}
	return n
}

// All yields the IDs in increasing order, in O(n) time.
//
// The loop body may change b. An ID that is in the set throughout is yielded
// once. One that is added or removed ahead of the loop may or may not be.
func (b *Bitmap) All() iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		var buf [512]uint64
		for lo := uint64(0); ; {
			ids, more := b.fill(buf[:0], lo)
			for _, id := range ids {
				if !yield(id) {
					return
				}
			}
			if !more || ids[len(ids)-1] == math.MaxUint64 {
				return
			}
			lo = ids[len(ids)-1] + 1
		}
	}
}

// fill appends the IDs from lo on, within dst's capacity, and reports whether
// it stopped for want of room.
func (b *Bitmap) fill(dst []uint64, lo uint64) (_ []uint64, full bool) {
	for ids, p := range b.parts(lo) {
		if p != nil {
			dst, full = p.fill(dst, lo)
		} else {
			n := min(len(ids), cap(dst)-len(dst))
			dst, full = append(dst, ids[:n]...), n < len(ids)
		}
		if full {
			break
		}
	}
	return dst, full
}

// parts yields the set from lo on, in order. Each part is either some loose
// IDs or a page, and the other value is nil.
func (b *Bitmap) parts(lo uint64) iter.Seq2[[]uint64, *page] {
	return func(yield func([]uint64, *page) bool) {
		from := lo
		looseUpTo := func(hi uint64) bool {
			for ids := range b.loose.between(from, hi) {
				if !yield(ids, nil) {
					return false
				}
			}
			return true
		}
		for p := range b.pages.between(lo, math.MaxUint64) {
			if !looseUpTo(p.base) || !yield(nil, p) {
				return
			}
			from = p.base
		}
		looseUpTo(math.MaxUint64)
	}
}

// Clone returns a copy that shares no memory with b.
func (b *Bitmap) Clone() *Bitmap {
	return &Bitmap{b.loose.clone(), b.pages.clone()}
}

// Clear empties the set and gives back its memory.
func (b *Bitmap) Clear() { *b = Bitmap{} }

// gather moves the loose IDs of the block at base to a new page.
func (b *Bitmap) gather(base uint64) *page {
	p := newPage(base, b.loose.block(base))
	b.loose.delete(base, base+maxOffset)
	b.addPage(p)
	return p
}

// scatter gives up a page with few IDs and keeps them loose.
func (b *Bitmap) scatter(p *page) {
	b.pages.delete(p)
	if b.pages.len() == 0 {
		b.pages = nil
	}
	for _, off := range p.offsets {
		b.loose.insert(p.base + uint64(off))
	}
}

func (b *Bitmap) addPage(p *page) {
	if b.pages == nil {
		b.pages = newTable()
	}
	b.pages.insert(p)
}

// setLoose replaces the loose IDs with the sorted ids, none of which has a
// page, and makes pages where they gather. It overwrites ids.
func (b *Bitmap) setLoose(ids []uint64) {
	kept := 0
	for i := 0; i < len(ids); {
		base := baseOf(ids[i])
		if i+maxLoose < len(ids) && baseOf(ids[i+maxLoose]) == base {
			n := runLen(ids[i:], base)
			b.addPage(newPage(base, ids[i:i+n]))
			i += n
		} else {
			ids[kept] = ids[i]
			kept++
			i++
		}
	}
	b.loose = buildTree(ids[:kept])
}
