package bitmap

import (
	"fmt"

	"github.com/bits-and-blooms/bitset"
)

// A buffer has room for the data of any page.
type buffer [maxData + slack]uint16

// scratch is the working space for pages. Those that its methods return may lie
// in it, and are good until the next call, though settle may be given the
// result of any other.
type scratch struct {
	data      buffer
	bits      *bitset.BitSet
	converted buffer
	spare     [blockWords]uint64
	loose     [2][maxLoose]uint16
}

// settle returns p in its smallest form.
func (s *scratch) settle(p *page) page { return s.convert(p, p.smallestForm()) }

// admit is settle for a page from outside, which claims count members. It
// checks all that the other methods rely on.
func (s *scratch) admit(p *page, count int) (page, error) {
	runs, sorted := len(p.data)/2, true
	switch p.form {
	case asOffsets:
		runs, sorted = scanOffsets(p.data)
	case asRuns:
		sorted = runsApart(p.data)
	case asBits:
		runs = countBitRuns(p.words())
	}
	switch {
	case !sorted:
		return page{}, fmt.Errorf("the block at ID %d is out of order", p.base)
	case int(p.count) != count:
		return page{}, fmt.Errorf("the block at ID %d claims %d IDs and holds %d", p.base, count, p.count)
	}
	return s.convert(p, smallestForm(count, runs)), nil
}

// convert returns p in the form f, which must have room for it.
func (s *scratch) convert(p *page, f form) page {
	q := page{base: p.base, count: p.count, form: f}
	switch {
	case f == p.form:
		return *p
	case p.count == 0:
	case f == asOffsets:
		q.data = p.list(s.converted[:], 0)
	case f == asBits:
		q.bits = s.bits
		p.wordsIn(q.words())
	case p.form == asOffsets:
		q.data = runsOf(&s.converted, p.data)
	default:
		q.data = runsOfBits(s.converted[:], p.words(), &s.spare)
	}
	return q
}

// wordsIn returns p as bits: its own, or else made in buf.
func (p *page) wordsIn(buf *[blockWords]uint64) *[blockWords]uint64 {
	if p.form == asBits {
		return p.words()
	}
	clear(buf[:])
	p.addTo(buf)
	return buf
}

// pageOf returns a page of the sorted ids, which are in one block.
func (s *scratch) pageOf(ids []uint64) page {
	base := baseOf(ids[0])
	if len(ids) <= maxData {
		return offsetsPage(base, offsetsOf(s.data[:], ids))
	}
	if runs := runsOf(&s.data, ids); runs != nil {
		return runsPage(base, runs)
	}
	clear(s.bits.Words())
	setOffsets(wordsOf(s.bits), ids)
	return bitsPage(base, s.bits, len(ids))
}
