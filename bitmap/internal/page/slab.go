package page

import "slices"

// Pages that are built together share allocations, or slabs. A slab lives as long
// as any of its pages uses it.
const (
	maxSlab   = 2048 // entries of data in a slab
	maxInSlab = 512  // a page with more has its own memory
	slabPages = 8    // pages of bits in a slab
)

// slabs is the state of the slabs that a Scratch is filling.
type slabs struct {
	data    []uint16 // of the waiting pages
	waiting []int    // their indexes
	words   []uint64 // the rest of a slab of bits
	dense   int      // pages of bits since the last Seal
}

// CopyLast moves the members of the last of the pages to memory of its own. The
// page must not be used until Seal has been called.
func (s *Scratch) CopyLast(pages []Page) {
	p := &pages[len(pages)-1]
	switch p.borrowed = false; {
	case p.bits == s.bits:
		s.replaceBits() // the page keeps the ones that it was made in
	case p.form == asBits || len(p.data) > maxInSlab:
		*p = p.Clone()
	default:
		if len(s.slabs.data)+len(p.data) > maxSlab {
			s.Seal(pages)
		}
		s.slabs.data, s.slabs.waiting = append(s.slabs.data, p.data...), append(s.slabs.waiting, len(pages)-1)
	}
}

// CopyAll moves the members of all the pages to memory of their own.
func (s *Scratch) CopyAll(pages []Page) {
	for i := range pages {
		s.CopyLast(pages[:i+1])
	}
	s.Seal(pages)
}

// replaceBits gives s new bits to work in. Allocation takes most of the time of a
// dense operation, so after the first few pages it takes several at once.
func (s *Scratch) replaceBits() {
	if s.slabs.dense++; len(s.slabs.words) == 0 {
		n := 1
		if s.slabs.dense > slabPages {
			n = slabPages
		}
		s.slabs.words = make([]uint64, n*blockWords)
	}
	s.bits, s.slabs.words = (*words)(s.slabs.words), s.slabs.words[blockWords:]
}

// Seal moves the data of the waiting pages to a new slab.
func (s *Scratch) Seal(pages []Page) {
	if s.slabs.dense = 0; len(s.slabs.waiting) == 0 {
		return
	}
	slab := slices.Clone(s.slabs.data)
	for _, i := range s.slabs.waiting {
		p := &pages[i]
		n := len(p.data)
		p.data, slab = slab[:n:n], slab[n:]
	}
	s.slabs.data, s.slabs.waiting = s.slabs.data[:0], s.slabs.waiting[:0]
}
