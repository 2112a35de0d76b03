package geohash

import (
	"cmp"
	"fmt"
	"math/bits"
)

// MaxChars is the length of the longest hash. Its cells are under 4 cm across.
const MaxChars = 12

const (
	charBits = 5
	lenBits  = 4
	lenMask  = 1<<lenBits - 1
)

// A Hash names one cell. It takes 8 bytes, knows its length, and works with ==
// and as a map key. The zero Hash has no characters and is the whole world.
// Its methods take constant time.
type Hash struct {
	// The characters fill the word from the top, longitude bit first. Unused
	// bits are zero, and the length is in the low four. So words sort as the
	// strings do.
	word uint64
}

// newHash returns the hash made of the first chars characters of word.
func newHash(word uint64, chars int) Hash {
	return Hash{word&prefixMask(chars) | uint64(chars)}
}

// prefixMask selects the first chars characters of a word.
func prefixMask(chars int) uint64 { return ^(^uint64(0) >> (uint(chars) * charBits & 63)) }

// Len returns the number of characters, from 0 to [MaxChars].
func (h Hash) Len() int { return int(h.word & lenMask) }

// Truncate returns the enclosing cell that has at most chars characters.
// It is h if h is no longer than that, and the whole world if chars <= 0.
func (h Hash) Truncate(chars int) Hash { return newHash(h.word, max(0, min(chars, h.Len()))) }

// Contains reports whether o is h or lies inside it: whether h is a prefix of o.
func (h Hash) Contains(o Hash) bool { return o.Truncate(h.Len()) == h }

// Compare returns -1, 0 or 1, in the order of the hashes' strings.
func (h Hash) Compare(o Hash) int { return cmp.Compare(h.word, o.word) }

// CommonPrefix returns the smallest cell that contains a and b. A long one shows
// that they are near, but a short one does not show that they are far apart;
// see [Hash.DistanceRange].
func CommonPrefix(a, b Hash) Hash {
	return a.Truncate(min(b.Len(), bits.LeadingZeros64(a.word^b.word)/charBits))
}

// Int64 returns the 60 bits of h, padded with zeros to [MaxChars] characters,
// for an integer column. It is never negative, and sorts as the strings do.
// It leaves out the length: "u" and "u0" give the same number. A float64, such
// as a JavaScript number, cannot hold it exactly.
func (h Hash) Int64() int64 { return int64(h.word >> lenBits) }

// FromInt64 reverses [Hash.Int64] for a hash of chars characters, from 1 to
// [MaxChars]. To shorten a longer hash, read it at its own length and Truncate it.
//
// It returns an error if v has bits after those characters. That catches the
// numbers of other libraries, which often keep a hash in the low 5 × chars bits.
// Shift those first: FromInt64(v<<(60-5*chars), chars).
func FromInt64(v int64, chars int) (Hash, error) {
	if err := checkChars(chars); err != nil {
		return Hash{}, err
	}
	if v>>(MaxChars*charBits) != 0 {
		return Hash{}, fmt.Errorf("geohash: integer %d is outside [0, 2^60): shift an unsigned 64-bit hash right by 4", v)
	}
	h := newHash(uint64(v)<<lenBits, chars)
	if h.Int64() != v {
		return Hash{}, fmt.Errorf("geohash: integer %d has bits after its first %d characters: if the hash is in its low bits, "+
			"shift it left by %d (v<<%[3]d); if it is a longer hash, read it at its own length and Truncate it", v, chars, (MaxChars-chars)*charBits)
	}
	return h, nil
}

func checkChars(chars int) error {
	if chars < 1 || chars > MaxChars {
		return fmt.Errorf("geohash: length %d is outside [1, %d]", chars, MaxChars)
	}
	return nil
}

// Box returns the exact edges of the cell. Points on the south and west edges
// belong to it. Those on the north and east edges belong to the next cell,
// except at latitude 90 and longitude 180.
func (h Hash) Box() Box {
	row, col := h.row(), h.col()
	rows, cols := span(h.Len())
	return Box{South: latAt(row), West: lonAt(col), North: latAt(row + rows), East: lonAt(col + cols)}
}

// Center returns the middle of the cell's Box.
func (h Hash) Center() LatLon {
	first := &firstCenters[h.Len()]
	return LatLon{Lat: first.Lat + float64(h.row())*latStep, Lon: first.Lon + float64(h.col())*lonStep}
}
