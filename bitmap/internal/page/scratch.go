package page

import "sync"

// A buffer has room for the data of any page.
type buffer [maxData + Slack]uint16

// A Scratch is working space for pages. The pages that its methods make or
// change may lie in it. They are valid until the next call, though any of them
// may be given to Optimize.
type Scratch struct {
	bits      *words
	operand   Page                 // one side of an operation, if that is not a page of a set
	few       [MaxLoose + 1]uint16 // its data
	slabs     slabs
	spare     words
	data      buffer
	converted buffer
	gaps      buffer // between the runs of an operand
	sum       buffer // the union so far
}

var scratches = sync.Pool{New: func() any { return &Scratch{bits: new(words)} }}

// NewScratch returns a Scratch from a pool.
func NewScratch() *Scratch { return scratches.Get().(*Scratch) }

// Release gives s back to the pool.
func (s *Scratch) Release() { scratches.Put(s) }

// Of returns a page of the sorted ids, which share a block.
func (s *Scratch) Of(ids []uint64) Page {
	base := BaseOf(ids[0])
	if len(ids) <= maxData {
		return offsetsPage(base, offsetsOf(s.data[:], ids))
	}
	if runs := runsOf(&s.data, ids); runs != nil {
		return runsPage(base, runs)
	}
	clear(s.bits[:])
	setOffsets(s.bits, ids)
	return bitsPage(base, s.bits, len(ids))
}

// Operand is Of for at most MaxLoose IDs. The page stays valid until the next call
// of Operand or Range.
func (s *Scratch) Operand(ids []uint64) *Page {
	p := &s.operand
	p.Base, p.Count, p.form, p.data = BaseOf(ids[0]), int32(len(ids)), asOffsets, offsetsOf(s.few[:], ids)
	return p
}

// Range is Operand for the offsets from first to last.
func (s *Scratch) Range(base uint64, first, last uint16) *Page {
	s.operand.setRuns(base, append(s.few[:0], first, last-first))
	return &s.operand
}

// Optimize gives p its smallest form, and repairs it if it is unchecked. It leaves
// the memory that p had untouched, and p may go on using that.
func (s *Scratch) Optimize(p *Page) {
	if p.form != asRuns || p.unchecked || !PrefersRuns(int(p.Count), len(p.data)/2) { // else there is nothing to scan
		s.convert(p, s.bestForm(p))
	}
}

// OptimizeResult is Optimize for the result of a set operation. Bits stay unless
// runs would halve them: counting and listing more would outlast the operation.
func (s *Scratch) OptimizeResult(p *Page) {
	switch {
	case p.form != asBits || p.Count <= maxData || p.unchecked:
		s.Optimize(p)
	case countBitRuns(p.bits, MaxRuns/2) < MaxRuns/2:
		s.convert(p, asRuns)
	}
}

// bestForm returns the smallest form for p. It first makes an unchecked page well
// formed: one that is out of order is repaired by setting its members as bits.
func (s *Scratch) bestForm(p *Page) form {
	runs, inOrder := p.scan()
	if !inOrder {
		count := p.asWords(s.bits).count()
		*p = bitsPage(p.Base, s.bits, count)
		runs, _ = p.scan()
	}
	return smallestForm(int(p.Count), runs)
}

// scan returns the number of runs in p, or at least MaxRuns if there are more,
// and whether its data is in order. It counts an unchecked page afresh, and clears
// that mark.
func (p *Page) scan() (runs int, inOrder bool) {
	count, runs, inOrder := int(p.Count), len(p.data)/2, true
	switch {
	case p.form == asOffsets:
		runs, inOrder = scanOffsets(p.data)
	case p.form == asBits:
		if runs = countBitRuns(p.bits, MaxRuns); p.unchecked {
			count = p.bits.count()
		}
	case p.unchecked:
		count, inOrder = scanRuns(p.data, 1)
	}
	p.Count, p.unchecked = int32(count), false
	return runs, inOrder
}

// convert gives p the form f, which must have room for it. It leaves the memory
// that p had untouched.
func (s *Scratch) convert(p *Page, f form) {
	switch {
	case f == p.form:
		return
	case p.Count == 0:
		p.data, p.bits = nil, nil
	case f == asOffsets:
		p.data, p.bits = p.List(s.converted[:], 0), nil
	case f == asBits:
		p.data, p.bits = nil, p.asWords(s.bits)
	case p.form == asOffsets:
		p.data = runsOf(&s.converted, p.data)
	default:
		p.data, p.bits = s.runsOfBits(p.bits), nil
	}
	p.form = f
}

// asWords returns p as bits: its own, or else made in buf.
func (p *Page) asWords(buf *words) *words {
	if p.form == asBits {
		return p.bits
	}
	clear(buf[:])
	p.setIn(buf)
	return buf
}

// setIn sets in w the bit of each member of p. For bits it does nothing.
func (p *Page) setIn(w *words) {
	if p.form == asOffsets {
		setOffsets(w, p.data)
	} else {
		setRuns(w, p.data)
	}
}
