package trie

import (
	"strings"
	"sync"
	"unicode"

	"github.com/sysalgo/sysalgo/trie/internal/ranked"
)

// T9 returns the best k words that digits spells on a telephone keypad, with
// one press for each rune of the folded word.
//
//	1 punctuation     2 abc  абвг     3 def  деёжз
//	4 ghi  ийкл       5 jkl  мноп     6 mno  рсту
//	7 pqrs фхцч       8 tuv  шщъы     9 wxyz ьэюя
//	                  0 space
//
// A digit is on its own key. Whatever the Dict's fold, a rune is on the key of the
// first letter that [Fold] gives for it, so case and accents do not matter, and an
// accent on its own takes no press. Words with other letters are never found. If digits
// has any character but 0 to 9, there are no results.
//
// The search visits only the prefixes that the digits spell.
func (d *Dict) T9(digits string, k int) []Suggestion {
	v := d.words.Read()
	defer v.Done()
	return d.list(v).t9(digits, k)
}

func (l wordList[V]) t9(digits string, k int) []Suggestion {
	return l.suggestions(l.tree.Dial(make([]ranked.Hit[V], 0, usualResults), digits, keyOf, k))
}

// keyOf is the keypad.
func keyOf(r rune) byte {
	if keys := commonKeys(); int(r) < len(keys) {
		return keys[r]
	}
	return findKey(r)
}

// commonKeys saves findKey's work for each rune up to the last Russian letter.
var commonKeys = sync.OnceValue(func() *['ё' + 1]byte {
	var keys ['ё' + 1]byte
	for r := range keys {
		keys[r] = findKey(rune(r))
	}
	return &keys
})

func findKey(r rune) byte {
	if unicode.IsPunct(r) {
		return '1'
	}
	folded := Fold(string(r))
	if folded == "" {
		return ranked.NoPress
	}
	for _, plain := range folded {
		for digit, runes := range printedKeys {
			if strings.ContainsRune(runes, plain) {
				return byte('0' + digit)
			}
		}
	}
	return ranked.NoKey
}

// printedKeys holds the runes on each key, as Fold leaves them.
var printedKeys = [...]string{"0 ", "1", "2abcабвг", "3defдежз", "4ghiикл", "5jklмноп", "6mnoрсту", "7pqrsфхцч", "8tuvшщъы", "9wxyzьэюя"}
