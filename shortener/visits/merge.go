package visits

import (
	"math"

	"github.com/sysalgo/sysalgo/bitmap"
)

// A snapshot is a copy of a Stats that shares nothing with it.
type snapshot struct {
	losses Losses
	links  []linkSnapshot // the last visited last
}

type linkSnapshot struct {
	code     string
	visits   uint64
	visitors *bitmap.Bitmap
	cells    []CellCount
}

func (s *Stats) snapshot() snapshot {
	s.hold()
	defer s.release()
	snap := snapshot{losses: s.losses, links: make([]linkSnapshot, 0, len(s.links))}
	for _, l := range s.byLastVisit() {
		snap.links = append(snap.links, linkSnapshot{l.code, l.visits, l.visitors.Clone(), l.cells()})
	}
	return snap
}

// Merge adds the visits in other, such as another server's, to s. Totals add
// up, so merge each server's figures once; a visitor whom both saw counts once.
// The bounds of s apply. Finer cells are cut to its Chars, and coarser ones stay
// as they are. Merge copies other first, so both may be in use. A nil other is
// empty.
func (s *Stats) Merge(other *Stats) {
	if other == nil {
		return
	}
	snap := other.snapshot()
	s.addLosses(snap.losses)
	for _, l := range s.makeRoom(snap.links) {
		s.addLink(l)
	}
}

// makeRoom returns the last of the links, as many as s can hold. It marks those
// that s has already as just visited, so that the others do not displace them.
func (s *Stats) makeRoom(links []linkSnapshot) []linkSnapshot {
	s.hold()
	defer s.release()
	excess := max(len(links)-s.config.MaxLinks, 0)
	for i, from := range links {
		switch l, held := s.links[from.code]; {
		case held && i >= excess:
			s.recent.MoveToFront(l.recent)
		case !held && i < excess:
			s.losses.Links++
		}
	}
	return links[excess:]
}

func (s *Stats) addLosses(more Losses) {
	s.hold()
	defer s.release()
	s.losses.Visits += more.Visits
	s.losses.Links += more.Links
	s.losses.Visitors += more.Visitors
	s.losses.Places += more.Places
}

func (s *Stats) addLink(from linkSnapshot) {
	s.hold()
	defer s.release()
	l := s.touch(from.code)
	l.visits += from.visits
	fresh, room := bitmap.AndNot(from.visitors, &l.visitors), uint64(s.config.MaxVisitors)-s.visitors
	if firstLost, ok := fresh.Select(room); ok {
		s.losses.Visitors += fresh.Count() - room
		fresh.RemoveRange(firstLost, math.MaxUint64)
	}
	l.visitors.Or(fresh)
	s.visitors += fresh.Count()
	for _, c := range from.cells {
		s.addPlace(l, c.Cell.Truncate(s.config.Chars), c.Visits)
	}
}
