// Package fold rewrites text so that strings which differ only in case, accents
// or width become equal.
package fold

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// String folds each rune of s, and composes the result as NFC does.
func String(s string) string {
	if IsASCII(s) {
		return strings.ToLower(s)
	}
	folded, compose := make([]byte, 0, 64), false
	for _, r := range s {
		if r < utf8.RuneSelf {
			folded = append(folded, lowerASCII(byte(r)))
			continue
		}
		f := lookUp(r)
		folded, compose = append(folded, f.text...), compose || f.combines
	}
	if compose {
		return norm.NFC.String(string(folded))
	}
	if string(folded) == s {
		return s
	}
	return string(folded)
}

// IsASCII reports whether every byte of s is below 0x80.
func IsASCII(s string) bool {
	var all byte
	for ; len(s) >= 8 && all < utf8.RuneSelf; s = s[8:] {
		all = s[0] | s[1] | s[2] | s[3] | s[4] | s[5] | s[6] | s[7]
	}
	for i := 0; i < len(s) && all < utf8.RuneSelf; i++ {
		all = s[i]
	}
	return all < utf8.RuneSelf
}

func lowerASCII(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		b += 'a' - 'A'
	}
	return b
}
