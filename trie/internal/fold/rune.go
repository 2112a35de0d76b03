package fold

import (
	"strings"
	"sync/atomic"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// foldRune defines the fold of one rune.
func foldRune(r rune) string {
	var folded strings.Builder
	for _, r := range norm.NFKD.String(string(r)) {
		if unicode.In(r, accents, invisible) {
			continue
		}
		r = unicode.ToLower(unicode.ToUpper(r)) // by way of the capital, so that ς meets σ and ı meets i
		if plain, ok := plainLetters[r]; ok {
			folded.WriteString(plain)
		} else {
			folded.WriteRune(r)
		}
	}
	return norm.NFC.String(folded.String())
}

// plainLetters spells the Latin letters that Unicode does not take apart.
var plainLetters = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'þ': "th",
	'ⱥ': "a", 'ƀ': "b", 'ɓ': "b", 'ƈ': "c", 'ȼ': "c", 'ð': "d", 'đ': "d", 'ɖ': "d", 'ɗ': "d",
	'ɇ': "e", 'ə': "e", 'ǝ': "e", 'ƒ': "f", 'ǥ': "g", 'ɠ': "g", 'ħ': "h", 'ɨ': "i", 'ȷ': "j", 'ɉ': "j",
	'ĸ': "k", 'ƙ': "k", 'ł': "l", 'ƚ': "l", 'ŋ': "n", 'ɲ': "n", 'ø': "o", 'ƥ': "p", 'ɍ': "r",
	'ŧ': "t", 'ƭ': "t", 'ʈ': "t", 'ʉ': "u", 'ʋ': "v", 'ƴ': "y", 'ɏ': "y", 'ƶ': "z", 'ȥ': "z",
}

// accents holds the marks that a writer may leave off and still mean the same
// word. They belong to the character before them.
var accents = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x0300, Hi: 0x036F, Stride: 1}, // Latin, Greek and Cyrillic
		{Lo: 0x0483, Hi: 0x0489, Stride: 1}, // old Cyrillic
		{Lo: 0x0591, Hi: 0x05BD, Stride: 1}, // Hebrew
		{Lo: 0x05BF, Hi: 0x05C1, Stride: 2},
		{Lo: 0x05C2, Hi: 0x05C4, Stride: 2},
		{Lo: 0x05C5, Hi: 0x05C7, Stride: 2},
		{Lo: 0x0610, Hi: 0x061A, Stride: 1}, // Arabic
		{Lo: 0x0640, Hi: 0x0640, Stride: 1}, // the stroke that stretches an Arabic word
		{Lo: 0x064B, Hi: 0x065F, Stride: 1},
		{Lo: 0x0670, Hi: 0x0670, Stride: 1},
		{Lo: 0x06D6, Hi: 0x06DC, Stride: 1},
		{Lo: 0x06DF, Hi: 0x06E4, Stride: 1},
		{Lo: 0x06E7, Hi: 0x06E8, Stride: 1},
		{Lo: 0x06EA, Hi: 0x06ED, Stride: 1},
		{Lo: 0x180B, Hi: 0x180D, Stride: 1}, // Mongolian variation selectors
		{Lo: 0x1AB0, Hi: 0x1AFF, Stride: 1}, // rarer accents
		{Lo: 0x1DC0, Hi: 0x1DFF, Stride: 1},
		{Lo: 0x20D0, Hi: 0x20FF, Stride: 1}, // marks on symbols, such as the keycap
		{Lo: 0xFE00, Hi: 0xFE0F, Stride: 1}, // variation selectors
		{Lo: 0xFE20, Hi: 0xFE2F, Stride: 1}, // halves of wide accents
	},
	R32: []unicode.Range32{{Lo: 0xE0100, Hi: 0xE01EF, Stride: 1}}, // more variation selectors
}

// invisible holds the characters that steer layout and show nothing.
var invisible = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x00AD, Hi: 0x00AD, Stride: 1}, // soft hyphen
		{Lo: 0x061C, Hi: 0x061C, Stride: 1}, // Arabic letter mark
		{Lo: 0x180E, Hi: 0x180E, Stride: 1}, // Mongolian vowel separator
		{Lo: 0x200B, Hi: 0x200F, Stride: 1}, // zero-width space, joiners and direction marks
		{Lo: 0x202A, Hi: 0x202E, Stride: 1}, // direction embeddings
		{Lo: 0x2060, Hi: 0x206F, Stride: 1}, // word joiner, invisible operators and direction isolates
		{Lo: 0xFEFF, Hi: 0xFEFF, Stride: 1}, // byte-order mark
	},
	LatinOffset: 1,
}

// A runeFold is what a rune folds to.
type runeFold struct {
	text     string
	combines bool // NFC may merge text with what comes before it, or reorder the two
}

// attaches reports whether the rune belongs to the character before it.
func (f runeFold) attaches() bool { return f.text == "" || f.combines }

// foldRune is slow, so its results are kept, in pages that are made when a text
// first needs them. A language needs only a few.
const pageLen = 128

var pages [(unicode.MaxRune + 1) / pageLen]atomic.Pointer[page]

type page struct {
	text     string // the folds, end to end
	starts   [pageLen + 1]uint16
	combines [pageLen]bool
}

func lookUp(r rune) runeFold {
	p, i := pages[uint(r)/pageLen].Load(), uint(r)%pageLen
	if p == nil {
		p = newPage(r - rune(i))
		pages[r/pageLen].Store(p) // goroutines that race here store equal pages
	}
	return runeFold{p.text[p.starts[i]:p.starts[i+1]], p.combines[i]}
}

func newPage(first rune) *page {
	p := new(page)
	var text []byte
	for i := range rune(pageLen) {
		folded := foldRune(first + i)
		text = append(text, folded...)
		p.starts[i+1] = uint16(len(text))
		p.combines[i] = folded != "" && !norm.NFC.PropertiesString(folded).BoundaryBefore()
	}
	p.text = string(text)
	return p
}
