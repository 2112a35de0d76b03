// Package bloomlayout says which bits of a Bloom filter a key sets, how large
// a filter must be, and how it is saved.
//
// Package bloom and the Redis adapter both use it, so that they set the same bits.
//
// A filter is an array of lines. A line is eight 64-bit words: one cache line.
// The lines form equal segments, and a segment is a table with one column for
// each probe, stored row by row:
//
//	           probe 0   probe 1
//	segment 0  line 0    line 1
//	           line 2    line 3
//	segment 1  line 4    line 5
//	           line 6    line 7
//
// A key picks one segment, then one line in each column, then one bit in each
// word of those lines. Columns keep the probes independent, so the error rate
// has an exact formula. Segments keep a key's bits within one Redis string.
package bloomlayout

import "math/bits"

// The size of a line, and the limits of a filter.
const (
	LineWords = 8
	LineBytes = 8 * LineWords

	MaxBytes = 1 << 38
	MinRate  = 1e-24 // well above the chance that two 128-bit hashes collide

	maxProbes       = 16
	maxSegmentLines = 130_000 // a little under 8 MiB, which is a size class of Redis's allocator
)

// A Shape is the geometry of a filter, and what it was sized for.
type Shape struct {
	Capacity uint64
	Rate     float64
	Segments uint64
	Rows     uint64 // in each segment
	Probes   uint64
}

// SegmentLines returns the number of lines in a segment.
func (s *Shape) SegmentLines() uint64 { return s.Rows * s.Probes }

// Lines returns the number of lines in the filter.
func (s *Shape) Lines() uint64 { return s.Segments * s.SegmentLines() }

// Words returns the number of words in the filter.
func (s *Shape) Words() uint64 { return s.Lines() * LineWords }

// A Probe is one of the lines that a key touches.
type Probe struct {
	Line uint64 // counted from the start of the filter
	Bits uint64 // see [Bit]
	pick uint64 // chose the row
	top  uint64 // the line in row 0 of this segment and column
}

// First returns the first probe of the key whose murmur3 sum is h1, h2.
func (s *Shape) First(h1, h2 uint64) Probe {
	segment, pick := bits.Mul64(h1, s.Segments)
	row, _ := bits.Mul64(pick, s.Rows)
	top := segment * s.Rows * s.Probes
	return Probe{top + row*s.Probes, h2, pick, top}
}

// OnlyLine is a shorter way to the Line of [Shape.First], for a shape with one
// probe. That probe's Bits are h2.
func (s *Shape) OnlyLine(h1 uint64) uint64 {
	line, _ := bits.Mul64(h1, s.Segments*s.Rows)
	return line
}

// Next returns the probe after p. A key has s.Probes of them.
//
// It stirs all 128 bits with two Feistel rounds, which lose none of them.
// Cheaper schemes, such as adding h2 to h1, make small filters miss their rate.
func (s *Shape) Next(p Probe) Probe {
	hi, lo := bits.Mul64(p.Bits, 0x9e3779b97f4a7c15)
	p.pick += hi ^ lo
	hi, lo = bits.Mul64(p.pick, 0xbf58476d1ce4e5b9)
	row, _ := bits.Mul64(p.pick, s.Rows)
	return Probe{p.top + 1 + row*s.Probes, p.Bits + (hi ^ lo), p.pick, p.top + 1}
}

// Bit returns the bit, from 0 to 63, that a probe's Bits choose in a word of
// its line: the low six bits of that word's byte.
func Bit(probeBits uint64, word int) uint64 { return probeBits >> (8 * word) & 63 }
