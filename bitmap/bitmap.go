package bitmap

import (
	"math"
	"reflect"
	"slices"

	"github.com/sysalgo/sysalgo/bitmap/internal/btree"
	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// A Bitmap is a set of uint64 IDs. The zero Bitmap is empty and ready to use,
// and a nil one is empty to every call that only reads it. Goroutines may read
// a Bitmap together, but a writer needs it to itself. Use [Bitmap.Clone] to
// copy one: a copy made by assignment shares its memory.
type Bitmap struct {
	// The members of a block are all in loose or all in one page.
	loose btree.IDs
	pages btree.Pages
	count uint64
	mask  uint64 // has the bit of every block with members, and perhaps others
}

// maskOf returns one of 64 bits for id's block. Small sets often have no bit in
// common, and so are seen at once to share nothing.
func maskOf(id uint64) uint64 { return 1 << (id >> page.BlockBits % 64) }

func maskOfAll(ids []uint64) (mask uint64) {
	for _, id := range ids {
		mask |= maskOf(id)
	}
	return mask
}

// noIDs stands in for a nil set. Nothing writes to it.
var noIDs Bitmap

func (b *Bitmap) orEmpty() *Bitmap {
	if b == nil {
		return &noIDs
	}
	return b
}

// Of returns the set of the IDs, which may come in any order and may repeat. It takes
// O(n) time, and is fastest if they are sorted. It only reads ids.
func Of(ids ...uint64) *Bitmap {
	b := build(ids)
	return &b
}

func build(ids []uint64) Bitmap {
	if !sorted.Ascending(ids) {
		ids = sorted.Sort(slices.Clone(ids))
	}
	if fitOneLeaf(ids) {
		return oneLeaf(append(make([]uint64, 0, len(ids)), ids...))
	}
	w := newBuilder()
	w.addIDs(ids)
	return w.finish()
}

// fitOneLeaf reports whether the sorted ids are few, and no block of them needs a page.
func fitOneLeaf(ids []uint64) bool {
	return len(ids) <= btree.MaxLeafIDs && countLoose(ids) == len(ids)
}

// oneLeaf returns the set of such ids. It keeps the slice.
func oneLeaf(ids []uint64) Bitmap {
	return Bitmap{loose: btree.LeafOf(ids), count: uint64(len(ids)), mask: maskOfAll(ids)}
}

// Add puts id in the set and reports whether it was absent. It is Redis's
// SETBIT with 1. It takes O(log n) time, amortised.
func (b *Bitmap) Add(id uint64) (isNew bool) {
	p := btree.InPlace(b.pages.LikelyLeaf(page.BaseOf(id)), page.BaseOf(id))
	if p == nil && !b.pages.Empty() {
		p = b.pages.Find(page.BaseOf(id))
	}
	if p != nil && p.Unchecked() {
		p = b.own(p)
	}
	if p != nil {
		isNew = p.Add(uint16(id))
	} else {
		b.mask |= maskOf(id)
		inBlock := b.loose.Insert(id)
		if isNew = inBlock > 0; inBlock > page.MaxLoose {
			b.promote(page.BaseOf(id))
		}
	}
	b.count += uint64(sorted.One(isNew))
	return isNew
}

// AddMany adds the IDs, and returns how many were absent. They may come in any
// order, and may repeat. It costs a call of [Of] and one of [Bitmap.Or].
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
	p := b.pages.Find(page.BaseOf(id))
	if p != nil && p.Unchecked() {
		p = b.own(p)
	}
	if p == nil {
		removed = b.loose.Delete(id, id) > 0
	} else if removed = p.Remove(uint16(id)); p.Count < page.MinCount {
		b.demote(*p)
	}
	b.count -= uint64(sorted.One(removed))
	return removed
}

// Contains reports whether id is in the set. It is Redis's GETBIT. It takes
// O(log n) time.
func (b *Bitmap) Contains(id uint64) bool {
	if b == nil {
		return false
	}
	p := btree.InPlace(b.pages.LikelyLeaf(page.BaseOf(id)), page.BaseOf(id))
	if p == nil {
		if b.mask&maskOf(id) == 0 {
			return false
		}
		if !b.pages.Empty() {
			p = b.pages.Find(page.BaseOf(id))
		}
	}
	switch {
	case p == nil && b.loose.Flat(): // as below, but this inlines
		return sorted.Has(b.loose.Leaf(), id)
	case p == nil:
		return b.loose.Has(id)
	}
	if isSet, ok := p.Bit(uint16(id)); ok { // one bit takes less time than a call
		return isSet
	}
	return p.Contains(uint16(id))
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
	if ids := b.loose.UpTo(math.MaxUint64); len(ids) > 0 {
		id = ids[len(ids)-1]
	}
	if p := b.pages.UpTo(math.MaxUint64); p != nil {
		id = max(id, p.Base+uint64(p.Max()))
	}
	return id, true
}

// Select returns the member at index i in increasing order, counting from 0, or
// false if the set has too few. It takes a step for each page before that member,
// and for every few dozen other IDs. For an ID's rank, use CountRange(0, id).
func (b *Bitmap) Select(i uint64) (uint64, bool) {
	if i >= b.Count() {
		return 0, false
	}
	for sc := b.scan(0); ; {
		switch p := sc.next(); {
		case i < uint64(len(p.ids)):
			return p.ids[i], true
		case p.page == nil:
			i -= uint64(len(p.ids))
		case i < uint64(p.page.Count):
			return p.page.Base + uint64(p.page.Select(int(i))), true
		default:
			i -= uint64(p.page.Count)
		}
	}
}

// Clone returns a copy that shares no memory with b.
func (b *Bitmap) Clone() *Bitmap {
	b = b.orEmpty()
	clone := &Bitmap{btree.IDs{Tree: b.loose.Clone()}, btree.Pages{Tree: b.pages.Clone()}, b.count, b.mask}
	if !b.pages.Empty() {
		s := page.NewScratch()
		defer s.Release()
		for sc := clone.scan(0); sc.pageBase() != end; {
			s.CopyAll(sc.pages.Take(len(sc.pages.Rest)))
		}
	}
	return clone
}

// Compact shrinks the set to the least memory, in time that follows its size. Single
// Adds and Removes leave spare room, and favour forms that are quick to edit, so call
// it when they are over. The bulk calls and loading do not need it. A view no longer
// uses its bytes afterwards.
func (b *Bitmap) Compact() {
	w := newBuilder()
	sc := b.scan(0)
	for p := sc.next(); !p.empty(); p = sc.next() {
		if w.addIDs(p.ids); p.page != nil {
			q := *p.page
			w.add(&q)
		}
	}
	*b = w.finish()
}

// MemoryBytes returns about how much memory the set holds, for a cache that has a
// budget. For a view, that leaves out the bytes that it uses in place. It takes a
// step for each page, and for every few dozen other IDs.
func (b *Bitmap) MemoryBytes() int {
	if b == nil {
		return 0
	}
	n := int(reflect.TypeFor[Bitmap]().Size()) + b.loose.Bytes() + b.pages.Bytes()
	for sc := b.scan(0); sc.pageBase() != end; {
		n += sc.pages.Take(1)[0].Bytes()
	}
	return n
}

// Clear empties the set and gives back its memory.
func (b *Bitmap) Clear() { *b = Bitmap{} }

// own copies and checks a page before it is changed, and returns it. It returns
// nil if the page was damaged, and has too few members to stay one.
func (b *Bitmap) own(p *page.Page) *page.Page {
	b.count -= uint64(p.Count)
	p.Own()
	if b.count += uint64(p.Count); p.Count < page.MinCount {
		b.demote(*p)
		return nil
	}
	return p
}

// promote moves the loose IDs of the block at base to a new page.
func (b *Bitmap) promote(base uint64) {
	b.pages.Insert(page.New(b.loose.Block(base)))
	b.loose.Delete(base, base+page.MaxOffset)
}

// demote gives up a page with few IDs and keeps them loose.
func (b *Bitmap) demote(p page.Page) {
	b.pages.Delete(p.Base, p.Base)
	b.addLoose(&p)
}

// addLoose adds the few members of p to the loose IDs.
func (b *Bitmap) addLoose(p *page.Page) {
	for i := range int(p.Count) {
		b.loose.Insert(p.Base + uint64(p.Select(i)))
	}
}
