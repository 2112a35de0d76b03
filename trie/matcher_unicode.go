package trie

import (
	"sync"
	"unicode"
	"unicode/utf8"
)

// foldText appends text to dst with each rune replaced by its leastFold. Bytes
// that are not UTF-8 pass unchanged. Unless offsets is nil, it also records the
// position in text of each rune in dst, and of the end.
func foldText(dst []byte, offsets []uint32, text string) []byte {
	table := leastFolds()
	for i := 0; i < len(text); {
		if offsets != nil {
			offsets[len(dst)] = uint32(i)
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case r == utf8.RuneError && size == 1:
			dst = append(dst, text[i])
		case int(r) < len(table):
			dst = utf8.AppendRune(dst, rune(table[r]))
		default:
			dst = utf8.AppendRune(dst, leastFold(r))
		}
		i += size
	}
	if offsets != nil {
		offsets[len(dst)] = uint32(len(text))
	}
	return dst
}

// leastFold returns the least rune that equals r but for case. In UTF-8 it is
// never longer than r, and at least a third as long.
func leastFold(r rune) rune {
	least := r
	for c := unicode.SimpleFold(r); c != r; c = unicode.SimpleFold(c) {
		least = min(least, c)
	}
	return least
}

// leastFolds holds leastFold for the Basic Multilingual Plane.
var leastFolds = sync.OnceValue(func() *[1 << 16]uint16 {
	table := new([1 << 16]uint16)
	for r := range table {
		table[r] = uint16(leastFold(rune(r)))
	}
	return table
})

func onlyASCII(text string) bool {
	var all byte
	for ; len(text) >= 8 && all < utf8.RuneSelf; text = text[8:] {
		all = text[0] | text[1] | text[2] | text[3] | text[4] | text[5] | text[6] | text[7]
	}
	for i := 0; i < len(text) && all < utf8.RuneSelf; i++ {
		all = text[i]
	}
	return all < utf8.RuneSelf
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '_'
	}
	return unicode.In(r, unicode.L, unicode.N, unicode.M, unicode.Pc)
}

func startsInWord(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return isWordRune(r)
}

func endsInWord(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(text)
	return isWordRune(r)
}
