package trie

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sysalgo/sysalgo/trie/internal/ahocorasick"
	"github.com/sysalgo/sysalgo/trie/internal/fold"
)

// Words are told apart by the base characters on each side of a place in the
// text. The search for a base passes over padding, which is marks and invisible
// characters, as in rule WB4 of Unicode's UAX 29.
const (
	// maxPadding is the most bytes that it passes over, so that a stream needs
	// bounded memory. A longer run counts as a word.
	maxPadding = fold.MaxCharBytes

	paddingBase = '_' // the base of too long a run
	keycapBase  = '🔟' // the base of a keycap, which is an emoji made from a digit

	keycap, emojiKeycap = "\u20e3", "\ufe0f\u20e3" // either follows the digit
)

// A wordFinder finds the word boundaries of one text. It remembers the last run of
// padding that it met, so that many matches in one run do not each cross it.
type wordFinder struct {
	unspaced   bool
	start, end int // of the run
	markEnd    int // the end of the run's last visible mark, or 0
}

// startsWord reports whether a whole word may start at text[i].
func (w *wordFinder) startsWord(text string, i int) bool {
	if i > 0 && text[i-1] < utf8.RuneSelf && !w.unspaced {
		return !isWordByte(text[i-1])
	}
	if !w.needsSpace(w.baseBefore(text, i)) {
		return true
	}
	if !w.unspaced {
		return false
	}
	first, _ := w.baseAfter(text, i)
	return isUnspaced(first)
}

// endsWord reports whether a whole word may end before text[i].
func (w *wordFinder) endsWord(text string, i int) bool {
	if i < len(text) && text[i] < utf8.RuneSelf && !isDigitByte(text[i]) && !w.unspaced {
		return !isWordByte(text[i])
	}
	neighbour, marked := w.baseAfter(text, i)
	if !marked && !w.needsSpace(neighbour) {
		return true
	}
	last := w.baseBefore(text, i)
	if marked && isWordRune(last) { // the mark makes it another letter
		return false
	}
	return !w.needsSpace(neighbour) || w.unspaced && isUnspaced(last)
}

// needsSpace reports whether r is part of a word that runs on into its neighbours.
func (w *wordFinder) needsSpace(r rune) bool {
	return isWordRune(r) && (!w.unspaced || !isUnspaced(r))
}

// baseBefore returns the last base of text[:i], or U+FFFD if there is none.
func (w *wordFinder) baseBefore(text string, i int) rune {
	r, size := utf8.DecodeLastRuneInString(text[:i])
	if isPadding(r) {
		if w.findRun(text, i); i-w.start > maxPadding {
			return paddingBase
		}
		i = w.start
		r, size = utf8.DecodeLastRuneInString(text[:i])
	}
	return asBase(r, text[i-size:])
}

// baseAfter returns the first base of text[i:], or U+FFFD if there is none, and
// whether a visible mark comes before it.
func (w *wordFinder) baseAfter(text string, i int) (base rune, marked bool) {
	r, _ := utf8.DecodeRuneInString(text[i:])
	if isPadding(r) {
		if w.findRun(text, i); w.end-i > maxPadding {
			return paddingBase, true
		}
		i, marked = w.end, w.markEnd > i
		r, _ = utf8.DecodeRuneInString(text[i:])
	}
	return asBase(r, text[i:]), marked
}

// asBase returns what r counts as, given the text that starts with it.
func asBase(r rune, text string) rune {
	if '0' <= r && r <= '9' && (strings.HasPrefix(text[1:], keycap) || strings.HasPrefix(text[1:], emojiKeycap)) {
		return keycapBase
	}
	return r
}

// findRun finds the run of padding around text[i], which may be empty.
func (w *wordFinder) findRun(text string, i int) {
	if w.start <= i && i <= w.end && w.start < w.end {
		return
	}
	for {
		r, size := utf8.DecodeLastRuneInString(text[:i])
		if !isPadding(r) {
			break
		}
		i -= size
	}
	w.start, w.end, w.markEnd = i, i, 0
	for _, r := range text[i:] {
		if !isPadding(r) {
			break
		}
		if w.end += utf8.RuneLen(r); !fold.IsInvisible(r) {
			w.markEnd = w.end
		}
	}
}

// context returns where the text that decides the boundaries from i on starts.
func (w *wordFinder) context(text string, i int) int {
	w.findRun(text, i)
	return max(0, max(w.start, i-maxPadding-utf8.UTFMax)-utf8.UTFMax)
}

// settled returns the offset before which no further text can change a boundary.
func (w *wordFinder) settled(text string) int {
	// A digit at the end may become a keycap, so it is not yet known as a base.
	end := len(text)
	if n := len(strings.TrimSuffix(text, "\ufe0f")); n > 0 && isDigitByte(text[n-1]) {
		end = n - 1
	}
	if w.findRun(text, end); end-w.start > maxPadding {
		return len(withoutPartialRune(text[:end-maxPadding]))
	}
	return w.start
}

// linkWords returns a Matcher's shorterWord. What follows a prefix is part of the
// longer pattern, so most that end no word are known before any text is seen. A
// key has no more prefixes than bytes, so this takes linear time.
func (c MatcherConfig) linkWords(keys []string, patterns []ahocorasick.Pattern) []ahocorasick.ID {
	links := make([]ahocorasick.ID, len(patterns))
	for i, key := range keys {
		w := wordFinder{unspaced: c.Unspaced}
		p, settled := patterns[i+1].Shorter, w.settled(key)
		for ; p != ahocorasick.None; p = patterns[p].Shorter {
			end := int(patterns[p].Len)
			if end >= settled || w.baseBefore(key, end) == utf8.RuneError || w.endsWord(key, end) {
				break
			}
		}
		links[i+1] = p
	}
	return links
}

// iotaBelow is a mark that IgnoreCase takes for the letter ι, so it counts as one.
const iotaBelow = '\u0345'

// isPadding reports whether r is a mark or is invisible. The zero-width space is
// left out, because its job is to separate words.
func isPadding(r rune) bool {
	const zeroWidthSpace, firstFiller = '\u200b', '\u115f'
	switch {
	case r < utf8.RuneSelf, r == zeroWidthSpace, r == iotaBelow:
		return false
	case unicode.IsLetter(r): // the common case; the only invisible letters are the Korean fillers
		return r >= firstFiller && unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
	}
	return unicode.IsMark(r) || fold.IsInvisible(r)
}

func isDigitByte(b byte) bool { return '0' <= b && b <= '9' }

func isWordByte(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || isDigitByte(b) || b == '_'
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return isWordByte(byte(r))
	}
	return r == iotaBelow || unicode.IsLetter(r) || unicode.In(r, unicode.N, unicode.Pc)
}

// isUnspaced reports whether r is an emoji, or of a script that puts no spaces
// between its words.
func isUnspaced(r rune) bool {
	return r >= '©' && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Bopomofo,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, emojiAndKanaSigns)
}

// emojiAndKanaSigns holds the blocks that have emoji, and the Japanese letters
// that Unicode gives to no one script.
var emojiAndKanaSigns = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: '©', Hi: '®', Stride: '®' - '©'},
		{Lo: '‼', Hi: '⁉', Stride: '⁉' - '‼'},
		{Lo: '™', Hi: 'ℹ', Stride: 'ℹ' - '™'},
		{Lo: 0x2190, Hi: 0x21FF, Stride: 1}, // arrows
		{Lo: 0x2300, Hi: 0x23FF, Stride: 1}, // technical signs
		{Lo: 0x25A0, Hi: 0x27BF, Stride: 1}, // shapes, symbols and dingbats
		{Lo: '⤴', Hi: '⤵', Stride: 1},
		{Lo: 0x2B00, Hi: 0x2BFF, Stride: 1}, // more symbols and arrows
		{Lo: '〆', Hi: '〆', Stride: 1},
		{Lo: '〰', Hi: '〽', Stride: 1},
		{Lo: 'ー', Hi: 'ー', Stride: 1},
		{Lo: '㊗', Hi: '㊙', Stride: 2},
		{Lo: 'ｰ', Hi: 'ｰ', Stride: 1},
		{Lo: 0xFF9E, Hi: 0xFF9F, Stride: 1}, // narrow voicing marks
	},
	R32:         []unicode.Range32{{Lo: 0x1F000, Hi: 0x1FAFF, Stride: 1}},
	LatinOffset: 1,
}
