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
//   - Soft hyphens, zero-width characters, direction marks and variation
//     selectors go. A byte that is not UTF-8 becomes U+FFFD.
//
// Folding twice changes nothing. The result follows the Unicode tables of the Go
// release, so store the text and not its fold. Fold takes linear time, and does
// not allocate for ASCII that is in lower case already.
func Fold(s string) string { return fold.String(s) }
