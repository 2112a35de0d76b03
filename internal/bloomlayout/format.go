package bloomlayout

import (
	"encoding/binary"
	"fmt"

	"github.com/sysalgo/sysalgo/internal/frame"
)

// Format frames a saved filter. The body is the shape, then the words of every
// line in order, little-endian.
var Format = frame.Format{Name: "bloom", Magic: "SABF", Version: 1}

// ShapeBytes is the size of a saved Shape.
const ShapeBytes = 5 * 8

// Encode returns the saved form of s: its fields in order.
func (s *Shape) Encode() (b [ShapeBytes]byte) {
	_, _ = binary.Encode(b[:], binary.LittleEndian, s) // b is the size of the fields
	return b
}

// DecodeShape reverses [Shape.Encode], and refuses a shape outside the limits.
func DecodeShape(b [ShapeBytes]byte) (Shape, error) {
	var s Shape
	_, _ = binary.Decode(b[:], binary.LittleEndian, &s)
	if !s.valid() {
		return Shape{}, fmt.Errorf("no filter has the shape %+v", s)
	}
	return s, nil
}

func (s *Shape) valid() bool {
	return s.Capacity > 0 && s.Rate >= MinRate && s.Rate < 1 &&
		s.Probes > 0 && s.Probes <= maxProbes &&
		s.Rows > 0 && s.Rows <= maxSegmentLines/s.Probes &&
		s.Segments > 0 && s.Segments <= MaxBytes/LineBytes/s.SegmentLines() &&
		(s.Segments == 1 || s.SegmentLines() >= maxSegmentLines/2)
}
