package page

import "slices"

const (
	maxSlab   = 2048 // entries of data in a slab
	maxInSlab = 512  // a page with more has its own memory
)

// A Slab lets small pages that are built together share one allocation, which
// lives as long as any of them uses it. The zero Slab is ready to use.
type Slab struct {
	data    []uint16 // of the waiting pages
	waiting []int    // their indexes
}

// CopyLast copies the members of the last of the pages, which is not borrowed,
// to memory of its own. The page must not be used until Seal has been called.
func (s *Slab) CopyLast(pages []Page) {
	p := &pages[len(pages)-1]
	if p.form == asBits || len(p.data) > maxInSlab {
		*p = p.Clone()
		return
	}
	if len(s.data)+len(p.data) > maxSlab {
		s.Seal(pages)
	}
	s.data, s.waiting = append(s.data, p.data...), append(s.waiting, len(pages)-1)
}

// Seal moves the data of the waiting pages to a new allocation.
func (s *Slab) Seal(pages []Page) {
	if len(s.waiting) == 0 {
		return
	}
	slab := slices.Clone(s.data)
	for _, i := range s.waiting {
		p := &pages[i]
		n := len(p.data)
		p.data, slab = slab[:n:n], slab[n:]
	}
	s.data, s.waiting = s.data[:0], s.waiting[:0]
}
