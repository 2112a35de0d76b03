package bitmap

import (
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// operand returns one block as a page, for the left side of an op or the right.
func (s *scratch) operand(side int, p part) page {
	if p.page != nil {
		return *p.page
	}
	return offsetsPage(baseOf(p.ids[0]), offsetsOf(s.loose[side][:], p.ids))
}

// combine returns the result of op on p and q, which are not empty. A result
// in bits goes to into, which is s.bits or p's own.
func (s *scratch) combine(p, q *page, op op, into *bitset.BitSet) page {
	switch {
	case q.count == blockSize && op == or, p.count == blockSize && op == and:
		return *q
	case p.count == blockSize && op == or, q.count == blockSize && op == and:
		return *p
	case p.form == asOffsets && !op.keeps(rightOnly):
		return offsetsPage(p.base, s.data[:q.sift(s.data[:], p.data, op.keeps(both))])
	case q.form == asOffsets && op == and:
		return offsetsPage(p.base, s.data[:p.sift(s.data[:], q.data, true)])
	case p.form == asOffsets && q.form == asOffsets && p.count+q.count <= maxData:
		if op == or {
			return offsetsPage(p.base, uniteOffsets(s.data[:], p.data, q.data))
		}
		return offsetsPage(p.base, merge(s.data[:], p.data, q.data, op))
	case p.mostRuns()+q.mostRuns() <= maxRuns:
		a, b := s.runs(p), s.runs(q) // one is runs already
		if op == and {
			if a, b = runsNear(a, b), runsNear(b, a); overlap(a, b) == 0 {
				return offsetsPage(p.base, nil)
			}
		}
		return runsPage(p.base, combineRuns(s.data[:], a, b, op))
	}
	if p.form < q.form && op != andNot {
		p, q = q, p
	}
	dst := wordsOf(into)
	words := p.wordsIn(dst)
	if q.form != asOffsets {
		return bitsPage(p.base, into, combineWords(dst, words, q.wordsIn(&s.spare), op))
	}
	if words != dst {
		*dst = *words
	}
	if op == or && len(q.data) > blockWords/4 { // so many that it is quicker to count afresh
		setOffsets(dst, q.data)
		return bitsPage(p.base, into, countWords(dst))
	}
	return bitsPage(p.base, into, int(p.count)+combineOffsets(dst, q.data, op))
}

// runs returns the runs of p, which is not bits.
func (s *scratch) runs(p *page) []uint16 {
	if p.form == asRuns {
		return p.data
	}
	return runsOf(&s.converted, p.data)
}

// mostRuns returns a bound on the number of p's runs, in constant time.
func (p *page) mostRuns() int {
	switch p.form {
	case asOffsets:
		return len(p.data)
	case asRuns:
		return len(p.data) / 2
	}
	return blockSize / 2
}

// update replaces p with the result of op on p and q.
func (s *scratch) update(p, q *page, op op) {
	into := s.bits
	if p.form == asBits {
		into = p.bits
	}
	result := s.combine(p, q, op, into)
	s.settleResult(&result)
	p.assign(&result)
}

// andCount returns the number of members that p and q share.
func (p *page) andCount(q *page) (n int) {
	if q.form < p.form || q.form == p.form && q.count < p.count {
		p, q = q, p
	}
	switch {
	case q.count == blockSize:
		return int(p.count)
	case p.form == asBits:
		return andCountWords(p.words(), q.words())
	case !q.spans(p.data[0], p.data[len(p.data)-1]):
		return 0
	case p.form == asRuns && q.form == asBits:
		return countInRuns(q.words(), p.data)
	case p.form == asRuns:
		return overlap(runsNear(p.data, q.data), runsNear(q.data, p.data))
	}
	// Sifting in pieces needs no scratch.
	const pieceLen = 384
	var kept [pieceLen + slack]uint16
	if len(p.data) <= pieceLen {
		return q.sift(kept[:], p.data, true)
	}
	for piece := range slices.Chunk(p.data, pieceLen) {
		near := *q
		switch q.form {
		case asOffsets:
			near.data = q.data[countBelow(q.data, piece[0]):countUpTo(q.data, piece[len(piece)-1])]
		case asRuns:
			near.data = runsNear(q.data, piece)
		}
		n += near.sift(kept[:], piece, true)
	}
	return n
}
