package bitmap

import "slices"

// scratch is the working space of the operations on two pages.
type scratch struct {
	words   [blockWords]uint64 // all zero between uses
	offsets [maxOffsets]uint16
}

// combine replaces p with the result of op on p and q.
func (p *page) combine(q *page, op op, s *scratch) {
	switch {
	case p.bits == nil && !op.keeps(rightOnly):
		p.offsets = p.offsets[:q.sift(p.offsets, p.offsets, op.keeps(both), s)]
		p.len = len(p.offsets)
	case q.bits == nil && op == and:
		p.setOffsets(s.offsets[:p.sift(s.offsets[:], q.offsets, true, s)])
	case p.bits == nil && q.bits == nil && p.len+q.len <= maxOffsets:
		p.setOffsets(merge(s.offsets[:], p.offsets, q.offsets, op))
	default:
		if p.bits == nil {
			p.toBits()
		}
		if q.bits != nil {
			p.len = combineWords(p.words(), q.words(), op)
		} else {
			p.len += combineOffsets(p.words(), q.offsets, op)
		}
	}
	p.fit()
}

// setOffsets replaces the members with a copy of offsets.
func (p *page) setOffsets(offsets []uint16) {
	if len(offsets) > cap(p.offsets) {
		p.offsets = slices.Clone(offsets)
	} else {
		p.offsets = append(p.offsets[:0], offsets...)
	}
	p.bits, p.len = nil, len(offsets)
}

// andCount returns the number of members that p and q share.
func (p *page) andCount(q *page, s *scratch) int {
	switch {
	case p.bits == nil:
		return q.sift(s.offsets[:], p.offsets, true, s)
	case q.bits == nil:
		return p.sift(s.offsets[:], q.offsets, true, s)
	}
	return andCountWords(p.words(), q.words())
}

// sift copies to dst those offsets whose presence in p is as wanted, and
// returns their number. dst may be offsets itself.
func (p *page) sift(dst, offsets []uint16, want bool, s *scratch) int {
	if p.bits != nil {
		return siftByBits(dst, offsets, p.words(), want)
	}
	// Marking p's members as bits beats a merge: no step waits for the last.
	setBits(&s.words, p.offsets)
	n := siftByBits(dst, offsets, &s.words, want)
	if p.len > blockWords/8 {
		clear(s.words[:])
		return n
	}
	for _, off := range p.offsets {
		s.words[off/64] = 0
	}
	return n
}

func siftByBits(dst, offsets []uint16, words *[blockWords]uint64, want bool) (n int) {
	flip := one(!want)
	for _, off := range offsets {
		dst[n] = off
		n += int(words[off/64]>>(off%64)&1) ^ flip
	}
	return n
}

// combineOffsets applies op, which is not and, to words and offsets. It
// returns the change in the number of set bits.
func combineOffsets(words *[blockWords]uint64, offsets []uint16, op op) (change int) {
	// The bit is flipped if it is clear and op adds, or is set and op removes.
	flips := [2]int{one(op.keeps(rightOnly)), one(!op.keeps(both))}
	for _, off := range offsets {
		was := words[off/64] >> (off % 64) & 1
		words[off/64] ^= uint64(flips[was]) << (off % 64)
		change += flips[was] * (1 - 2*int(was))
	}
	return change
}
