package bitmap

import (
	"math"
	"slices"
)

// A Bitmap is a set of uint64 IDs. The zero Bitmap is empty and ready to use,
// and a nil one is empty to every call that only reads it. Goroutines may read
// a Bitmap together, but a writer needs it to itself. Use [Bitmap.Clone] to
// copy one: a copy made by assignment shares its memory.
type Bitmap struct {
	// The members of a block are all in loose or all in one page.
	loose looseIDs
	pages table
	count uint64
	marks uint64 // has the mark of every block with members, and perhaps others
}

// mark returns one of 64 bits for id's block. Small sets often have no mark in
// common, and so are seen at once to share nothing.
func mark(id uint64) uint64 { return 1 << (id >> blockBits % 64) }

// noIDs stands in for a nil set. Nothing writes to it.
var noIDs Bitmap

func (b *Bitmap) orEmpty() *Bitmap {
	if b == nil {
		return &noIDs
	}
	return b
}

// Of returns the set of the IDs, which may come in any order and may repeat.
// It takes O(n) time, and least if they are sorted. It only reads ids.
func Of(ids ...uint64) *Bitmap {
	b := build(ids)
	return &b
}

func build(ids []uint64) Bitmap {
	if !ascending(ids) {
		ids = sortIDs(slices.Clone(ids))
	}
	w := newBuilder()
	w.addIDs(ids)
	return w.finish()
}

// Add puts id in the set and reports whether it was absent. It is Redis's
// SETBIT with 1. It takes O(log n) time, amortised.
func (b *Bitmap) Add(id uint64) (isNew bool) {
	p := pageInPlace(b.pages.likelyPages(baseOf(id)), baseOf(id))
	if p == nil && !b.pages.empty() {
		p = b.pages.find(baseOf(id))
	}
	if p != nil {
		isNew = p.add(uint16(id))
	} else {
		b.marks |= mark(id)
		inBlock := b.loose.insert(id)
		if isNew = inBlock > 0; inBlock > maxLoose {
			b.gather(baseOf(id))
		}
	}
	b.count += uint64(one(isNew))
	return isNew
}

// AddMany adds the IDs, and returns how many were absent. It takes them as [Of]
// does, and then costs a [Bitmap.Or].
func (b *Bitmap) AddMany(ids []uint64) (added uint64) {
	before, more := b.count, build(ids)
	if before == 0 {
		*b = more
	} else {
		b.Or(&more)
	}
	return b.count - before
}

// Remove takes id out of the set and reports whether it was there. It is
// Redis's SETBIT with 0. It costs what Add does, and memory is given back as
// the set shrinks.
func (b *Bitmap) Remove(id uint64) (removed bool) {
	if p := b.pages.find(baseOf(id)); p == nil {
		removed = b.loose.delete(id, id) > 0
	} else if removed = p.remove(uint16(id)); p.count < minPage {
		b.scatter(*p)
	}
	b.count -= uint64(one(removed))
	return removed
}

// Contains reports whether id is in the set. It is Redis's GETBIT. It takes
// O(log n) time.
func (b *Bitmap) Contains(id uint64) bool {
	if b == nil {
		return false
	}
	p := pageInPlace(b.pages.likelyPages(baseOf(id)), baseOf(id))
	if p == nil {
		if b.marks&mark(id) == 0 {
			return false
		}
		if !b.pages.empty() {
			p = b.pages.find(baseOf(id))
		}
	}
	switch { // the last three are page.contains, less a call
	case p == nil:
		return has(b.loose.leaf(id).items, id)
	case p.form == asBits:
		return p.bits.Test(uint(uint16(id)))
	case p.form == asRuns:
		return runsHave(p.data, uint16(id))
	}
	return hasOffset(p.data, uint16(id))
}

// Count returns the number of IDs in the set, in constant time. It is Redis's
// BITCOUNT.
func (b *Bitmap) Count() uint64 { return b.orEmpty().count }

// Min returns the least ID, or false if the set is empty. It takes O(log n)
// time.
func (b *Bitmap) Min() (uint64, bool) { return b.Select(0) }

// Max returns the greatest ID, or false if the set is empty. It takes O(log n)
// time.
func (b *Bitmap) Max() (id uint64, ok bool) {
	if b.Count() == 0 {
		return 0, false
	}
	if ids := b.loose.upTo(math.MaxUint64); len(ids) > 0 {
		id = ids[len(ids)-1]
	}
	if p := b.pages.upTo(math.MaxUint64); p != nil {
		id = max(id, p.base+uint64(p.last()))
	}
	return id, true
}

// Select returns the member that has i members before it, or false if the set
// has no more than i. So the member at i has the rank CountRange(0, id) = i+1,
// and Select costs what that call does.
func (b *Bitmap) Select(i uint64) (uint64, bool) {
	if i >= b.Count() {
		return 0, false
	}
	for c := b.cursor(0); ; {
		switch p := c.next(); {
		case i < uint64(len(p.ids)):
			return p.ids[i], true
		case p.page == nil:
			i -= uint64(len(p.ids))
		case i < uint64(p.page.count):
			return p.page.base + uint64(p.page.nth(int(i))), true
		default:
			i -= uint64(p.page.count)
		}
	}
}

// Clone returns a copy that shares no memory with b.
func (b *Bitmap) Clone() *Bitmap {
	b = b.orEmpty()
	clone := &Bitmap{looseIDs{b.loose.clone()}, table{}, b.count, b.marks}
	if b.pages.empty() {
		return clone
	}
	w := newBuilder()
	for c := b.cursor(0); c.pageBase() != end; {
		if p := &c.pages.take(1)[0]; p.count > maxLoose {
			w.addCopy(p)
		} else {
			clone.loosen(p)
		}
	}
	clone.pages = w.finish().pages
	return clone
}

// Compact moves the set to the least memory, in time that follows its size.
// Single Adds and Removes leave spare room, and favour forms that are quick to
// edit, so call it when they are over. The bulk calls and loading do not need
// it.
func (b *Bitmap) Compact() {
	w := newBuilder()
	c := b.cursor(0)
	for p := c.next(); !p.empty(); p = c.next() {
		if w.addIDs(p.ids); p.page != nil {
			q := *p.page
			w.add(&q)
		}
	}
	*b = w.finish()
}

// Clear empties the set and gives back its memory.
func (b *Bitmap) Clear() { *b = Bitmap{} }

// gather moves the loose IDs of the block at base to a new page.
func (b *Bitmap) gather(base uint64) {
	ids := b.loose.block(base)
	p := offsetsPage(base, offsetsOf(make([]uint16, 2*(maxLoose+1)), ids))
	if p.smallestForm() == asRuns {
		p.reform(asRuns)
	}
	b.pages.insert(p)
	b.loose.delete(base, base+maxOffset)
}

// scatter gives up a page with few IDs and keeps them loose.
func (b *Bitmap) scatter(p page) {
	b.pages.delete(p.base, p.base)
	b.loosen(&p)
}

// loosen adds the few members of p to the loose IDs.
func (b *Bitmap) loosen(p *page) {
	for i := range int(p.count) {
		b.loose.insert(p.base + uint64(p.nth(i)))
	}
}
