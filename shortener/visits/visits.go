package visits

import (
	"cmp"
	"container/list"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sysalgo/sysalgo/bitmap"
	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/quadtree"
	"github.com/sysalgo/sysalgo/shortener"
)

const maxChars = 7

// Config bounds a [Stats]. A zero field means the default.
type Config struct {
	// Chars is the length of a cell's geohash, from 1 to 7. The default, 5,
	// gives cells about 5 km across; see [geohash.CharsFor].
	Chars int
	// MaxLinks bounds the links held; by default there is no bound. At the bound, a new
	// link displaces the link that was visited longest ago, whose counts are lost.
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
	// UnknownVisitor says that the visitor should count but cannot be told from
	// others, so that the link's number of visitors is only a lower bound.
	UnknownVisitor bool
	// Created and Expires are the link's own. With Created, a new link that has
	// an old link's code starts from zero. Expires is for [Stats.Sweep].
	Created, Expires time.Time
}

// Losses counts what a [Stats] left out, over all links.
type Losses struct {
	Visits   uint64 // not recorded: the code was empty or too long
	Links    uint64 // displaced by MaxLinks
	Visitors uint64 // times that MaxVisitors turned a visitor away
	Places   uint64 // visits given no cell: MaxCells was reached, or the place is off the globe
}

// Stats holds the visits of many links. The zero Stats is empty and has the
// default Config. Goroutines may share it.
type Stats struct {
	byPointer
	// Record holds gate for one visit. Longer work holds turn and sets held,
	// which gives it the tables and sends new visits to the backlog.
	turn    sync.Mutex
	gate    sync.Mutex
	held    bool
	backlog []Visit
	tables
}

// tables is all that a Stats saves.
type tables struct {
	config   Config
	links    map[string]*link
	recent   *list.List // of *link, the last visited first
	globe    *quadtree.Globe[*cellCounter]
	visitors uint64 // summed over the links
	losses   Losses
	// A link that was created up to this time may have been displaced. It is 0
	// if none has been.
	displaced millis
}

// millis is a time in Unix milliseconds, or 0 if the time is not known.
type millis uint64

func millisOf(t time.Time) millis { return millis(max(t.UnixMilli(), 0)) }

// A header is the part of a link's figures that has a fixed size.
type header struct {
	code             string
	created, expires millis
	visits           uint64
	atLeast          AtLeast
}

// isFor reports whether h can belong to the link that was created at that time.
func (h *header) isFor(created millis) bool {
	return h.created == created || h.created == 0 || created == 0
}

type link struct {
	header
	visitors bitmap.Bitmap
	byCell   map[geohash.Hash]*cellCounter
	recent   *list.Element
}

// A cellCounter counts one link's visits from one cell.
type cellCounter struct {
	link   *link
	cell   geohash.Hash
	visits uint64
}

func (t *cellCounter) point() quadtree.LatLon { return t.cell.Center() }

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
	return &Stats{tables: tables{config: c}}, nil
}

// Record counts a visit. While a query, merge or save runs, the visit waits in a
// backlog, which the next query sees. It takes amortised time logarithmic in
// what is held.
func (s *Stats) Record(v Visit) {
	s.gate.Lock()
	defer s.gate.Unlock()
	if !s.held && len(s.backlog) == 0 {
		s.prepare()
		s.apply(&v)
		return
	}
	v.Code = strings.Clone(v.Code) // it may be part of a whole request
	s.backlog = append(s.backlog, v)
	if !s.held { // count two for the one added, so that the backlog empties in order
		s.apply(&s.backlog[0])
		s.apply(&s.backlog[1])
		s.backlog = s.backlog[2:]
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

// Sweep forgets the links that the store has dropped. Call it after
// [shortener.Shortener.Sweep]. It reads the store once for each link that has expired,
// or whose visits gave no Expires. It keeps the links that have not expired without
// asking, so a start on the wrong store or backup does not erase them. If a read fails,
// it keeps that link, goes on, and returns the first error.
func (s *Stats) Sweep(ctx context.Context, links *shortener.Shortener) error {
	now := millisOf(time.Now())
	isLive := func(l *link) bool { return l.expires > now }
	s.hold()
	expired := slices.DeleteFunc(s.byLastVisit(), isLive)
	s.release()

	var first error
	for _, l := range expired {
		r, err := links.Inspect(ctx, l.code)
		if err != nil && !errors.Is(err, shortener.ErrNotFound) {
			first = cmp.Or(first, err)
			continue
		}
		s.hold()
		switch {
		case s.links[l.code] != l || isLive(l): // it changed during the read
		case err == nil && l.isFor(millisOf(r.Created)):
			l.created, l.expires = millisOf(r.Created), millisOf(r.Expires)
		default:
			s.remove(l)
		}
		s.release()
	}
	return first
}

// hold takes the tables from Record, and brings them up to date.
func (s *Stats) hold() {
	s.turn.Lock()
	s.gate.Lock()
	backlog := s.backlog
	s.held, s.backlog = true, nil
	s.gate.Unlock()

	s.prepare()
	for i := range backlog {
		s.apply(&backlog[i])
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
		s.links, s.recent, s.globe = map[string]*link{}, list.New(), new(quadtree.Globe[*cellCounter])
		s.config.Chars = cmp.Or(s.config.Chars, 5)
		s.config.MaxVisitors = cmp.Or(s.config.MaxVisitors, 10_000_000)
		s.config.MaxCells = cmp.Or(s.config.MaxCells, 500_000)
	}
}

func isCode(code string) bool { return code != "" && len(code) <= shortener.MaxCodeBytes }

func (s *Stats) apply(v *Visit) {
	if !isCode(v.Code) {
		s.losses.Visits++
		return
	}
	l := s.touch(v.Code, millisOf(v.Created), millisOf(v.Expires))
	l.visits++
	if v.HasVisitor {
		s.addVisitor(l, v.Visitor)
	} else if v.UnknownVisitor {
		l.atLeast.Visitors = true
	}
	if v.HasPlace {
		if cell, err := geohash.Encode(v.Place, s.config.Chars); err == nil {
			s.addPlace(l, cell, 1)
		} else {
			s.losses.Places++
			l.atLeast.Cells = true
		}
	}
}

// touch returns the figures of a link, which is now the last visited. They
// replace those of any other link that had the code.
func (s *Stats) touch(code string, created, expires millis) *link {
	switch l, ok := s.links[code]; {
	case ok && l.isFor(created):
		s.recent.MoveToFront(l.recent)
		l.created, l.expires = max(l.created, created), max(l.expires, expires)
		return l
	case ok:
		s.remove(l)
	case s.config.MaxLinks > 0 && len(s.links) == s.config.MaxLinks:
		oldest := s.recent.Back().Value.(*link)
		s.remove(oldest)
		s.noteDisplaced(oldest.created)
	}
	code = strings.Clone(code) // it may be part of a whole request
	l := &link{header: header{code, created, expires, 0, atLeastAfter(s.displaced, created)}}
	l.recent = s.recent.PushFront(l)
	s.links[code] = l
	return l
}

func (s *Stats) noteDisplaced(created millis) {
	s.losses.Links++
	s.displaced = max(s.displaced, created, 1)
}

// atLeastAfter marks every figure of a link that may have been displaced.
func atLeastAfter(displaced, created millis) AtLeast {
	lost := displaced > 0 && created <= displaced
	return AtLeast{lost, lost, lost}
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
	for _, t := range l.byCell {
		s.globe.Delete(t.point(), t)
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
		l.atLeast.Visitors = true
	}
}

func (s *Stats) addPlace(l *link, cell geohash.Hash, visits uint64) {
	t, ok := l.byCell[cell]
	if !ok {
		t = &cellCounter{link: l, cell: cell}
		if s.globe.Len() == s.config.MaxCells || s.globe.Insert(t.point(), t) != nil {
			s.losses.Places += visits
			l.atLeast.Cells = true
			return
		}
		if l.byCell == nil {
			l.byCell = map[geohash.Hash]*cellCounter{}
		}
		l.byCell[cell] = t
	}
	t.visits += visits
}
