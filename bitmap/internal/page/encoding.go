package page

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/sysalgo/sysalgo/internal/frame"
)

// This file moves pages to and from three formats: the saved form of a bitmap,
// Roaring's containers and Redis's strings. docs/formats.md specifies them.

var le = binary.LittleEndian

// Size returns the number of runs, if p holds runs, or else of members.
func (p *Page) Size() (n int, inRuns bool) {
	if p.form == asRuns {
		return len(p.data) / 2, true
	}
	return int(p.Count), false
}

// WriteRoom is the spare capacity that Write needs, if it is not to allocate.
const WriteRoom = blockBytes + 2*Slack

// Write saves the members of p, which has been optimized, after the bytes that
// wait in buf. It returns the bytes that wait then. Runs and a few offsets join
// them, since a call of w for each small page would take most of the time.
func (p *Page) Write(w *frame.Writer, buf []byte) []byte {
	switch {
	case p.form == asRuns:
		return appendEnds(buf, p.data)
	case p.form == asBits:
		w.Bytes(buf)
		w.Uint64s(p.bits[:])
	case len(p.data) > lineOffsets:
		w.Bytes(buf)
		w.Uint16s(p.data)
	default:
		return appendNumbers(buf, p.data)
	}
	return buf[:0]
}

// ReadRuns makes p the optimized page of up to MaxRuns runs, as Write saves them.
// Its other forms are saved as Roaring's containers are.
func (s *Scratch) ReadRuns(p *Page, base uint64, saved []byte) error {
	if p.setRuns(base, fromEnds(&s.data, numbersIn[uint16](saved))); p.unchecked {
		return outOfOrder(base)
	}
	s.Optimize(p)
	return nil
}

// Check is Optimize for an unchecked page that must not need repair. It does allow
// runs that touch, as Roaring's format does.
func (s *Scratch) Check(p *Page) error {
	claimed := p.Count
	runs, inOrder := p.scan()
	if inOrder {
		s.convert(p, smallestForm(int(p.Count), runs))
	} else if _, disjoint := scanRuns(p.data, 0); disjoint && p.form == asRuns {
		p.unchecked = true
		s.Optimize(p)
	} else {
		return outOfOrder(p.Base)
	}
	if p.Count != claimed {
		return fmt.Errorf("the block at ID %d claims %d IDs and holds %d", p.Base, claimed, p.Count)
	}
	return nil
}

func outOfOrder(base uint64) error { return fmt.Errorf("the block at ID %d is out of order", base) }

// ContainerBytes returns the length of a Roaring container that is not runs.
func ContainerBytes(count int) int { return min(2*count, blockBytes) }

// CanKeep reports whether a set may keep a page that borrows this container. If
// not, it has too few members, or no runs or too many, and needs [Scratch.Check].
func CanKeep(container []byte, count int) bool {
	return count > MaxLoose && len(container) > 0 && len(container) <= blockBytes
}

// Borrow makes the zero p a page on the bytes of a Roaring container, which is
// said to have count members. For runs, the bytes start after their number.
func (p *Page) Borrow(base uint64, container []byte, count int, inRuns bool) {
	p.Base, p.Count, p.unchecked, p.borrowed = base, int32(count), true, true
	switch {
	case inRuns:
		p.form, p.data = asRuns, numbersIn[uint16](container)
	case count <= maxData:
		p.form, p.data = asOffsets, numbersIn[uint16](container)
	default:
		p.form, p.bits = asBits, (*words)(numbersIn[uint64](container))
	}
}

// AppendContainer appends p, which has been optimized, as a Roaring container.
func (p *Page) AppendContainer(dst []byte) []byte {
	switch p.form {
	case asBits:
		return appendNumbers(dst, p.bits[:])
	case asRuns:
		dst = le.AppendUint16(dst, uint16(len(p.data)/2))
	}
	return appendNumbers(dst, p.data)
}

// PutRedis sets the bits of p's members in a Redis string, from the start of the
// block on. It passes over members that lie beyond the string's end.
func (s *Scratch) PutRedis(dst []byte, p *Page) {
	var whole [blockBytes]byte
	for i, w := range p.asWords(&s.spare) {
		binary.BigEndian.PutUint64(whole[8*i:], bits.Reverse64(w))
	}
	copy(dst, whole[:])
}

// FromRedis returns the page of the first block of a Redis string, which may have
// no members, and the rest of the string.
func (s *Scratch) FromRedis(base uint64, src []byte) (p Page, rest []byte) {
	var whole [blockBytes]byte
	n := copy(whole[:], src)
	for i := range s.bits {
		s.bits[i] = bits.Reverse64(binary.BigEndian.Uint64(whole[8*i:]))
	}
	return bitsPage(base, s.bits, s.bits.count()), src[n:]
}
