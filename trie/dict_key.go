package trie

import (
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Dict files each word under a key that starts with its match form, which is
// what queries are compared with. The rest of the key tells apart words that
// fold alike, and ensures that no key is a prefix of another:
//
//	york\xff:               for "york", which is its own match form
//	new york\xff8:New York  for "New York": its length and its bytes follow
const (
	endOfMatch = 0xff // UTF-8 never uses this byte
	stackKey   = 128  // a key up to this long is built without allocating
)

// matchForm folds s and gives each byte that is not valid UTF-8 a three-byte
// code of its own. The codes are those of surrogates, which valid text lacks.
func (d *Dict) matchForm(s string) string {
	if d.fold != nil {
		s = d.fold(s)
	}
	if utf8.ValidString(s) {
		return s
	}
	var form []byte
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 {
			form = append(form, 0xed, 0xb0|s[0]>>6, 0x80|s[0]&0x3f)
		} else {
			form = append(form, s[:size]...)
		}
		s = s[size:]
	}
	return string(form)
}

// appendKey appends the key of word to dst.
func (d *Dict) appendKey(dst []byte, word string) []byte {
	form := d.matchForm(word)
	dst = append(append(dst, form...), endOfMatch)
	if form == word {
		return append(dst, ':')
	}
	dst = strconv.AppendInt(dst, int64(len(word)), 10)
	return append(append(dst, ':'), word...)
}

// wordIn returns the word that a key was made from.
func wordIn(key string) string {
	mark := strings.IndexByte(key, endOfMatch)
	if key[mark+1] == ':' {
		return key[:mark]
	}
	return key[mark+strings.IndexByte(key[mark:], ':')+1:]
}

// A symbol is one rune of a match form: its bytes, the first of them lowest.
// Searches only compare runes, so they need not decode them.
type symbol uint32

// symbolLen returns the length of the rune that starts with the byte lead.
func symbolLen(lead byte) int {
	return max(1, bits.LeadingZeros8(^lead))
}

// symbolOf returns the symbol of the one rune in s.
func symbolOf(s string) symbol {
	var sym symbol
	for i := len(s) - 1; i >= 0; i-- {
		sym = sym<<8 | symbol(s[i])
	}
	return sym
}
