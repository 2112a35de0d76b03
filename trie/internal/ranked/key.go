package ranked

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"strings"
	"unicode/utf8"
)

// A word is stored under a key that starts with its form, which is what queries
// are compared with. The rest of the key tells apart words of one form, and
// ensures that no key is a prefix of another:
//
//	york\xff\x00              for "york", which is its own form
//	new york\xff\x09New York  for "New York": a uvarint of its length plus 1, and its bytes
const (
	endOfForm = 0xff // UTF-8 never uses this byte
	ownForm   = 0
)

// A Key is a key in either of its types. A Tree copies bytes, and shares a string.
type Key interface{ string | []byte }

// maxKey is the longest key that a node's depth can measure. It is a variable so
// that tests can reach it.
var maxKey uint64 = math.MaxUint32

var errLongKey = errors.New("a word and its folded form are over 4 GiB")

// Form returns s as a form. It gives each byte that is not valid UTF-8 a
// three-byte code of its own. The codes are those of surrogates, which valid
// text lacks.
func Form(s string) string {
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

// AppendKey appends the key of a word with the given form.
func AppendKey(dst []byte, form, word string) []byte {
	if dst = append(dst, form...); form == word {
		return append(dst, endOfForm, ownForm)
	}
	return appendWord(dst, word)
}

// NewKey returns the key of a word. It allocates only once if the word is its
// own form, as most are. It may use the capacity of word.
func NewKey(word []byte, formOf func(string) string) string {
	key := string(append(word, endOfForm, ownForm))
	text := key[:len(word)]
	if form := formOf(text); form != text {
		return string(AppendKey(make([]byte, 0, StackKey), form, text))
	}
	return key
}

// TaggedKey returns a key that ends with a tag, to tell equal words apart. The
// lower tag ranks first. Cut before any rune of its form, it is still a key of
// the word. It may use the capacity of form.
func TaggedKey(form []byte, word string, tag uint64) string {
	return string(binary.BigEndian.AppendUint64(appendWord(form, word), tag))
}

// TagOf returns the tag of a key that TaggedKey made.
func TagOf(key string) uint64 { return binary.BigEndian.Uint64([]byte(key[len(key)-8:])) }

// StackKey is room for most keys, to build them without allocating.
const StackKey = 128

func appendWord(form []byte, word string) []byte {
	return append(binary.AppendUvarint(append(form, endOfForm), uint64(len(word))+1), word...)
}

// FormOf returns the form that a key starts with.
func FormOf(key string) string { return key[:strings.IndexByte(key, endOfForm)] }

// splitKey returns the parts that a key was made from.
func splitKey(key string) (form, word, tag string) { return splitKeyFrom(key, 0) }

// splitKeyFrom is splitKey for a form that has at least the given length. It does not read that part.
func splitKeyFrom(key string, least int) (form, word, tag string) {
	form = key[:least+len(FormOf(key[least:]))]
	rest := key[len(form)+1:]
	if rest[0] == ownForm {
		return form, form, ""
	}
	size, n := binary.Uvarint([]byte(rest[:min(len(rest), binary.MaxVarintLen64)]))
	rest = rest[n:]
	return form, rest[:size-1], rest[size-1:]
}

// A symbol is one rune of a form: its bytes, the first of them lowest.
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

// appendReversed appends the runes of a form, last first.
func appendReversed(dst []byte, form string) []byte {
	for end, i := len(form), len(form)-1; i >= 0; i-- {
		if utf8.RuneStart(form[i]) {
			dst, end = append(dst, form[i:end]...), i
		}
	}
	return dst
}

func commonPrefixLen[K Key](a K, b string) int {
	n := min(len(a), len(b))
	for i := range n {
		if a[i] != b[i] {
			return i
		}
	}
	return n
}
