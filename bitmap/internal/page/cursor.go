package page

import (
	"math/bits"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// A Cursor reads the members of a page in order, as whole IDs. The zero Cursor
// is at its end.
type Cursor struct {
	base      uint64
	next, end int      // the rest of a run; among bits, next is the first unread offset
	offsets   []uint16 // the unread members, or
	runs      []uint16 // the runs after this one, or
	bits      *words
}

// Start puts c before the first member of p.
func (c *Cursor) Start(p *Page) {
	*c = Cursor{base: p.Base}
	switch p.form {
	case asOffsets:
		c.offsets = p.data
	case asRuns:
		c.runs = p.data
	case asBits:
		c.bits = p.words()
	}
}

// Ready reads the next member if that takes no search. It is small enough to
// inline. If it fails, SkipTo may still find a member.
func (c *Cursor) Ready() (id uint64, ok bool) {
	if c.next < c.end {
		c.next++
		return c.base + uint64(c.next-1), true
	}
	if len(c.offsets) > 0 {
		id, c.offsets = c.base+uint64(c.offsets[0]), c.offsets[1:]
		return id, true
	}
	return 0, false
}

// SkipTo reads the next member that is at least id. If there is none, c is left
// at its end.
func (c *Cursor) SkipTo(id uint64) (uint64, bool) {
	off := int(min(max(id, c.base)-c.base, BlockSize))
	switch c.next = max(c.next, off); {
	case c.next == BlockSize:
		*c = Cursor{}
	case c.bits != nil:
		return c.nextBit()
	case len(c.offsets) > 0:
		c.offsets = sorted.From(c.offsets, uint16(off))
	case c.next >= c.end && len(c.runs) > 0:
		if int(c.runs[0])+int(c.runs[1]) < off {
			c.runs = runsFrom(c.runs, uint16(off))
		}
		if len(c.runs) > 0 {
			c.takeRun()
			c.next = max(c.next, off)
		}
	}
	return c.Ready()
}

func (c *Cursor) takeRun() {
	first := int(c.runs[0])
	c.next, c.end, c.runs = first, min(first+int(c.runs[1])+1, BlockSize), c.runs[2:]
}

func (c *Cursor) nextBit() (uint64, bool) {
	for ; c.next < BlockSize; c.next = c.next | 63 + 1 {
		if word := c.bits[c.next>>6] >> (c.next & 63); word != 0 {
			c.next += bits.TrailingZeros64(word) + 1
			return c.base + uint64(c.next-1), true
		}
	}
	return 0, false
}

// Fill reads members until dst is full or the page ends, and returns their number.
func (c *Cursor) Fill(dst []uint64) int {
	switch {
	case c.bits != nil:
		return c.fillFromBits(dst)
	case len(c.offsets) == 0:
		return c.fillFromRuns(dst)
	}
	n, base := min(len(dst), len(c.offsets)), c.base
	dst = dst[:n]
	for i, off := range c.offsets[:n] {
		dst[i] = base + uint64(off)
	}
	c.offsets = c.offsets[n:]
	return n
}

func (c *Cursor) fillFromRuns(dst []uint64) (n int) {
	for {
		first := c.base + uint64(c.next)
		out := dst[n:min(n+max(c.end-c.next, 0), len(dst))]
		for i := range out {
			out[i] = first + uint64(i)
		}
		if n, c.next = n+len(out), c.next+len(out); n == len(dst) || len(c.runs) == 0 {
			return n
		}
		c.takeRun()
	}
}

func (c *Cursor) fillFromBits(dst []uint64) (n int) {
	for ; c.next < BlockSize; c.next = c.next | 63 + 1 {
		first := c.base + uint64(c.next)
		for word := c.bits[c.next>>6] >> (c.next & 63); word != 0; word &= word - 1 {
			if n == len(dst) {
				c.next += bits.TrailingZeros64(word)
				return n
			}
			dst[n] = first + uint64(bits.TrailingZeros64(word))
			n++
		}
	}
	return n
}
