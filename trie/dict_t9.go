package trie

import (
	"sync"
	"unicode"
	"unicode/utf8"
)

// T9 returns the best k words that digits spells on a telephone keypad, with
// one press for each rune of the folded word. Letter case does not matter.
//
//	1 punctuation     2 abc  абвг     3 def  деёжз
//	4 ghi  ийкл       5 jkl  мноп     6 mno  рсту
//	7 pqrs фхцч       8 tuv  шщъы     9 wxyz ьэюя
//	                  0 space
//
// A digit is on its own key. An accented letter of Latin-1 or Latin Extended-A
// is on the key of its plain form. Words with other letters are never found,
// and nor is anything if digits holds more than 0 to 9.
//
// The search visits only the prefixes that the digits spell.
func (d *Dict) T9(digits string, k int) []Suggestion {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if d.count == 0 {
		return nil
	}
	return dial(nil, d.root[:], 0, digits).best(k)
}

// dial adds to f the words that digits spell from byte pos onwards, at or below
// the one node in at.
func dial(f frontier, at []dictNode, pos int, digits string) frontier {
	n := &at[0]
	for pos < n.depth {
		if n.key[pos] == endOfMatch {
			if digits == "" {
				return f.push(at)
			}
			return f
		}
		end := pos + symbolLen(n.key[pos])
		if end > n.depth {
			break // the tree forks inside this rune
		}
		r, _ := utf8.DecodeRuneInString(n.key[pos:end])
		if digits == "" || !isOnKey(r, digits[0]) {
			return f
		}
		pos, digits = end, digits[1:]
	}
	for i := range n.children {
		if c := n.children[i].edge[0]; c >= utf8.RuneSelf || digits != "" && isOnKey(rune(c), digits[0]) {
			f = dial(f, n.children[i:i+1], pos, digits)
		}
	}
	return f
}

func isOnKey(r rune, digit byte) bool {
	if keys := keypad(); int(r) < len(keys) && keys[r] != 0 {
		return keys[r] == digit
	}
	return digit == '1' && unicode.IsPunct(r)
}

// keypad returns the digit for each rune up to the last Russian letter, or 0.
var keypad = sync.OnceValue(func() *['ё' + 1]byte {
	var keys ['ё' + 1]byte
	for digit, runes := range []string{
		"0 ",
		"1",
		"2abc" + "àáâãäåæāăąçćĉċč" + "абвг",
		"3def" + "ðďđèéêëēĕėęě" + "деёжз",
		"4ghi" + "ĝğġģĥħìíîïĩīĭįıİĳ" + "ийкл",
		"5jkl" + "ĵķĸĺļľŀł" + "мноп",
		"6mno" + "ñńņňŉŋòóôõöøōŏőœ" + "рсту",
		"7pqrs" + "ŕŗřßśŝşšſ" + "фхцч",
		"8tuv" + "þţťŧùúûüũūŭůűų" + "шщъы",
		"9wxyz" + "ŵýÿŷźżž" + "ьэюя",
	} {
		for _, r := range runes {
			keys[r], keys[unicode.ToUpper(r)] = byte('0'+digit), byte('0'+digit)
		}
	}
	return &keys
})
