package page

import "github.com/sysalgo/sysalgo/bitmap/internal/sorted"

// Combine sets dst to the result of op on p and q, which may have no members. dst
// may be p.
func (s *Scratch) Combine(dst, p, q *Page, op sorted.Op) { s.combine(dst, p, q, op, s.bits) }

// Update replaces p with the result of op on p and q, in p's memory if it can.
func (s *Scratch) Update(p, q *Page, op sorted.Op) {
	into := s.bits
	if p.form == asBits && !p.borrowed {
		into = p.bits
	}
	var result Page
	s.combine(&result, p, q, op, into)
	s.OptimizeResult(&result)
	p.assign(&result)
}

// combine is Combine. A result in bits goes to into, which is s.bits or p's own.
func (s *Scratch) combine(dst, p, q *Page, op sorted.Op, into *words) {
	switch {
	case q.Count == BlockSize && op == sorted.Or, p.Count == BlockSize && op == sorted.And:
		*dst = *q
	case p.Count == BlockSize && op == sorted.Or, q.Count == BlockSize && op == sorted.And:
		*dst = *p
	case p.form == asOffsets && !op.Keeps(sorted.RightOnly):
		dst.setResult(p, q, s.data[:q.filter(s.data[:], p.data, op.Keeps(sorted.Both))])
	case q.form == asOffsets && op == sorted.And:
		dst.setResult(p, q, s.data[:p.filter(s.data[:], q.data, true)])
	case p.form == asOffsets && q.form == asOffsets && p.Count+q.Count <= maxData:
		dst.setResult(p, q, mergeOffsets(s.data[:], p.data, q.data, op))
	case p.maxRuns()+q.maxRuns() <= MaxRuns:
		a, b := s.runs(p), s.runs(q) // one is runs already
		if op == sorted.And {
			if a, b = runsNear(a, b[0], q.dataMax()), runsNear(b, a[0], p.dataMax()); overlap(a, b) == 0 {
				dst.setResult(p, q, nil)
				return
			}
		}
		dst.setRuns(p.Base, s.combineRuns(a, b, op))
	default:
		*dst = bitsPage(p.Base, into, s.combineAsBits(into, p, q, op))
	}
}

// setResult makes p a page of offsets that came from a and b.
func (p *Page) setResult(a, b *Page, offsets []uint16) {
	p.Base, p.unchecked = a.Base, a.unchecked || b.unchecked
	p.form, p.data, p.bits, p.Count = asOffsets, offsets, nil, int32(len(offsets))
}

// combineAsBits sets dst to the result of op on p and q, and returns its count.
func (s *Scratch) combineAsBits(dst *words, p, q *Page, op sorted.Op) int {
	if p.form < q.form && op != sorted.AndNot {
		p, q = q, p
	}
	left := p.asWords(dst)
	if q.form != asOffsets {
		return combineWords(dst, left, q.asWords(&s.spare), op)
	}
	if left != dst {
		*dst = *left
	}
	if op == sorted.Or && len(q.data) > blockWords/4 { // so many that it is quicker to count afresh
		setOffsets(dst, q.data)
	} else if change := combineOffsets(dst, q.data, op); !p.unchecked {
		return int(p.Count) + change
	}
	return dst.count()
}

// runs returns the runs of p, which is not bits.
func (s *Scratch) runs(p *Page) []uint16 {
	if p.form == asRuns {
		return p.data
	}
	return runsOf(&s.converted, p.data)
}

// maxRuns returns a bound on the number of p's runs, in constant time.
func (p *Page) maxRuns() int {
	switch p.form {
	case asOffsets:
		return len(p.data)
	case asRuns:
		return len(p.data) / 2
	}
	return BlockSize / 2
}

// Union returns the members of two or more pages of one block, and of the sorted
// ids in that block. If there are ids, one page is enough.
func (s *Scratch) Union(pages []*Page, ids []uint64) Page {
	runs := len(ids)
	for _, p := range pages {
		runs += p.maxRuns()
	}
	// Merging goes over the sum once for each page. Bits go over the block once.
	if runs > maxData/(len(pages)+min(len(ids), 1)) {
		return s.unionAsBits(pages, ids)
	}
	sum := *pages[0]
	if len(ids) > 0 {
		sum = offsetsPage(sum.Base, offsetsOf(s.sum[:], ids))
	} else {
		pages = pages[1:]
	}
	for _, p := range pages {
		s.Combine(&sum, &sum, p, sorted.Or)
		sum.data = s.sum[:copy(s.sum[:], sum.data)]
	}
	return sum
}

// unionAsBits reads several pages of bits side by side, since the wait for memory
// takes most of its time.
func (s *Scratch) unionAsBits(pages []*Page, ids []uint64) Page {
	dense, sparse := make([]*words, 0, unionWidth), len(ids) > 0
	for _, p := range pages {
		if p.form != asBits {
			sparse = true
			continue
		}
		if len(dense) == unionWidth {
			uniteWords(s.bits, dense)
			dense = append(dense[:0], s.bits)
		}
		dense = append(dense, p.bits)
	}
	count := uniteWords(s.bits, dense)
	if sparse {
		setOffsets(s.bits, ids)
		for _, p := range pages {
			p.setIn(s.bits)
		}
		count = s.bits.count()
	}
	return bitsPage(pages[0].Base, s.bits, count)
}

// unionWidth is how many pages of bits are read at once.
const unionWidth = 8

// filter copies to dst those of the sorted offsets whose presence in p is as
// wanted, and returns their number. dst must be longer by Slack.
func (p *Page) filter(dst, offsets []uint16, want bool) (n int) {
	switch {
	case p.form == asBits:
		return filterByBits(dst, offsets, p.bits, want)
	case len(offsets) <= len(p.data)/sorted.SearchRatio:
		for _, off := range offsets {
			dst[n] = off
			n += sorted.One(p.Contains(off) == want)
		}
		return n
	case p.form == asRuns:
		return filterByRuns(dst, offsets, p.data, want)
	}
	return filterByOffsets(dst, offsets, p.data, want)
}

// AndCount returns the number of members that p and q share.
func (p *Page) AndCount(q *Page) int {
	if q.form < p.form || q.form == p.form && q.Count < p.Count {
		p, q = q, p
	}
	switch {
	case q.Count == BlockSize:
		return int(p.Count)
	case p.form == asBits:
		return andCountWords(p.bits, q.bits)
	case !q.Spans(p.data[0], p.dataMax()):
		return 0
	case p.form == asRuns && q.form == asBits:
		return countInRuns(q.bits, p.data)
	case p.form == asRuns:
		return overlap(runsNear(p.data, q.data[0], q.dataMax()), runsNear(q.data, p.data[0], p.dataMax()))
	case q.form == asOffsets && suitVectors(p.data, q.data):
		return intersectAVX2(nil, p.data, q.data)
	case len(p.data) <= Slack: // to clear a whole buffer would take longer than the count
		return q.filter(make([]uint16, 2*Slack), p.data, true)
	}
	return q.filter(new(buffer)[:], p.data, true)
}
