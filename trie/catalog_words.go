package trie

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sysalgo/sysalgo/trie/internal/assign"
	"github.com/sysalgo/sysalgo/trie/internal/fold"
)

// Titles and queries are compared as forms. A form is folded text that has one
// space between its words, and no punctuation. Characters that are written without
// spaces, such as Chinese and emoji, stay together in a run, which counts as a word:
//
//	"Saint-Denis (Nord)"   saint denis nord
//	"华为P60手机"            华为 p60 手机
//	"C++"                  c ++

// maxTitleWords bounds a title's nodes, and the times that a change reads it.
const maxTitleWords = assign.MaxColumns

type runeClass int8

const (
	separatorRune runeClass = iota // a space or punctuation
	wordRune                       // a letter or digit of a script that has spaces
	unspacedRune                   // a symbol, or a character of a script that has none
	markRune                       // belongs to the character before it
)

// classOf is small enough to be inlined, for the sake of plain letters.
func classOf(r rune) runeClass {
	if 'a' <= r && r <= 'z' {
		return wordRune
	}
	return lookUpClass(r)
}

func lookUpClass(r rune) runeClass {
	switch {
	case r <= ' ':
		return separatorRune
	case unicode.IsLetter(r) || unicode.IsNumber(r):
		if !isUnspaced(r) {
			return wordRune
		}
	case unicode.IsMark(r):
		return markRune
	case unicode.In(r, unicode.P, unicode.Z, unicode.Cc, unicode.Sk): // Sk has ` and ´, which are typed as apostrophes
		return separatorRune
	}
	return unspacedRune
}

func isSeparator(r rune) bool { return classOf(r) == separatorRune }

// appendForm appends the form of text. It ends in a space if the text ends in a
// separator after some word.
func appendForm(dst []byte, text string) []byte {
	if !fold.IsASCII(text) { // else only case matters, and that needs no copy
		// Fold spells these signs out, which would join their letters to the word before.
		text = Fold(strings.ReplaceAll(strings.ReplaceAll(text, "™", " "), "℠", " "))
	}
	before := separatorRune
	for _, r := range text {
		if 'A' <= r && r <= 'Z' {
			r += 'a' - 'A'
		}
		class := classOf(r)
		if class == markRune {
			class = max(before, wordRune)
		}
		if class != before && before != separatorRune {
			dst = append(dst, ' ')
		}
		if before = class; class != separatorRune {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// queryForm returns the form of a query. Most are their own forms, and need no copy.
func queryForm(query string) string {
	if form := appendForm(make([]byte, 0, 64), query); string(form) != query {
		return string(form)
	}
	return query
}

// appendTitleForm appends the form of a title to an empty slice. Its last word
// has a space too, and then comes its lengthMark.
func appendTitleForm(dst []byte, title string) []byte {
	if dst = appendForm(dst, title); len(dst) > 0 && dst[len(dst)-1] != ' ' {
		dst = append(dst, ' ')
	}
	return append(dst, lengthMark(len(dst)))
}

// lengthMark returns a control character, which no query has, for a title's form
// of n bytes. It keeps the title "York" in another part of the tree than the many
// that only end in "York".
func lengthMark(n int) byte { return byte(min(n, ' '-1)) }

// wordStarts yields the offsets in a title's form from which it is found: each
// word, and each character of a run. The first is always 0.
func wordStarts(form string) iter.Seq[int] {
	return func(yield func(int) bool) {
		words := 0
		for i, r := range form {
			if i == 0 || r > ' ' && (form[i-1] == ' ' || classOf(r) == unspacedRune) {
				if words++; words > maxTitleWords || !yield(i) {
					return
				}
			}
		}
	}
}
