package bitmap

import (
	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// A Cursor steps through the members of a set in increasing order, for work such
// as merging several sets. It allocates nothing and needs no closing. A copy of a
// Cursor goes on from the same place by itself. The zero Cursor is at its end.
type Cursor struct {
	page page.Cursor // the part being read is a page,
	ids  []uint64    // or loose IDs
	rest scanner
}

// Cursor returns a cursor that stands before the least member. The set must not change
// while the cursor is in use. To change it as you go, loop over [Bitmap.All].
func (b *Bitmap) Cursor() (c Cursor) {
	c.rest.start(b, 0)
	return c
}

// Next moves to the next member and returns it, or false at the end. It takes
// constant time, amortised.
func (c *Cursor) Next() (uint64, bool) {
	if id, ok := c.page.Ready(); ok {
		return id, true
	}
	if ids := c.ids; len(ids) > 0 {
		c.ids = ids[1:]
		return ids[0], true
	}
	if id, ok := c.page.ReadyBit(); ok {
		return id, true
	}
	return c.SkipTo(0)
}

// SkipTo is like Next, but passes over the members below id. It always moves
// forward, so it never returns a member twice. It takes O(log n) time.
func (c *Cursor) SkipTo(id uint64) (uint64, bool) {
	for {
		if len(c.ids) == 0 {
			if next, ok := c.page.SkipTo(id); ok {
				return next, true
			}
		} else if c.ids = sorted.From(c.ids, id); len(c.ids) > 0 {
			return c.Next()
		}
		if c.rest.seek(id); !c.nextPart() {
			return 0, false
		}
	}
}

// Fill is like Next, up to len(dst) times. It returns how many members it put in
// dst, which is fewer only at the end.
func (c *Cursor) Fill(dst []uint64) (n int) {
	for {
		if len(c.ids) == 0 {
			n += c.page.Fill(dst[n:])
		} else {
			copied := copy(dst[n:], c.ids)
			n, c.ids = n+copied, c.ids[copied:]
		}
		if n == len(dst) || !c.nextPart() {
			return n
		}
	}
}

// nextPart goes on to the next part, and reports whether there is one.
func (c *Cursor) nextPart() bool {
	p := c.rest.next()
	if c.ids = p.ids; p.page != nil {
		c.page.Start(p.page)
	}
	return !p.empty()
}
