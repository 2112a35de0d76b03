package visits

import (
	"bytes"
	"io"
	"math"

	"github.com/sysalgo/sysalgo/bitmap"
	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/internal/frame"
	"github.com/sysalgo/sysalgo/shortener"
)

// The layout is specified in docs/formats.md.
var format = frame.Format{Name: "visits", Magic: "SAVI", Version: 2}

// ErrCorrupt means that saved bytes are damaged, cut short or of another kind.
var ErrCorrupt = frame.ErrCorrupt

// WriteTo saves s with its Config. It copies one link at a time, so it needs
// little memory, and a slow w holds up nothing else. It saves the links that s
// held when it began, each with its figures of one moment during the call.
func (s *Stats) WriteTo(w io.Writer) (int64, error) {
	s.hold()
	c, lost, links := s.config, s.losses, s.byLastVisit()
	s.release()

	out := format.NewWriter(w)
	for _, n := range []uint64{
		uint64(c.Chars), uint64(c.MaxLinks), uint64(c.MaxVisitors), uint64(c.MaxCells),
		lost.Visits, lost.Links, lost.Visitors, lost.Places, uint64(len(links)),
	} {
		out.Uvarint(n)
	}
	var visitors bytes.Buffer
	for _, l := range links {
		visitors.Reset()
		s.hold() // a link that was removed meanwhile still has its last figures
		visits, cells := l.visits, l.cells()
		_, _ = l.visitors.WriteTo(&visitors) // a Buffer never fails
		s.release()

		out.Sized([]byte(l.code))
		out.Uvarint(visits)
		out.Sized(visitors.Bytes())
		out.Uvarint(uint64(len(cells)))
		for _, cell := range cells {
			out.Sized([]byte(cell.Cell.String()))
			out.Uvarint(cell.Visits)
		}
	}
	return out.Finish()
}

// Read restores what [Stats.WriteTo] saved, reading at most maxBytes. To change
// the Config, merge the result into a new Stats. If r is at its end, the error
// matches [io.EOF] as well as [ErrCorrupt].
func Read(r io.Reader, maxBytes int64) (*Stats, error) {
	in := format.NewReader(r, maxBytes)
	bound := func() int { return int(min(in.Uvarint(), math.MaxInt)) }
	s, err := New(Config{Chars: bound(), MaxLinks: bound(), MaxVisitors: bound(), MaxCells: bound()})
	if err != nil {
		in.Corruptf("%v", err)
		return nil, in.Err()
	}
	s.addLosses(Losses{Visits: in.Uvarint(), Links: in.Uvarint(), Visitors: in.Uvarint(), Places: in.Uvarint()})
	for n := in.Uvarint(); n > 0 && in.Err() == nil; n-- {
		if l := readLink(in); in.Err() == nil {
			s.addLink(l)
		}
	}
	if err := in.Finish(); err != nil {
		return nil, err
	}
	return s, nil
}

func readLink(in *frame.Reader) linkSnapshot {
	l := linkSnapshot{code: string(in.Sized()), visits: in.Uvarint(), visitors: new(bitmap.Bitmap)}
	if l.code == "" || len(l.code) > shortener.MaxCodeBytes {
		in.Corruptf("a code has %d bytes", len(l.code))
	}
	if err := l.visitors.UnmarshalBinary(in.Sized()); err != nil {
		in.Corruptf("the visitors of %q: %v", l.code, err)
	}
	for n := in.Uvarint(); n > 0 && in.Err() == nil; n-- {
		cell, err := geohash.Parse(string(in.Sized()))
		if err != nil {
			in.Corruptf("a cell of %q: %v", l.code, err)
		}
		l.cells = append(l.cells, CellCount{cell, in.Uvarint()})
	}
	return l
}
