package fold

import (
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// foldRune defines the fold of one rune. A change to it needs a new [Version].
func foldRune(r rune) string {
	var folded strings.Builder
	for _, r := range norm.NFKD.String(string(r)) {
		if !isAccent(r) && !IsInvisible(r) {
			// By way of the capital, so that ς meets σ and ı meets i.
			folded.WriteString(spell(unicode.ToLower(unicode.ToUpper(r))))
		}
	}
	return norm.NFC.String(folded.String())
}

// IsInvisible reports whether r steers layout and shows nothing. That is every
// code point with Unicode's property Default_Ignorable_Code_Point, and the few
// other format characters that have no shape of their own.
func IsInvisible(r rune) bool {
	const first = '\u00ad'
	return r >= first && !unicode.Is(unicode.Prepended_Concatenation_Mark, r) &&
		unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// isAccent reports whether a writer may leave r off and still mean the same
// word. That goes for the marks that scripts share, and for those of the scripts
// in which vowels and stress are optional.
func isAccent(r rune) bool {
	const tatweel, voiced, semiVoiced = 'ـ', '\u3099', '\u309a' // the first only stretches an Arabic word
	return r == tatweel || unicode.IsMark(r) && r != voiced && r != semiVoiced &&
		unicode.In(r, unicode.Inherited, unicode.Greek, unicode.Cyrillic, unicode.Hebrew, unicode.Arabic, unicode.Syriac)
}

// spell returns the one spelling of a lower-case rune that keyboards and
// writers give in several ways.
func spell(r rune) string {
	switch {
	case unicode.IsDigit(r):
		return string('0' + digitValue(r))
	case 'ぁ' <= r && r <= 'ゖ', r == 'ゝ':
		return string(r + 'ァ' - 'ぁ') // the two kana are in the same order
	}
	if plain, ok := spellings()[r]; ok {
		return plain
	}
	return string(r)
}

// digitValue relies on Unicode's rule that digits come in runs from 0 to 9.
func digitValue(r rune) rune {
	first := r
	for unicode.IsDigit(first - 1) {
		first--
	}
	return (r - first) % 10
}

// spellings holds what Unicode has no property for.
var spellings = sync.OnceValue(func() map[rune]string {
	table := map[rune]string{
		// Latin letters that Unicode does not take apart.
		'ß': "ss", 'æ': "ae", 'œ': "oe", 'þ': "th",
		'ⱥ': "a", 'ƀ': "b", 'ɓ': "b", 'ƈ': "c", 'ȼ': "c", 'ð': "d", 'đ': "d", 'ɖ': "d", 'ɗ': "d",
		'ɇ': "e", 'ə': "e", 'ǝ': "e", 'ƒ': "f", 'ǥ': "g", 'ɠ': "g", 'ħ': "h", 'ɨ': "i", 'ȷ': "j", 'ɉ': "j",
		'ĸ': "k", 'ƙ': "k", 'ł': "l", 'ƚ': "l", 'ŋ': "n", 'ɲ': "n", 'ø': "o", 'ƥ': "p", 'ɍ': "r",
		'ŧ': "t", 'ƭ': "t", 'ʈ': "t", 'ʉ': "u", 'ʋ': "v", 'ƴ': "y", 'ɏ': "y", 'ƶ': "z", 'ȥ': "z",

		// Letters that Arabic, Persian and Urdu keyboards write differently.
		'\u06a9': "\u0643",                     // keheh is kaf
		'\u06cc': "\u064a", '\u0649': "\u064a", // Farsi yeh and alef maksura are yeh
		'\u06c1': "\u0647", '\u06d5': "\u0647", // heh goal and ae are heh,
		'\u0629': "\u0647", '\u06c3': "\u0647", // and so is teh marbuta, in both its forms
		'\u0671': "\u0627", // alef wasla is alef

		// Two Korean clusters that NFKD takes for initial consonants.
		'\u111a': "ㄹㅎ", '\u1121': "ㅂㅅ",
	}
	for _, apostrophe := range "‘’‛′ʹʻʼʽʾʿ՚׳ꞌ" {
		table[apostrophe] = "'"
	}
	for first, row := range koreanKeys {
		for i, keys := range strings.Fields(row) {
			table[first+rune(i)] = keys
		}
	}
	return table
})

// koreanKeys spells the initial consonants, vowels and final consonants of Korean
// syllables by the keys that type them. While a word is typed, a consonant moves
// from the end of one syllable to the start of the next, so only in this
// spelling is each step a prefix of the word.
var koreanKeys = map[rune]string{
	'\u1100': "ㄱ ㄲ ㄴ ㄷ ㄸ ㄹ ㅁ ㅂ ㅃ ㅅ ㅆ ㅇ ㅈ ㅉ ㅊ ㅋ ㅌ ㅍ ㅎ",
	'\u1161': "ㅏ ㅐ ㅑ ㅒ ㅓ ㅔ ㅕ ㅖ ㅗ ㅗㅏ ㅗㅐ ㅗㅣ ㅛ ㅜ ㅜㅓ ㅜㅔ ㅜㅣ ㅠ ㅡ ㅡㅣ ㅣ",
	'\u11a8': "ㄱ ㄲ ㄱㅅ ㄴ ㄴㅈ ㄴㅎ ㄷ ㄹ ㄹㄱ ㄹㅁ ㄹㅂ ㄹㅅ ㄹㅌ ㄹㅍ ㄹㅎ ㅁ ㅂ ㅂㅅ ㅅ ㅆ ㅇ ㅈ ㅊ ㅋ ㅌ ㅍ ㅎ",
}

// continuesSyllable reports whether r is a vowel or final consonant of a Korean
// syllable that is written in parts, as NFD writes it.
func continuesSyllable(r rune) bool { return '\u1161' <= r && r <= '\u11ff' }

// A runeFold is what a rune folds to.
type runeFold struct {
	text     string
	combines bool // it may merge with what comes before it, or NFC may reorder the two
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

// Rune returns the fold of r if that is one rune, and otherwise r in lower case.
func Rune(r rune) rune {
	if r < utf8.RuneSelf {
		return rune(lowerASCII(byte(r)))
	}
	text := lookUp(r).text
	if folded, size := utf8.DecodeRuneInString(text); size > 0 && size == len(text) {
		return folded
	}
	return unicode.ToLower(r)
}

func newPage(first rune) *page {
	p := new(page)
	var text []byte
	for i := range rune(pageLen) {
		folded := foldRune(first + i)
		text = append(text, folded...)
		p.starts[i+1] = uint16(len(text))
		p.combines[i] = continuesSyllable(first+i) || folded != "" && !norm.NFC.PropertiesString(folded).BoundaryBefore()
	}
	p.text = string(text)
	return p
}
