package geohash

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// alphabet is the digits and the letters, without a, i, l and o.
const alphabet = "0123456789bcdefghjkmnpqrstuvwxyz"

// notDigit has every bit set. So it turns a word negative, and the few
// characters that can follow it do not shift that out.
const notDigit = -1

// digits holds the value of each byte, in either letter case.
var digits = func() (d [256]int8) {
	for i := range d {
		d[i] = notDigit
	}
	upper := strings.ToUpper(alphabet)
	for i := range int8(len(alphabet)) {
		d[alphabet[i]], d[upper[i]] = i, i
	}
	return d
}()

// charPairs holds the two characters for each ten bits, the first in the low byte.
var charPairs = func() (pairs [1 << (2 * charBits)]uint16) {
	for i := range pairs {
		pairs[i] = uint16(alphabet[i/len(alphabet)]) | uint16(alphabet[i%len(alphabet)])<<8
	}
	return pairs
}()

// Parse reads a hash of 1 to [MaxChars] characters, in either letter case.
// It refuses the empty string, so that a missing value is not taken for the
// whole world.
func Parse(s string) (Hash, error) {
	if len(s) < 1 || len(s) > MaxChars {
		return Hash{}, parseError(s)
	}
	digit := func(c byte) int64 { return int64(digits[c]) }
	var word int64
	i := 0
	for ; i < len(s)-3; i += 4 { // four at a time, since the loop costs as much as a digit
		word = word<<(4*charBits) | digit(s[i])<<(3*charBits) | digit(s[i+1])<<(2*charBits) | digit(s[i+2])<<charBits | digit(s[i+3])
	}
	for ; i < len(s); i++ {
		word = word<<charBits | digit(s[i])
	}
	if word < 0 {
		return Hash{}, parseError(s)
	}
	return Hash{uint64(word)<<((64-charBits*uint(len(s)))&63) | uint64(len(s))}, nil
}

// parseError says what is wrong with s, quoting only the start of a long one.
func parseError(s string) error {
	start := strings.Clone(s[:min(len(s), 32)]) // a copy, so that s may stay on its caller's stack
	for i := range min(len(start), MaxChars+1) {
		if digits[start[i]] == notDigit {
			_, size := utf8.DecodeRuneInString(start[i:])
			return fmt.Errorf("geohash: character %q in %q is not one of %s", start[i:i+size], start, alphabet)
		}
	}
	return fmt.Errorf("geohash: length %d of %q is outside [1, %d]", len(s), start, MaxChars)
}

// putChars writes all the characters of h, padded with '0'.
func (h Hash) putChars(dst *[MaxChars]byte) {
	pair := func(i uint) uint64 { return uint64(charPairs[h.word>>(54-10*i)&1023]) }
	binary.LittleEndian.PutUint64(dst[:], pair(0)|pair(1)<<16|pair(2)<<32|pair(3)<<48)
	binary.LittleEndian.PutUint32(dst[8:], uint32(pair(4)|pair(5)<<16))
}

// String returns the characters of h in lower case. The whole world is "".
func (h Hash) String() string {
	var text [MaxChars]byte
	h.putChars(&text)
	return string(text[:h.Len()])
}

// AppendText appends what String returns. The error is always nil.
func (h Hash) AppendText(dst []byte) ([]byte, error) {
	if n := len(dst); h.Len() == MaxChars {
		dst = slices.Grow(dst, MaxChars)[:n+MaxChars]
		h.putChars((*[MaxChars]byte)(dst[n:]))
		return dst, nil
	}
	var text [MaxChars]byte
	h.putChars(&text)
	return append(dst, text[:h.Len()]...), nil
}

// MarshalText returns what String returns. The error is always nil.
func (h Hash) MarshalText() ([]byte, error) { return h.AppendText(nil) }

// UnmarshalText is like [Parse], but it takes empty text for the zero Hash, so
// that every Hash comes back as it was saved. After an error h is as it was.
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*h = Hash{}
		return nil
	}
	parsed, err := Parse(string(text))
	if err != nil {
		return err
	}
	*h = parsed
	return nil
}
