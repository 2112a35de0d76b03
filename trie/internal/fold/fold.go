// Package fold rewrites text so that strings which differ only in case, accents
// or width become equal.
package fold

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Version names the rules of [String] and the Unicode tables that they read.
// Two builds with the same Version fold every string alike.
const Version = "rules 1, Unicode " + unicode.Version + ", NFKD " + norm.Version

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
func IsASCII(s string) bool { return asciiLen(s) == len(s) }

// highBits has, for each byte of a word, the bit that ASCII never sets.
const highBits = 0x8080808080808080

// word returns the first eight bytes of s.
func word(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

// asciiLen returns the length of the ASCII that s starts with.
func asciiLen(s string) int {
	rest := s
	for len(rest) >= 32 && (word(rest)|word(rest[8:])|word(rest[16:])|word(rest[24:]))&highBits == 0 {
		rest = rest[32:]
	}
	for ; len(rest) >= 8; rest = rest[8:] {
		if high := word(rest) & highBits; high != 0 {
			return len(s) - len(rest) + bits.TrailingZeros64(high)/8
		}
	}
	for rest != "" && rest[0] < utf8.RuneSelf {
		rest = rest[1:]
	}
	return len(s) - len(rest)
}

func lowerASCII(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		b += 'a' - 'A'
	}
	return b
}
