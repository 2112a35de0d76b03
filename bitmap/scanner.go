package bitmap

import (
	"math"

	"github.com/sysalgo/sysalgo/bitmap/internal/btree"
	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// end stands for the base of a block after the last. No block starts there.
const end uint64 = math.MaxUint64

// A scanner reads a set in order, a part at a time. It is valid until the set
// changes.
type scanner struct {
	ids   btree.Stream[uint64]
	pages btree.Stream[page.Page]
}

// A part is a page or, if page is nil, the loose IDs of any number of blocks.
type part struct {
	ids  []uint64
	page *page.Page
}

func (p part) empty() bool { return p.page == nil && len(p.ids) == 0 }

// asPage returns a part of one block as a page.
func (p part) asPage(s *page.Scratch) *page.Page {
	if p.page != nil {
		return p.page
	}
	return s.Operand(p.ids)
}

// scan starts at id, or at the page that covers it.
func (b *Bitmap) scan(id uint64) *scanner {
	s := new(scanner) // on the caller's stack, as this inlines
	s.start(b, id)
	return s
}

func (s *scanner) start(b *Bitmap, id uint64) {
	b = b.orEmpty()
	s.ids.Start(&b.loose.Tree, id)
	s.pages.Start(&b.pages.Tree, id)
	if id > 0 {
		s.seek(id)
	}
}

// looseBase and pageBase return the next block of each kind, or end.
func (s *scanner) looseBase() uint64 {
	if len(s.ids.Rest) == 0 {
		return end
	}
	return page.BaseOf(s.ids.Rest[0])
}

func (s *scanner) pageBase() uint64 {
	if len(s.pages.Rest) == 0 {
		return end
	}
	return s.pages.Rest[0].Base
}

func (s *scanner) base() uint64 { return min(s.looseBase(), s.pageBase()) }

// seek skips the loose IDs below id, and the pages that end below it.
func (s *scanner) seek(id uint64) {
	if len(s.ids.Rest) > 0 && s.ids.Rest[0] < id {
		s.ids.SkipLeaves(id)
		s.ids.Take(sorted.CountBelow(s.ids.Rest, id))
	}
	if base := page.BaseOf(id); s.pageBase() < base {
		s.pages.SkipLeaves(base)
		s.pages.Take(btree.PagesBelow(s.pages.Rest, base))
	}
}

// looseUpTo reads the loose IDs that are at most id, as far as their leaf goes.
func (s *scanner) looseUpTo(id uint64) []uint64 {
	switch ids := s.ids.Rest; {
	case len(ids) == 0 || ids[0] > id:
		return nil
	case ids[len(ids)-1] <= id:
		return s.ids.Take(len(ids))
	default:
		return s.ids.Take(sorted.CountUpTo(ids, id))
	}
}

// block reads the block at base. The scanner must have nothing below it.
func (s *scanner) block(base uint64) part {
	if s.pageBase() == base {
		return part{page: &s.pages.Take(1)[0]}
	}
	return part{ids: s.ids.Take(btree.BlockLen(s.ids.Rest, base))}
}

// next reads a page, or loose IDs that come before it. It is empty at the end.
func (s *scanner) next() part {
	base := s.pageBase()
	if ids := s.looseUpTo(base); ids != nil || base == end {
		return part{ids: ids}
	}
	return s.block(base)
}

// nextPair reads from x and y the parts that cover the same blocks. Where
// either is a page, that is one block. It skips ahead over what op would drop.
func nextPair(x, y *scanner, op sorted.Op) (a, b part, ok bool) {
	if !op.Keeps(sorted.LeftOnly) && !x.reach(y) || !op.Keeps(sorted.RightOnly) && !y.reach(x) {
		return a, b, false
	}
	base := min(x.pageBase(), y.pageBase())
	switch {
	case min(x.looseBase(), y.looseBase()) < base:
		last := min(base-uint64(sorted.One(base != end)), x.ids.Last, y.ids.Last)
		return part{ids: x.looseUpTo(last)}, part{ids: y.looseUpTo(last)}, true
	case base == end:
		return a, b, false
	}
	return x.block(base), y.block(base), true
}

// reach skips to the next block of o, and reports whether o has one.
func (s *scanner) reach(o *scanner) bool {
	base := o.base()
	if base == end {
		return false
	}
	if s.base() < base {
		s.seek(base)
	}
	return true
}
