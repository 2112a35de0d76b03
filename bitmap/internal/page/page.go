// Package page holds the members of one block of 65,536 IDs, as 16-bit offsets
// from the block's first ID. A [Page] is what Roaring calls a container.
//
// A page has one of three forms, each with a file of its own:
//
//	offsets  data: the members, in increasing order            2 bytes a member
//	runs     data: each run's first member, and then how many
//	               more follow it; no run touches the next     4 bytes a run
//	bits     bits: bit i%64 of word i/64 stands for offset i   8,192 bytes
//
// On a little-endian machine these are the bytes of Roaring's portable format, so
// a page can be borrowed: its data or bits lie in the caller's bytes, at any
// alignment. It is never written to. A borrowed page, and any copy of it, is also
// unchecked: it has the right length, but its content and its Count may be wrong.
// Three rules make that safe:
//
//   - Code that reads a page, the assembly included, stays within its slices and
//     ends, whatever they hold.
//   - The result of an operation on an unchecked page gets checked, by the scan
//     that chooses its form.
//   - An unchecked page goes through [Scratch.Optimize], which repairs it, before
//     it is changed or saved.
package page

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// An ID is a block number of 48 bits and an offset of 16.
const (
	BlockBits = 16
	BlockSize = 1 << BlockBits
	MaxOffset = BlockSize - 1
	AllBlocks = 1 << (64 - BlockBits)
)

const (
	blockWords = BlockSize / 64
	blockBytes = BlockSize / 8
	maxData    = blockBytes / 2 // entries of data that take as much room as bits
)

// A block gets a page once that takes no more memory than its loose IDs. Bulk
// calls give a page its smallest form. Single Adds turn offsets to bits sooner,
// since each insertion would shift kilobytes.
//
// A block moves back at half the count. The gap keeps a block whose count
// hovers from being converted over and over.
const (
	MaxLoose   = 7    // a block with more IDs gets a page
	MinCount   = 4    // a page with fewer is given up
	maxShifted = 2048 // a page that is added to at this many offsets turns to bits
	minDense   = 1024 // a page with fewer does not hold bits
)

// BaseOf returns the first ID of id's block.
func BaseOf(id uint64) uint64 { return id &^ MaxOffset }

// A form is a way to hold the members of a page.
type form uint8

const (
	asOffsets form = iota
	asRuns
	asBits
)

// smallestForm returns the form in which count members, in so many runs, take
// the least room. The saved format depends on it.
func smallestForm(count, runs int) form {
	switch {
	case 2*runs < min(count, maxData):
		return asRuns
	case count <= maxData:
		return asOffsets
	}
	return asBits
}

// PrefersRuns reports whether count members, in so many runs, take the least
// room as runs.
func PrefersRuns(count, runs int) bool { return smallestForm(count, runs) == asRuns }

// A Page holds the members of one block. Its methods need it to have some.
type Page struct {
	Base      uint64 // the first ID of the block
	data      []uint16
	bits      *words
	Count     int32 // the number of members
	form      form
	borrowed  bool
	unchecked bool
}

// New returns a page of the sorted ids, which are at most one more than MaxLoose
// and share a block. It has room to grow.
func New(ids []uint64) Page {
	p := offsetsPage(BaseOf(ids[0]), offsetsOf(make([]uint16, 2*(MaxLoose+1)), ids))
	if runs, _ := scanOffsets(p.data); PrefersRuns(len(ids), runs) {
		p.reshape(asRuns)
	}
	return p
}

// Unchecked reports whether p must be optimized before it is changed or saved.
func (p *Page) Unchecked() bool { return p.unchecked }

// Own checks p and moves it to memory of its own. If it was damaged, its Count may
// change, even to zero.
func (p *Page) Own() { p.reshape(asOffsets) }

// Clone returns a copy of p in memory of its own.
func (p *Page) Clone() (clone Page) {
	clone.assign(p)
	return clone
}

// Bytes returns the size of the memory that p owns, apart from the Page itself.
func (p *Page) Bytes() int {
	if p.borrowed && readsInPlace {
		return 0
	}
	return 2*cap(p.data) + blockBytes*sorted.One(p.form == asBits)
}

// Contains reports whether off is a member.
func (p *Page) Contains(off uint16) bool {
	switch data := p.data; {
	case p.form == asRuns:
		if len(data) > 2 {
			data = data[runAt(data, off):]
		}
		return off-data[0] <= data[1]
	case p.form == asBits:
		isSet, _ := p.Bit(off)
		return isSet
	case len(data) < vectorOffsets/2:
		return sorted.Has(data, off)
	case hasAVX2 && len(data) <= lineOffsets:
		return hasSSE2(&data[0], len(data), off)
	case hasAVX2:
		found, sure := hasNearAVX2(&data[0], len(data), off)
		if sure {
			return found
		}
		return sorted.Has(data, off)
	}
	_, near := narrow(p.data, off)
	return sorted.Has(near, off)
}

// Add makes off a member of p, which must have been checked.
func (p *Page) Add(off uint16) (isNew bool) {
	switch {
	case p.form == asBits:
		isNew = p.bits[off/64]>>(off%64)&1 == 0
		p.bits[off/64] |= 1 << (off % 64)
	case p.form == asRuns:
		if isNew = addToRuns(&p.data, off); isNew {
			p.Count++
			p.shrink()
		}
		return isNew
	case p.Count%maxShifted == 0 && !p.Contains(off):
		p.reshape(asBits)
		return p.Add(off)
	default:
		isNew = insertOffset(&p.data, off)
	}
	p.Count += int32(sorted.One(isNew))
	return isNew
}

// Remove takes off out of p, which must have been checked.
func (p *Page) Remove(off uint16) (removed bool) {
	if !p.Contains(off) {
		return false
	}
	switch p.form {
	case asOffsets:
		i := locate(p.data, off)
		p.data = sorted.Delete(p.data, i, i+1)
	case asRuns:
		p.data = removeFromRuns(p.data, off)
	case asBits:
		p.bits[off/64] &^= 1 << (off % 64)
	}
	p.Count--
	p.shrink()
	return true
}

// shrink changes a form that single edits have made wasteful.
func (p *Page) shrink() {
	if p.form == asBits && p.Count < minDense || p.form == asRuns && len(p.data) > min(int(p.Count)*3/2, maxData) {
		p.reshape(asOffsets)
	}
}

// reshape gives p its smallest form, in memory of its own. If that form is
// offsets, p takes the given one instead.
func (p *Page) reshape(instead form) {
	s := NewScratch()
	defer s.Release()
	q := *p
	f := s.bestForm(&q)
	if f == asOffsets {
		f = instead
	}
	s.convert(&q, f)
	p.assign(&q)
}

// assign makes p a copy of q, in the memory that p owns if that will do.
func (p *Page) assign(q *Page) {
	if p.borrowed {
		*p = Page{}
	}
	switch {
	case q.form == asBits && q.bits != p.bits:
		p.data, p.bits = nil, (*words)(slices.Clone(q.bits[:]))
	case q.form == asBits:
	case len(q.data) > cap(p.data):
		p.data, p.bits = slices.Clone(q.data), nil
	default:
		p.data, p.bits = sorted.Trim(append(p.data[:0], q.data...)), nil
	}
	p.Base, p.Count, p.form, p.unchecked = q.Base, q.Count, q.form, q.unchecked
}

// Rank returns the number of members that are at most off.
func (p *Page) Rank(off uint16) int {
	switch p.form {
	case asOffsets:
		return sorted.CountUpTo(p.data, off)
	case asRuns:
		return overlap(p.data, []uint16{0, off})
	}
	return int(bitset.From(p.bits[:]).Rank(uint(off)))
}

// Select returns the member that has i before it. i must be below Count.
func (p *Page) Select(i int) uint16 {
	switch p.form {
	case asOffsets:
		return p.data[i]
	case asRuns:
		return selectInRuns(p.data, i)
	}
	return uint16(bitset.From(p.bits[:]).Select(uint(i)))
}

// Max returns the greatest member.
func (p *Page) Max() uint16 {
	if p.form == asBits {
		off, _ := bitset.From(p.bits[:]).PreviousSet(MaxOffset) // a page is never empty
		return uint16(off)
	}
	return p.dataMax()
}

// dataMax is Max for a page that is not bits.
func (p *Page) dataMax() uint16 {
	n := len(p.data)
	if p.form == asRuns {
		return p.data[n-2] + p.data[n-1]
	}
	return p.data[n-1]
}

// Spans is a quick test that fails only if p has no member from first to last.
func (p *Page) Spans(first, last uint16) bool {
	return p.form == asBits || p.data[0] <= last && first <= p.dataMax()
}

// Slack is the room at the end of a buffer of offsets that vector code, and
// code that works a word at a time, may write over.
const Slack = 128

// List returns, in buf, the members that are at least from. If it leaves some
// out, it returns no fewer than len(buf) - Slack.
func (p *Page) List(buf []uint16, from uint16) []uint16 {
	room, rest := len(buf)-Slack, p.data
	switch p.form {
	case asOffsets:
		if from > 0 {
			rest = rest[locate(rest, from):]
		}
		return buf[:copy(buf, rest)]
	case asRuns:
		if from > 0 {
			rest = runsFrom(rest, from)
		}
		if len(rest) == 0 {
			return nil
		}
		return buf[:listRuns(buf, room, rest, max(from, rest[0]))]
	}
	src := p.bits[from/64:]
	below := onesBelow(src[0], from%64)
	return buf[below:listBits(buf, room+below, src, from&^63)]
}
