package visits

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/quadtree"
	"github.com/sysalgo/sysalgo/shortener"
)

// A Summary is what is known of one link's visits.
type Summary struct {
	Visits   uint64
	Visitors uint64      // distinct IDs
	Cells    []CellCount // the busiest first, then in geohash order
	AtLeast  AtLeast
}

// AtLeast says which figures of a [Summary] may be too low, because a bound was reached
// or a visitor was unknown. The others are exact.
type AtLeast struct{ Visits, Visitors, Cells bool }

func (a AtLeast) or(b AtLeast) AtLeast {
	return AtLeast{a.Visits || b.Visits, a.Visitors || b.Visitors, a.Cells || b.Cells}
}

// A CellCount is the number of visits from one cell.
type CellCount struct {
	Cell   geohash.Hash
	Visits uint64
}

// A LinkCount is the number of visits to one link.
type LinkCount struct {
	Code   string
	Visits uint64
}

// Get returns the summary of the last link to be visited under the code, or
// false if there is none. It sorts the link's cells.
func (s *Stats) Get(code string) (Summary, bool) { return s.get(code, 0) }

// Of returns a link's summary. Unlike [Stats.Get], it never gives the figures of
// another link that had the same code.
func (s *Stats) Of(l shortener.Link) Summary {
	summary, _ := s.get(l.Code, millisOf(l.Created))
	return summary
}

func (s *Stats) get(code string, created millis) (Summary, bool) {
	s.hold()
	defer s.release()
	l, ok := s.links[code]
	if !ok || !l.isFor(created) {
		return Summary{AtLeast: atLeastAfter(s.displaced, created)}, false
	}
	return Summary{l.visits, l.visitors.Count(), l.cells(), l.atLeast}, true
}

// All yields each link's code and summary, in order of code. It reads one link
// at a time, so the loop body may be slow and may call s. A link that is first
// visited during the loop is left out.
func (s *Stats) All() iter.Seq2[string, Summary] {
	return func(yield func(string, Summary) bool) {
		s.hold()
		codes := slices.Collect(maps.Keys(s.links))
		s.release()
		slices.Sort(codes)
		for _, code := range codes {
			if summary, ok := s.Get(code); ok && !yield(code, summary) {
				return
			}
		}
	}
}

func (l *link) cells() []CellCount {
	var cells []CellCount
	for _, t := range l.byCell {
		cells = append(cells, CellCount{t.cell, t.visits})
	}
	slices.SortFunc(cells, func(a, b CellCount) int {
		return cmp.Or(cmp.Compare(b.Visits, a.Visits), a.Cell.Compare(b.Cell))
	})
	return cells
}

// TopNear returns the k links with the most visits near p, the busiest first
// and then by code. Near means from p's own cell, or from one whose centre is
// within meters of p. It reads only the counts of those cells.
func (s *Stats) TopNear(p geohash.LatLon, meters float64, k int) ([]LinkCount, error) {
	if k < 0 {
		return nil, fmt.Errorf("visits: k %d is negative", k)
	}
	near, err := s.visitsNear(p, meters)
	if err != nil {
		return nil, fmt.Errorf("visits: %w", err)
	}
	var top []LinkCount
	for code, visits := range near {
		top = append(top, LinkCount{code, visits})
	}
	slices.SortFunc(top, func(a, b LinkCount) int {
		return cmp.Or(cmp.Compare(b.Visits, a.Visits), cmp.Compare(a.Code, b.Code))
	})
	return slices.Clone(top[:min(k, len(top))]), nil
}

func (s *Stats) visitsNear(p geohash.LatLon, meters float64) (map[string]uint64, error) {
	s.hold()
	defer s.release()
	own, err := geohash.Encode(p, s.config.Chars)
	if err != nil {
		return nil, err
	}
	hits, err := s.globe.AppendWithin(nil, p, meters)
	if err != nil {
		return nil, err
	}
	near := map[string]uint64{}
	for _, h := range hits {
		if h.Value.cell != own {
			near[h.Value.link.code] += h.Value.visits
		}
	}
	for _, t := range s.globe.InBox(quadtree.Box(own.Box())) {
		if t.cell == own {
			near[t.link.code] += t.visits
		}
	}
	return near, nil
}

// Len returns the number of links held.
func (s *Stats) Len() int {
	s.hold()
	defer s.release()
	return len(s.links)
}

// Losses returns what has been left out so far.
func (s *Stats) Losses() Losses {
	s.hold()
	defer s.release()
	return s.losses
}
