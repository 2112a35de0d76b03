package visits

import (
	"math"

	"github.com/sysalgo/sysalgo/bitmap"
)

// A snapshot is a copy of a link's figures that shares nothing with them.
type snapshot struct {
	header
	visitors *bitmap.Bitmap
	cells    []CellCount
}

// Merge adds the visits in other, such as another server's, to s. Totals add
// up, so merge each server's figures once; a visitor whom both saw counts once.
// Of two links that had one code, the one created later is kept. The bounds of s
// apply. Finer cells are cut to its Chars, and coarser ones stay as they are.
// Merge copies other first, so both may be in use. A nil other is empty.
func (s *Stats) Merge(other *Stats) {
	if other == nil {
		return
	}
	other.hold()
	lost, displaced, links := other.losses, other.displaced, make([]snapshot, 0, len(other.links))
	for _, l := range other.byLastVisit() {
		links = append(links, snapshot{l.header, l.visitors.Clone(), l.cells()})
	}
	other.release()

	s.hold()
	defer s.release()
	if displaced > 0 {
		for _, l := range s.links { // other may have lost its visits to them
			l.atLeast = l.atLeast.or(atLeastAfter(displaced, l.created))
		}
	}
	for _, l := range s.makeRoom(links) {
		if held, ok := s.links[l.code]; !ok || held.isFor(l.created) || held.created < l.created {
			s.addLink(l)
		}
	}
	s.addLosses(lost, displaced)
}

// makeRoom returns the last of the links, as many as s can hold. It marks those
// that s has already as just visited, so that the others do not displace them.
func (s *Stats) makeRoom(links []snapshot) []snapshot {
	if s.config.MaxLinks == 0 {
		return links
	}
	excess := max(len(links)-s.config.MaxLinks, 0)
	for i, from := range links {
		switch l, held := s.links[from.code]; {
		case held && i >= excess:
			s.recent.MoveToFront(l.recent)
		case !held && i < excess:
			s.noteDisplaced(from.created)
		}
	}
	return links[excess:]
}

func (s *Stats) addLosses(more Losses, displaced millis) {
	s.losses.Visits += more.Visits
	s.losses.Links += more.Links
	s.losses.Visitors += more.Visitors
	s.losses.Places += more.Places
	s.displaced = max(s.displaced, displaced)
}

func (s *Stats) addLink(from snapshot) {
	l := s.touch(from.code, from.created, from.expires)
	l.visits += from.visits
	l.atLeast = l.atLeast.or(from.atLeast)
	fresh, room := bitmap.AndNot(from.visitors, &l.visitors), uint64(s.config.MaxVisitors)-s.visitors
	if firstLost, ok := fresh.Select(room); ok {
		s.losses.Visitors += fresh.Count() - room
		l.atLeast.Visitors = true
		fresh.RemoveRange(firstLost, math.MaxUint64)
	}
	l.visitors.Or(fresh)
	s.visitors += fresh.Count()
	for _, c := range from.cells {
		s.addPlace(l, c.Cell.Truncate(s.config.Chars), c.Visits)
	}
}
