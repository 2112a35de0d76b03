package visits

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/sysalgo/sysalgo/bitmap"
	"github.com/sysalgo/sysalgo/geohash"
	"github.com/sysalgo/sysalgo/internal/frame"
)

// The layout is specified in docs/formats.md.
var format = frame.Format{Name: "visits", Magic: "SAVI", Version: 3}

type byPointer = frame.ByPointer

// ErrCorrupt means that saved bytes are damaged, cut short or of another kind.
var ErrCorrupt = frame.ErrCorrupt

// WriteTo saves the figures and the Config to w. Goroutines may go on using s, however
// slow w is. It copies one link at a time, so each link that s held when the call began
// is saved as it was at one moment.
func (s *Stats) WriteTo(w io.Writer) (int64, error) { return s.codec().WriteTo(w) }

// ReadFrom replaces the contents of s with what [Stats.WriteTo] saved, and reads
// nothing past its end. After an error, such as [ErrCorrupt], s is as it was.
// Goroutines may go on using s.
func (s *Stats) ReadFrom(r io.Reader) (int64, error) { return s.codec().ReadFrom(r) }

// MarshalBinary returns the bytes that [Stats.WriteTo] writes.
func (s *Stats) MarshalBinary() ([]byte, error) { return s.codec().MarshalBinary() }

// UnmarshalBinary is like [Stats.ReadFrom], but data must hold nothing else.
func (s *Stats) UnmarshalBinary(data []byte) error { return s.codec().UnmarshalBinary(data) }

// MarshalJSON returns the bytes that [Stats.WriteTo] writes, as a base64 string.
func (s *Stats) MarshalJSON() ([]byte, error) { return s.codec().MarshalJSON() }

// UnmarshalJSON reverses [Stats.MarshalJSON]. For null and {} it does nothing.
func (s *Stats) UnmarshalJSON(text []byte) error { return s.codec().UnmarshalJSON(text) }

// Read restores what [Stats.WriteTo] saved, reading at most maxBytes. To change
// the Config, merge the result into a new Stats. If r is at its end, the error
// matches [io.EOF] as well as [ErrCorrupt].
func Read(r io.Reader, maxBytes int64) (*Stats, error) {
	s := new(Stats)
	if err := s.codec().ReadAtMost(r, maxBytes); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Stats) codec() frame.Codec {
	return frame.Codec{Format: format, Encode: s.encode, Decode: func(in *frame.Reader) func() {
		var loaded Stats
		loaded.decode(in)
		return func() {
			s.hold()
			defer s.release()
			s.tables = loaded.tables
		}
	}}
}

// ReadLog adds up a file that holds a saved Stats, followed by any number of others
// that each hold the visits since the one before. The first gives the Config. If a
// crash cut the last addition short, it is left out. Damage anywhere else is an error.
func ReadLog(data []byte) (*Stats, error) {
	r := bytes.NewReader(data)
	s, err := Read(r, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	frameStart := binary.LittleEndian.AppendUint32([]byte(format.Magic), format.Version)
	for r.Len() > 0 {
		at := len(data) - r.Len()
		next, err := Read(r, math.MaxInt64)
		if errors.Is(err, ErrCorrupt) && !bytes.Contains(data[at+1:], frameStart) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%w, in the frame at byte %d", err, at)
		}
		for code, l := range next.links {
			// Merge would keep the newer link, but a restore can bring back an older one.
			if held, ok := s.links[code]; ok && !held.isFor(l.created) {
				s.remove(held)
			}
		}
		s.Merge(next)
	}
	return s, nil
}

func (s *Stats) encode(out *frame.Writer) {
	put := func(numbers ...uint64) {
		for _, n := range numbers {
			out.Uvarint(n)
		}
	}
	s.hold()
	c, lost, displaced, links := s.config, s.losses, s.displaced, s.byLastVisit()
	s.release()
	put(uint64(c.Chars), uint64(c.MaxLinks), uint64(c.MaxVisitors), uint64(c.MaxCells))
	put(lost.Visits, lost.Links, lost.Visitors, lost.Places, uint64(displaced), uint64(len(links)))

	var visitors bytes.Buffer
	for _, l := range links {
		visitors.Reset()
		s.hold() // a link that was removed meanwhile still has its last figures
		h, cells := l.header, l.cells()
		_, _ = l.visitors.WriteTo(&visitors) // a Buffer never fails
		s.release()

		out.Sized([]byte(h.code))
		put(h.visits, uint64(h.created), uint64(h.expires), h.atLeast.bits())
		out.Sized(visitors.Bytes())
		put(uint64(len(cells)))
		for _, cell := range cells {
			out.Sized([]byte(cell.Cell.String()))
			put(cell.Visits)
		}
	}
}

// bits gives each field of a one bit, from the lowest up.
func (a AtLeast) bits() (bits uint64) {
	for i, set := range []bool{a.Visits, a.Visitors, a.Cells} {
		if set {
			bits |= 1 << i
		}
	}
	return bits
}

// decode fills a zero Stats that nothing else uses yet.
func (s *Stats) decode(in *frame.Reader) {
	bound := func() int { return int(min(in.Uvarint(), math.MaxInt)) }
	s.config = Config{Chars: bound(), MaxLinks: bound(), MaxVisitors: bound(), MaxCells: bound()}
	if s.config.Chars > maxChars {
		in.Corruptf("cells have %d characters", s.config.Chars)
	}
	s.prepare()
	lost := Losses{Visits: in.Uvarint(), Links: in.Uvarint(), Visitors: in.Uvarint(), Places: in.Uvarint()}
	var displaced millis
	var everyLink AtLeast
	if in.Version() >= 3 {
		displaced = millis(in.Uvarint())
	} else { // the file does not say which links the losses fell on
		lostTotals := lost.Visits > 0 || lost.Links > 0
		everyLink = AtLeast{lostTotals, lostTotals || lost.Visitors > 0, lostTotals || lost.Places > 0}
		if lostTotals {
			displaced = millisOf(time.Now())
		}
		if s.config.MaxLinks == 100_000 { // the default of those versions, which nobody chose
			s.config.MaxLinks = 0
		}
	}
	for n := in.Uvarint(); n > 0 && in.Err() == nil; n-- {
		if l := decodeLink(in); in.Err() == nil {
			l.atLeast = l.atLeast.or(everyLink)
			s.addLink(l)
		}
	}
	s.addLosses(lost, displaced)
}

func decodeLink(in *frame.Reader) snapshot {
	l := snapshot{header: header{code: string(in.Sized()), visits: in.Uvarint()}, visitors: new(bitmap.Bitmap)}
	if !isCode(l.code) {
		in.Corruptf("a code has %d bytes", len(l.code))
	}
	if in.Version() >= 3 {
		l.created, l.expires = millis(in.Uvarint()), millis(in.Uvarint())
		bits := in.Uvarint()
		l.atLeast = AtLeast{bits&1 != 0, bits&2 != 0, bits&4 != 0}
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
