package visits

import (
	"cmp"
	"container/list"
	"fmt"
	"strings"
	"sync"

	"github.com/sysalgo/sysalgo/bitmap"
	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/quadtree"
	"github.com/sysalgo/sysalgo/shortener"
)

const (
	maxChars   = 7
	maxBacklog = 1 << 16
)

// Config bounds a [Stats]. A zero field means the default.
type Config struct {
	// Chars is the length of a cell's geohash, from 1 to 7. The default, 5,
	// gives cells about 5 km across; see [geohash.CharsFor].
	Chars int
	// MaxLinks bounds the links held, 100,000 by default. One more displaces
	// the link that was visited longest ago, whose counts start again from zero.
	MaxLinks int
	// MaxVisitors bounds the pairs of link and visitor, 10 million by default.
	// At the bound a visit is counted, but a new visitor is not.
	MaxVisitors int
	// MaxCells bounds the pairs of link and cell, 500,000 by default. At the
	// bound a visit is counted, but a new cell is not.
	MaxCells int
}

// A Visit is one redirect. Only Code is needed.
type Visit struct {
	Code       string
	Visitor    uint64 // the application's user ID, if HasVisitor
	HasVisitor bool
	Place      geohash.LatLon // where the visitor is, if HasPlace
	HasPlace   bool
}

// Losses counts what a [Stats] gave up. While it is zero, every count is exact.
type Losses struct {
	Visits   uint64 // not recorded: the backlog was full, or the code was empty or too long
	Links    uint64 // displaced by MaxLinks
	Visitors uint64 // times that MaxVisitors turned a visitor away
	Places   uint64 // visits given no cell: MaxCells was reached, or the place is off the globe
}

// Stats holds the visits of many links. The zero Stats is empty and has the
// default Config. Goroutines may share it.
type Stats struct {
	// Record holds gate for one visit. Longer work holds turn and sets held,
	// which gives it the tables and sends new visits to the backlog.
	turn    sync.Mutex
	gate    sync.Mutex
	held    bool
	backlog []Visit
	dropped uint64 // visits that the backlog could not take, not yet in losses

	config   Config
	links    map[string]*link
	recent   list.List // of *link, the last visited first
	tallies  map[tallyKey]*tally
	globe    quadtree.Globe[*tally]
	visitors uint64 // summed over the links
	losses   Losses
}

type link struct {
	code     string
	visits   uint64
	visitors bitmap.Bitmap
	tallies  []*tally
	recent   *list.Element
}

type tallyKey struct {
	link *link
	cell geohash.Hash
}

// A tally counts one link's visits from one cell.
type tally struct {
	tallyKey
	visits uint64
}

func (t *tally) point() quadtree.LatLon { return quadtree.LatLon(t.cell.Center()) }

// New returns an empty Stats.
func New(c Config) (*Stats, error) {
	if c.Chars < 0 || c.Chars > maxChars {
		return nil, fmt.Errorf("visits: Chars %d is outside [1, %d]", c.Chars, maxChars)
	}
	for _, bound := range []struct {
		name  string
		value int
	}{{"MaxLinks", c.MaxLinks}, {"MaxVisitors", c.MaxVisitors}, {"MaxCells", c.MaxCells}} {
		if bound.value < 0 {
			return nil, fmt.Errorf("visits: %s %d is negative", bound.name, bound.value)
		}
	}
	return &Stats{config: c}, nil
}

// Record counts a visit. While a query, merge or save runs, it leaves the visit
// in a backlog of up to 65,536, which the next query sees. It takes amortised
// time logarithmic in what is held.
func (s *Stats) Record(v Visit) {
	s.gate.Lock()
	defer s.gate.Unlock()
	switch {
	case v.Code == "" || len(v.Code) > shortener.MaxCodeBytes || s.held && len(s.backlog) == maxBacklog:
		s.dropped++
	case s.held:
		v.Code = strings.Clone(v.Code) // it may be part of a whole request
		s.backlog = append(s.backlog, v)
	default:
		s.prepare()
		if len(s.backlog) > 0 { // each visit works off one that waits
			s.apply(s.backlog[0])
			s.backlog[0], s.backlog = Visit{}, s.backlog[1:]
		}
		s.apply(v)
	}
}

// Delete forgets a link, and reports whether it was held.
func (s *Stats) Delete(code string) bool {
	s.hold()
	defer s.release()
	l, ok := s.links[code]
	if ok {
		s.remove(l)
	}
	return ok
}

// hold takes the tables from Record, and brings them up to date.
func (s *Stats) hold() {
	s.turn.Lock()
	s.gate.Lock()
	backlog, dropped := s.backlog, s.dropped
	s.held, s.backlog, s.dropped = true, nil, 0
	s.gate.Unlock()

	s.prepare()
	s.losses.Visits += dropped
	for _, v := range backlog {
		s.apply(v)
	}
}

func (s *Stats) release() {
	s.gate.Lock()
	s.held = false
	s.gate.Unlock()
	s.turn.Unlock()
}

// prepare makes the zero Stats ready.
func (s *Stats) prepare() {
	if s.links == nil {
		s.links, s.tallies = map[string]*link{}, map[tallyKey]*tally{}
		s.config = Config{
			Chars:       cmp.Or(s.config.Chars, 5),
			MaxLinks:    cmp.Or(s.config.MaxLinks, 100_000),
			MaxVisitors: cmp.Or(s.config.MaxVisitors, 10_000_000),
			MaxCells:    cmp.Or(s.config.MaxCells, 500_000),
		}
	}
}

func (s *Stats) apply(v Visit) {
	l := s.touch(v.Code)
	l.visits++
	if v.HasVisitor {
		s.addVisitor(l, v.Visitor)
	}
	if v.HasPlace {
		if cell, err := geohash.Encode(v.Place, s.config.Chars); err == nil {
			s.addPlace(l, cell, 1)
		} else {
			s.losses.Places++
		}
	}
}

// touch returns the link with the code, now the last visited.
func (s *Stats) touch(code string) *link {
	if l, ok := s.links[code]; ok {
		s.recent.MoveToFront(l.recent)
		return l
	}
	if len(s.links) == s.config.MaxLinks {
		s.remove(s.recent.Back().Value.(*link))
		s.losses.Links++
	}
	l := &link{code: strings.Clone(code)} // code may be part of a whole request
	l.recent = s.recent.PushFront(l)
	s.links[l.code] = l
	return l
}

// byLastVisit returns the links, the last visited last.
func (s *Stats) byLastVisit() []*link {
	links := make([]*link, 0, len(s.links))
	for e := s.recent.Back(); e != nil; e = e.Prev() {
		links = append(links, e.Value.(*link))
	}
	return links
}

func (s *Stats) remove(l *link) {
	for _, t := range l.tallies {
		s.globe.Delete(t.point(), t)
		delete(s.tallies, t.tallyKey)
	}
	s.visitors -= l.visitors.Count()
	s.recent.Remove(l.recent)
	delete(s.links, l.code)
}

func (s *Stats) addVisitor(l *link, id uint64) {
	if s.visitors < uint64(s.config.MaxVisitors) {
		if l.visitors.Add(id) {
			s.visitors++
		}
	} else if !l.visitors.Contains(id) {
		s.losses.Visitors++
	}
}

func (s *Stats) addPlace(l *link, cell geohash.Hash, visits uint64) {
	key := tallyKey{l, cell}
	t, ok := s.tallies[key]
	if !ok {
		t = &tally{tallyKey: key}
		if len(s.tallies) == s.config.MaxCells || s.globe.Insert(t.point(), t) != nil {
			s.losses.Places += visits
			return
		}
		s.tallies[key], l.tallies = t, append(l.tallies, t)
	}
	t.visits += visits
}
