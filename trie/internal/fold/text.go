package fold

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Text is the fold of the start of some source, with the way back to it. ASCII
// letters keep their case, since a search can ignore that for nothing. Call Reset
// before the first use.
//
// The source is folded by characters. A character is a rune with those after it
// that fold to nothing or may combine with it, such as accents. Its fold does not
// depend on the characters around it.
type Text struct {
	Bytes []byte
	// Offsets has the place in the source of each position in Bytes, and of the
	// end. A position within the fold of one rune, or of runes that merged, has
	// Inside.
	Offsets []int
}

// Inside is the offset of a position that has no place in the source.
const Inside = -1

const (
	// MaxCharBytes is the length after which a character takes no more runes. It
	// keeps the source of a match in proportion to its fold.
	MaxCharBytes = 128 << 10

	// barrier is not UTF-8, so no pattern holds it. It stands for a byte that is
	// not UTF-8 either, and for a character that folds to nothing.
	barrier = "\xff"
)

// Reset empties t, and keeps its memory.
func (t *Text) Reset() { t.Bytes, t.Offsets = t.Bytes[:0], append(t.Offsets[:0], 0) }

// Read returns how much of the source is folded.
func (t *Text) Read() int { return t.Offsets[len(t.Bytes)] }

// Extend folds further characters of src, as [String] does, until t has at least
// n bytes or src ends.
func (t *Text) Extend(src string, n int) {
	for len(t.Bytes) < n && t.Read() < len(src) {
		if t.extendPlain(src, n) {
			return
		}
		rest := src[t.Read():]
		t.putChar(rest[:charLen(rest)])
	}
}

// ExtendASCII is a faster Extend for a run of ASCII. It stops before the run's last
// byte, which an accent may follow.
func (t *Text) ExtendASCII(src string, n int) {
	from := t.Read()
	run := src[from:][:min(len(src)-from, n-len(t.Bytes))]
	run = run[:max(0, asciiLen(run)-1)]
	offsets := t.Offsets
	for i := range len(run) {
		offsets = append(offsets, from+i+1)
	}
	t.Bytes, t.Offsets = append(t.Bytes, run...), offsets
}

// extendPlain is Extend for characters of one rune, as nearly all are. It stops
// before any other, and then returns false.
func (t *Text) extendPlain(src string, n int) (done bool) {
	bytes, offsets := t.Bytes, t.Offsets
	last := len(bytes) // where the latest character's fold starts
	for i := t.Read(); i < len(src); {
		if src[i] < utf8.RuneSelf {
			if len(bytes) >= n {
				break
			}
			last, bytes, offsets = len(bytes), append(bytes, src[i]), append(offsets, i+1)
			i++
			continue
		}
		f, size := next(src[i:])
		if f.attaches() {
			t.Bytes, t.Offsets = bytes[:last], offsets[:last+1]
			return false
		}
		if len(bytes) >= n {
			break
		}
		last, i = len(bytes), i+size
		bytes, offsets = appendFold(bytes, offsets, f.text, i)
	}
	t.Bytes, t.Offsets = bytes, offsets
	return true
}

// appendFold adds the fold of a piece of the source that ends at the given offset.
func appendFold(bytes []byte, offsets []int, folded string, end int) ([]byte, []int) {
	for i := range len(folded) {
		bytes, offsets = append(bytes, folded[i]), append(offsets, Inside)
	}
	offsets[len(bytes)] = end
	return bytes, offsets
}

// putChar adds the fold of the next character. A rune that folds to nothing
// counts as part of the one before it.
func (t *Text) putChar(char string) {
	first, from := len(t.Bytes), t.Read()
	combines := false
	for i := 0; i < len(char); {
		f, size := next(char[i:])
		i, combines = i+size, combines || f.combines
		t.Bytes, t.Offsets = appendFold(t.Bytes, t.Offsets, f.text, from+i)
	}
	var whole string
	switch folded := t.Bytes[first:]; {
	case len(folded) == 0:
		whole = barrier
	case combines && (!norm.NFC.IsNormal(folded) || strings.ContainsFunc(char, continuesSyllable)):
		whole = string(norm.NFC.Bytes(folded))
	default:
		t.Offsets[first] = from // in case the character starts with a rune that is dropped
		return
	}
	t.Bytes, t.Offsets = appendFold(t.Bytes[:first], append(t.Offsets[:first], from), whole, from+len(char))
}

// next returns the fold and the length of the first rune of s.
func next(s string) (runeFold, int) {
	r, size := utf8.DecodeRuneInString(s)
	switch {
	case r < utf8.RuneSelf:
		return runeFold{text: s[:1]}, 1
	case size == 1:
		return runeFold{text: barrier}, 1
	}
	return lookUp(r), size
}

// attaches reports whether s starts with a rune that attaches.
func attaches(s string) bool {
	if s == "" {
		return false
	}
	f, _ := next(s)
	return f.attaches()
}

// charLen returns the length of the first character of s.
func charLen(s string) (n int) {
	for n == 0 || n < MaxCharBytes && attaches(s[n:]) {
		_, size := utf8.DecodeRuneInString(s[n:])
		n += size
	}
	return n
}

// CharStart returns the start of the character of src that holds the rune at i,
// or of the last if i is len(src). A character must start at 0.
func CharStart(src string, i int) int {
	start := i
	for start > 0 && (start == len(src) || attaches(src[start:])) {
		_, size := utf8.DecodeLastRuneInString(src[:start])
		start -= size
	}
	for start < i { // more than once only if MaxCharBytes cuts a run of marks
		end := start + charLen(src[start:])
		if end > i || end == len(src) {
			break
		}
		start = end
	}
	return start
}

// Settled returns how much of src keeps its fold whatever is added to src: all of
// it, or all but the last character.
func Settled(src string) int {
	// Below this, a rune composes only with accents, which are dropped.
	const firstComposing = 0x900
	start := CharStart(src, len(src))
	if start == len(src) {
		return start
	}
	f, size := next(src[start:])
	if f.attaches() {
		return start
	}
	for _, r := range src[start+size:] {
		if lookUp(r).text != "" {
			return start
		}
	}
	r, _ := utf8.DecodeLastRuneInString(f.text)
	if r >= firstComposing && (unicode.Is(unicode.Hangul, r) || !norm.NFC.PropertiesString(string(r)).BoundaryAfter()) {
		return start
	}
	return len(src)
}

// TrimInvisible returns s without the invisible characters that it ends with.
// A mark, such as a variation selector, stays with its character.
func TrimInvisible(s string) string {
	for s != "" && s[len(s)-1] >= utf8.RuneSelf {
		r, size := utf8.DecodeLastRuneInString(s)
		if lookUp(r).text != "" || !IsInvisible(r) || unicode.IsMark(r) { // the first test is the quick one
			break
		}
		s = s[:len(s)-size]
	}
	return s
}
