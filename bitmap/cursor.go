package bitmap

import "math"

// end stands for the base of a block after the last. No block starts there.
const end uint64 = math.MaxUint64

// A cursor reads a set in order. It is good until the set changes.
type cursor struct {
	ids   stream[uint64]
	pages stream[page]
}

// A part is a page or, if page is nil, the loose IDs of any number of blocks.
type part struct {
	ids  []uint64
	page *page
}

func (p part) empty() bool { return p.page == nil && len(p.ids) == 0 }

// cursor starts at id, or at the page that covers it.
func (b *Bitmap) cursor(id uint64) *cursor {
	c := new(cursor) // on the caller's stack, as this inlines
	c.start(b, id)
	return c
}

func (c *cursor) start(b *Bitmap, id uint64) {
	b = b.orEmpty()
	c.ids.start(&b.loose.tree, id)
	c.pages.start(&b.pages.tree, id)
	if id > 0 {
		c.seek(id)
	}
}

// looseBase and pageBase return the next block of each kind, or end.
func (c *cursor) looseBase() uint64 {
	if len(c.ids.rest) == 0 {
		return end
	}
	return baseOf(c.ids.rest[0])
}

func (c *cursor) pageBase() uint64 {
	if len(c.pages.rest) == 0 {
		return end
	}
	return c.pages.rest[0].base
}

func (c *cursor) base() uint64 { return min(c.looseBase(), c.pageBase()) }

// seek skips the loose IDs below id, and the pages that end below it.
func (c *cursor) seek(id uint64) {
	if len(c.ids.rest) > 0 && c.ids.rest[0] < id {
		if id > c.ids.last {
			c.ids.start(c.ids.tree, id)
		}
		c.ids.take(countBelow(c.ids.rest, id))
	}
	if base := baseOf(id); c.pageBase() < base {
		if base > c.pages.last {
			c.pages.start(c.pages.tree, base)
		}
		c.pages.take(pagesBelow(c.pages.rest, base))
	}
}

// looseUpTo reads the loose IDs that are at most id, as far as their leaf goes.
func (c *cursor) looseUpTo(id uint64) []uint64 {
	switch ids := c.ids.rest; {
	case len(ids) == 0 || ids[0] > id:
		return nil
	case ids[len(ids)-1] <= id:
		return c.ids.take(len(ids))
	default:
		return c.ids.take(countUpTo(ids, id))
	}
}

// block reads the block at base. The cursor must have nothing below it.
func (c *cursor) block(base uint64) part {
	if c.pageBase() == base {
		return part{page: &c.pages.take(1)[0]}
	}
	return part{ids: c.ids.take(blockLen(c.ids.rest, base))}
}

// next reads a page, or loose IDs that come before it. It is empty at the end.
func (c *cursor) next() part {
	base := c.pageBase()
	if ids := c.looseUpTo(base); ids != nil || base == end {
		return part{ids: ids}
	}
	return c.block(base)
}

// nextPair reads from x and y the parts that cover the same blocks. Where
// either is a page, that is one block. It skips ahead over what op would drop.
func nextPair(x, y *cursor, op op) (a, b part, ok bool) {
	if !op.keeps(leftOnly) && !x.reach(y) || !op.keeps(rightOnly) && !y.reach(x) {
		return a, b, false
	}
	base := min(x.pageBase(), y.pageBase())
	switch {
	case min(x.looseBase(), y.looseBase()) < base:
		last := min(base-uint64(one(base != end)), x.ids.last, y.ids.last)
		return part{ids: x.looseUpTo(last)}, part{ids: y.looseUpTo(last)}, true
	case base == end:
		return a, b, false
	}
	return x.block(base), y.block(base), true
}

// reach skips to the next block of o, and reports whether o has one.
func (c *cursor) reach(o *cursor) bool {
	base := o.base()
	if base == end {
		return false
	}
	if c.base() < base {
		c.seek(base)
	}
	return true
}
