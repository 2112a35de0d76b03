package geohash

import (
	"math/bits"
	"slices"
)

// A Range is a run of hashes in sorted order, with both ends included. Its
// bounds suit SQL's BETWEEN, or any sorted store:
//
//	text column     BETWEEN r.First.String() AND r.Last.String()
//	integer column  BETWEEN r.First.Int64() AND r.Last.Int64()
//
// Both forms select the same rows. A text column must hold lower case and sort
// by byte value, as PostgreSQL's "C" collation does.
type Range struct {
	First Hash // has no trailing '0', so that it sorts before stored hashes of any length
	Last  Hash // has MaxChars characters
}

// Ranges returns the fewest ranges that hold every hash inside the cells and no
// other hash of [MaxChars] characters, in increasing order. The cells may be in
// any order, and may repeat or contain each other. It sorts a copy of them.
//
// If stored hashes are shorter than MaxChars, truncate the cells to that length
// first: a stored hash does not lie inside a cell that is longer than itself.
func Ranges(cells []Hash) []Range {
	cells = slices.Clone(cells)
	slices.SortFunc(cells, Hash.Compare)
	var ranges []Range
	for _, h := range cells {
		last := newHash(h.word|^prefixMask(h.Len()), MaxChars)
		switch n := len(ranges); {
		case n == 0 || h.Int64() > ranges[n-1].Last.Int64()+1:
			zeros := bits.TrailingZeros64(uint64(h.Int64())) / charBits
			ranges = append(ranges, Range{First: h.Truncate(MaxChars - zeros), Last: last})
		case last.Compare(ranges[n-1].Last) > 0:
			ranges[n-1].Last = last
		}
	}
	return ranges
}
