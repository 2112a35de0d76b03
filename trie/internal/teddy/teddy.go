// Package teddy finds the places in a text where one of a few patterns may end,
// by the Teddy method of Hyperscan.
//
// The patterns are dealt into eight buckets, one for each bit of a byte. A probe
// looks at the text a fixed distance before a place, and gives the buckets that
// have a pattern with that byte at that distance from its end. A place is a
// candidate if all the probes agree on some bucket. A probe is two tables of 16
// entries, one for each half of the byte, because a vector shuffle looks up 32
// bytes in such a table at once.
package teddy

import "slices"

// MaxPatterns is the most patterns that a Filter is worth making for. With more,
// the buckets are so crowded that ordinary text is full of candidates.
const MaxPatterns = 2 * buckets

const (
	buckets = 8
	probes  = 4
	// maxWindow bounds how far apart the probes are. Spread out, they tell apart
	// patterns that share a start or an end with much of the text, as URLs do.
	maxWindow = 32
)

// A Filter finds candidates. It never misses the end of a pattern, and never changes.
type Filter struct {
	nibbles [probes]struct{ low, high [16]byte }
	bytes   [probes][256]byte // the two halves combined, for plain code
	offsets [probes]int       // of the probes, in the window
	window  int               // how many bytes before a place the probes span
	// Places up to head are too near the start of a text to be probed, and yet a
	// short pattern may end there, so they are all candidates.
	head int
}

// New returns the Filter of one or more patterns, none of them empty. With
// anyCase, an ASCII letter matches in either case.
func New(patterns []string, anyCase bool) *Filter {
	f := &Filter{window: maxWindow}
	for _, p := range patterns {
		f.window = min(f.window, len(p))
	}
	if f.window < probes {
		f.window, f.head = probes, probes-1
	}
	for i := range probes {
		f.offsets[i] = i * (f.window - 1) / (probes - 1)
		table := &f.nibbles[i]
		for j, p := range patterns {
			bucket := byte(1) << (j % buckets)
			for _, b := range accepted(p, len(p)-f.window+f.offsets[i], anyCase) {
				table.low[b&15] |= bucket
				table.high[b>>4] |= bucket
			}
		}
		for b := range f.bytes[i] {
			f.bytes[i][b] = table.low[b&15] & table.high[b>>4]
		}
	}
	return f
}

// accepted returns the bytes that match p[at]. Before the start of p any byte
// does, and then it returns enough of them to have each half in every value.
func accepted(p string, at int, anyCase bool) []byte {
	const caseBit = 'a' - 'A'
	switch {
	case at < 0:
		return []byte("\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee\xff")
	case anyCase && 'a' <= p[at]|caseBit && p[at]|caseBit <= 'z':
		return []byte{p[at], p[at] ^ caseBit}
	}
	return []byte{p[at]}
}

// Last returns the greatest end for which text[:end] may end with a pattern, or 0
// if there is none. It takes time in proportion to the text after that.
func (f *Filter) Last(text []byte) int {
	windows := len(text) - f.window + 1
	if windows > 0 {
		if at := f.lastWindow(text, windows); at >= 0 {
			return at + f.window
		}
	}
	return min(len(text), f.head)
}

// lastWindowPlain returns the start of the last of the first n windows of text in
// which the probes agree, or -1.
func (f *Filter) lastWindowPlain(text []byte, n int) int {
	first, second, third, fourth := text[:n], text[f.offsets[1]:][:n], text[f.offsets[2]:][:n], text[f.offsets[3]:][:n]
	for at, b := range slices.Backward(first) {
		if f.bytes[0][b]&f.bytes[1][second[at]]&f.bytes[2][third[at]]&f.bytes[3][fourth[at]] != 0 {
			return at
		}
	}
	return -1
}
