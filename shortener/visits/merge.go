package visits

import "github.com/sysalgo/sysalgo/bitmap"

// A snapshot is a copy of a Stats that shares nothing with it.
type snapshot struct {
	config Config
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
	snap := snapshot{config: s.config, losses: s.losses, links: make([]linkSnapshot, 0, len(s.links))}
	for e := s.recent.Back(); e != nil; e = e.Prev() {
		l := e.Value.(*link)
		snap.links = append(snap.links, linkSnapshot{l.code, l.visits, l.visitors.Clone(), l.cells()})
	}
	return snap
}

// Merge adds the visits in other, such as another server's, to s. Totals add
// up, so merge each server's figures once; a visitor whom both saw counts once.
// The bounds of s apply. Finer cells are cut to its Chars, and coarser ones stay
// as they are. Merge copies other first, so both may be in use.
func (s *Stats) Merge(other *Stats) {
	snap := other.snapshot()
	s.addLosses(snap.losses)
	for _, l := range snap.links {
		s.addLink(l)
	}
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
	if before := l.visitors.Count(); s.visitors+from.visitors.Count() <= uint64(s.config.MaxVisitors) {
		l.visitors.Or(from.visitors)
		s.visitors += l.visitors.Count() - before
	} else {
		for id := range from.visitors.All() {
			s.addVisitor(l, id)
		}
	}
	for _, c := range from.cells {
		s.addPlace(l, c.Cell.Truncate(s.config.Chars), c.Visits)
	}
}
