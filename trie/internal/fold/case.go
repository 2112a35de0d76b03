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
	for t.copyASCII(src, n) {
		r, size := utf8.DecodeRuneInString(src[t.Read():])
		var buf [utf8.UTFMax]byte
		folded := buf[:0]
		switch {
		case r == utf8.RuneError && size == 1:
			folded = append(folded, barrier...)
		case int(r) < len(table):
			folded = utf8.AppendRune(folded, rune(table[r]))
		default:
			folded = utf8.AppendRune(folded, leastCase(r))
		}
		t.put(string(folded), size)
	}
}
