package bitmap

import (
	"fmt"

	"github.com/bits-and-blooms/bitset"
)

// A buffer has room for the data of any page.
type buffer [maxData + slack]uint16

// scratch is the working space for pages. The pages that its methods make or
// change may lie in it. They are good until the next call, though any of them
// may be given to settle.
type scratch struct {
	data      buffer
	bits      *bitset.BitSet
	converted buffer
	spare     [blockWords]uint64
	loose     [2][maxLoose]uint16   // the two sides of an op, if they are not pages
	encoded   [12 * maxLeafIDs]byte // a leaf of loose IDs, and what an encoder has gathered
}

// settle gives p its smallest form.
func (s *scratch) settle(p *page) { s.convert(p, p.smallestForm()) }

// settleResult is settle for the result of a set operation. Bits stay unless
// runs would halve them: counting and listing more would outlast the operation.
func (s *scratch) settleResult(p *page) {
	switch {
	case p.form != asBits || p.count <= maxData:
		s.settle(p)
	case countBitRuns(p.words(), maxRuns/2) < maxRuns/2:
		s.convert(p, asRuns)
	}
}

// admit is settle for a page from outside, which has its data or bits, and
// claims count members if that is not zero. It checks all that the other
// methods rely on.
func (s *scratch) admit(p *page, count int) error {
	n, runs, sorted := len(p.data), len(p.data)/2, true
	switch p.form {
	case asOffsets:
		runs, sorted = scanOffsets(p.data)
	case asRuns:
		n, sorted = scanRuns(p.data)
	case asBits:
		n, runs = countWords(p.words()), countBitRuns(p.words(), maxRuns)
	}
	switch {
	case !sorted:
		return fmt.Errorf("the block at ID %d is out of order", p.base)
	case n != count && count != 0:
		return fmt.Errorf("the block at ID %d claims %d IDs and holds %d", p.base, count, n)
	}
	p.count = int32(n)
	s.convert(p, smallestForm(n, runs))
	return nil
}

// convert gives p the form f, which must have room for it. It leaves the memory
// that p had untouched.
func (s *scratch) convert(p *page, f form) {
	switch {
	case f == p.form:
		return
	case p.count == 0:
		p.data, p.bits = nil, nil
	case f == asOffsets:
		p.data, p.bits = p.list(s.converted[:], 0), nil
	case f == asBits:
		p.wordsIn(wordsOf(s.bits))
		p.data, p.bits = nil, s.bits
	case p.form == asOffsets:
		p.data = runsOf(&s.converted, p.data)
	default:
		p.data, p.bits = s.converted[:listBitRuns(&s.converted, p.words())], nil
	}
	p.form = f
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
