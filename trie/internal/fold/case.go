package fold

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// leastCase returns the least rune that equals r but for case.
func leastCase(r rune) rune {
	least := r
	for c := unicode.SimpleFold(r); c != r; c = unicode.SimpleFold(c) {
		least = min(least, c)
	}
	return least
}

// leastCases holds leastCase for the Basic Multilingual Plane.
var leastCases = sync.OnceValue(func() *[1 << 16]uint16 {
	table := new([1 << 16]uint16)
	for r := range table {
		table[r] = uint16(leastCase(rune(r)))
	}
	return table
})

// Case returns a form of s that is the same for all valid UTF-8 that
// [strings.EqualFold] takes to be equal. It is never longer than s.
func Case(s string) string {
	return strings.Map(leastCase, s)
}

// ExtendCase is like [Text.Extend], but folds as [Case] does, a rune at a time.
func (t *Text) ExtendCase(src string, n int) {
	table := leastCases()
	bytes, offsets := t.Bytes, t.Offsets
	for i := t.Read(); i < len(src) && len(bytes) < n; offsets = append(offsets, i) {
		r, size := utf8.DecodeRuneInString(src[i:])
		if size == 1 { // ASCII, or not UTF-8
			bytes, i = append(bytes, src[i]), i+1
			continue
		}
		if int(r) < len(table) {
			r = rune(table[r])
		} else {
			r = leastCase(r)
		}
		bytes, i = utf8.AppendRune(bytes, r), i+size
		for len(offsets) < len(bytes) {
			offsets = append(offsets, Inside)
		}
	}
	t.Bytes, t.Offsets = bytes, offsets
}
