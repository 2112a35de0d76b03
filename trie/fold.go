package trie

import "github.com/sysalgo/sysalgo/trie/internal/fold"

// Fold returns a form of s that ignores case, accents and width, for [NewDict]
// and for keys. "Straße", "STRASSE" and "ｓｔｒａｓｓｅ" all give "strasse".
//
//   - Letters become lower case. The Turkish "İ" and "ı" both become "i".
//   - Accents go, with the vowel points of Hebrew and Arabic. So do strokes, as
//     in "ø" and "ł", and "æ", "œ" and "þ" are spelt out. Marks that make another
//     word stay: those of Japanese, Thai and the scripts of India, for instance.
//   - Wide, narrow, circled and styled forms become plain, as in Unicode's NFKC.
//   - Invisible characters go: all that Unicode calls default-ignorable, such as
//     soft hyphens, zero-width spaces, direction marks and variation selectors.
//   - Curly apostrophes become "'", and the digits of every script become 0 to 9.
//   - Letters that Arabic and Persian keyboards write differently become equal.
//   - Hiragana becomes katakana.
//   - Korean is spelt as it is typed, a letter at a time: "서울" gives "ㅅㅓㅇㅜㄹ".
//   - A byte that is not UTF-8 becomes U+FFFD.
//
// Folding twice changes nothing. The result is for comparing, not for showing.
// It may change with a release of Go or of this library, so store the text and
// not its fold. Fold takes linear time, and does not allocate for ASCII that is
// in lower case already.
func Fold(s string) string { return fold.String(s) }
