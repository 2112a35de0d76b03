package trie

import (
	"unicode"
	"unicode/utf8"

	"github.com/sysalgo/sysalgo/trie/internal/ahocorasick"
)

// Words are told apart by the base characters on each side of a place in the
// text. A mark belongs to the base before it, and a joiner, such as a soft hyphen,
// joins whatever is around it, so the search for a base passes over both.
const (
	// maxMarks is the most that it passes over, as in Unicode's stream-safe text.
	// A longer run counts as a word.
	maxMarks = 30
	// wordContext is the most bytes on each side that decide a boundary.
	wordContext = (maxMarks + 1) * utf8.UTFMax

	noBase   = -1  // the base beyond the ends of a text
	markBase = '_' // the base of too long a run
)

// startsWord reports whether a whole word may start at text[i].
func (c MatcherConfig) startsWord(text string, i int) bool {
	if i > 0 && text[i-1] < utf8.RuneSelf && !c.Unspaced {
		return !isWordByte(text[i-1])
	}
	neighbour, _ := baseBefore(text[:i])
	if !c.needsSpace(neighbour) {
		return true
	}
	if !c.Unspaced {
		return false
	}
	first, _ := baseAfter(text[i:])
	return isUnspaced(first)
}

// endsWord reports whether a whole word may end before text[i].
func (c MatcherConfig) endsWord(text string, i int) bool {
	if i < len(text) && text[i] < utf8.RuneSelf && !c.Unspaced {
		return !isWordByte(text[i])
	}
	neighbour, marked := baseAfter(text[i:])
	if !marked && !c.needsSpace(neighbour) {
		return true
	}
	last, _ := baseBefore(text[:i])
	if marked && isWordRune(last) { // the mark makes it another letter
		return false
	}
	return !c.needsSpace(neighbour) || c.Unspaced && isUnspaced(last)
}

// linkWords returns a Matcher's shorterWord. What follows a prefix is part of the
// longer pattern, so most that end no word are known before any text is seen. A
// key has no more prefixes than bytes, so this takes linear time.
func (c MatcherConfig) linkWords(keys []string, patterns []ahocorasick.Pattern) []ahocorasick.ID {
	links := make([]ahocorasick.ID, len(patterns))
	for i, key := range keys {
		p := patterns[i+1].Shorter
		for ; p != ahocorasick.None; p = patterns[p].Shorter {
			end := int(patterns[p].Len)
			if last, _ := baseBefore(key[:end]); last == noBase || c.endsWord(key, end) {
				break
			}
		}
		links[i+1] = p
	}
	return links
}

// needsSpace reports whether r is part of a word that runs on into its neighbours.
func (c MatcherConfig) needsSpace(r rune) bool {
	return isWordRune(r) && (!c.Unspaced || !isUnspaced(r))
}

// baseBefore returns the last base of text, and the offset at which the marks and
// joiners after it start.
func baseBefore(text string) (base rune, end int) {
	for passed := 0; text != ""; passed++ {
		r, size := utf8.DecodeLastRuneInString(text)
		switch {
		case !isMark(r) && !isJoiner(r):
			return r, len(text)
		case passed == maxMarks:
			return markBase, len(text)
		}
		text = text[:len(text)-size]
	}
	return noBase, 0
}

// baseAfter returns the first base of text, and whether a mark comes before it.
func baseAfter(text string) (base rune, marked bool) {
	passed := 0
	for _, r := range text {
		mark := isMark(r)
		if !mark && !isJoiner(r) {
			return r, marked
		}
		if passed, marked = passed+1, marked || mark; passed > maxMarks {
			return markBase, marked
		}
	}
	return noBase, marked
}

// iotaBelow is a mark that IgnoreCase takes for the letter ι, so it counts as one.
const iotaBelow = '\u0345'

func isMark(r rune) bool { return r >= '\u0300' && r != iotaBelow && unicode.IsMark(r) }

func isJoiner(r rune) bool {
	const softHyphen, nonJoiner, joiner, wordJoiner, noBreak = '\u00ad', '\u200c', '\u200d', '\u2060', '\ufeff'
	return r == softHyphen || r == nonJoiner || r == joiner || r == wordJoiner || r == noBreak
}

func isWordByte(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' || b == '_'
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return r != noBase && isWordByte(byte(r))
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
