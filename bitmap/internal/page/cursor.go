package page

import (
	"math/bits"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// A Cursor reads the members of a page in order, as whole IDs. The zero Cursor
// is at its end.
type Cursor struct {
	base      uint64
	next, end int      // the rest of a run, or the first offset after word
	word      uint64   // the unread bits among the 64 before next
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
		c.bits = p.bits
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

// ReadyBit is Ready for a page of bits. Together they would not inline.
func (c *Cursor) ReadyBit() (id uint64, ok bool) {
	word := c.word
	c.word &= word - 1
	return c.base + uint64(c.next-64+bits.TrailingZeros64(word)), word != 0
}

// SkipTo reads the next member that is at least id. If there is none, c is left
// at its end.
func (c *Cursor) SkipTo(id uint64) (uint64, bool) {
	switch off := int(min(max(id, c.base)-c.base, BlockSize)); {
	case off == BlockSize:
		*c = Cursor{}
	case c.bits != nil:
		if off >= c.next {
			c.word, c.next = c.bits[off>>6], off|63+1
		}
		c.word &= ^uint64(0) << max(off-(c.next-64), 0)
		for c.word == 0 && c.takeWord() {
		}
		return c.ReadyBit()
	case len(c.offsets) > 0:
		c.offsets = sorted.From(c.offsets, uint16(off))
	default:
		if max(c.next, off) >= c.end && len(c.runs) > 0 {
			if int(c.runs[0])+int(c.runs[1]) < off {
				c.runs = runsFrom(c.runs, uint16(off))
			}
			if len(c.runs) > 0 {
				c.takeRun()
			}
		}
		c.next = max(c.next, off)
	}
	return c.Ready()
}

// takeRun never goes back, so damaged runs give no more members than a block has.
func (c *Cursor) takeRun() {
	first := int(c.runs[0])
	c.next, c.end, c.runs = max(first, c.next), min(first+int(c.runs[1])+1, BlockSize), c.runs[2:]
}

// takeWord reports whether there was another word.
func (c *Cursor) takeWord() bool {
	if c.next == BlockSize {
		return false
	}
	c.word, c.next = c.bits[c.next>>6], c.next+64
	return true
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
	const burst = 8
	id, left, runs := c.base+uint64(c.next), max(c.end-c.next, 0), c.runs
	for {
		// Write a burst however short the run, so that its length decides no branch.
		// The runs that follow overwrite the excess.
		for left > 0 && n+burst <= len(dst) && left+len(runs)/2 >= burst {
			out, step := (*[burst]uint64)(dst[n:]), min(left, burst)
			out[0], out[1], out[2], out[3] = id, id+1, id+2, id+3
			out[4], out[5], out[6], out[7] = id+4, id+5, id+6, id+7
			n, id, left = n+step, id+uint64(step), left-step
		}
		for ; left > 0 && n < len(dst); n, id, left = n+1, id+1, left-1 {
			dst[n] = id
		}
		if n == len(dst) || len(runs) < 2 || c.base+uint64(runs[0]) < id { // the last is damage
			c.next, c.end, c.runs = int(id-c.base), int(id-c.base)+left, runs
			return n
		}
		id, left, runs = c.base+uint64(runs[0]), int(min(runs[1], ^runs[0]))+1, runs[2:]
	}
}

func (c *Cursor) fillFromBits(dst []uint64) (n int) {
	for {
		first, word := c.base+uint64(c.next-64), c.word
		for ; word != 0 && n < len(dst); word &= word - 1 {
			dst[n] = first + uint64(bits.TrailingZeros64(word))
			n++
		}
		if c.word = word; n == len(dst) || !c.takeWord() {
			return n
		}
	}
}
