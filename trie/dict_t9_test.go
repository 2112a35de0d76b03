package trie

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
)

func TestT9(t *testing.T) {
	var d Dict
	require.Empty(t, d.T9("", 5))
	for i, word := range []string{"hood", "gone", "Home", "good", "goods", "go", "café", "don’t", "New York", "R2-D2", "привет", "ЁЖ", "中", "\xff"} {
		d.Set(word, uint64(i))
	}
	for digits, want := range map[string]string{
		"4663": "good,Home,gone", "466": "", "2233": "café", "36618": "don’t", "63909675": "New York",
		"72132": "R2-D2", "564236": "привет", "33": "ЁЖ", "1": "", "": "", "go": "", "\x00": "",
	} {
		require.Equal(t, want, suggested(d.T9(digits, 3)), "T9(%q)", digits)
	}
}

func TestT9AgainstModel(t *testing.T) {
	const (
		letters = "abcdefghijklmnopqrstuvwxyzабвгдеёжзийклмнопрстуфхцчшщъыьэюя"
		presses = "22233344455566677778889999222233333444455556666777788889999"
	)
	alphabet := strings.Split(letters, "")
	r := rand.New(rand.NewPCG(9, 10))
	var d Dict
	byDigits := map[string][]Suggestion{}
	for range 5000 {
		var word, digits string
		for range r.IntN(4) {
			i := r.IntN(len(alphabet))
			word, digits = word+alphabet[i], digits+presses[i:i+1]
		}
		if r.IntN(4) == 0 {
			word = strings.ToUpper(word)
		}
		if _, ok := d.Weight(word); !ok {
			byDigits[digits] = append(byDigits[digits], Suggestion{Word: word, Weight: d.Add(word, r.Uint64N(3))})
		}
	}
	for digits, words := range byDigits {
		require.Equal(t, bestOf(words, 0, 20), d.T9(digits, 20), "T9(%q)", digits)
	}
}

func TestT9AccentsFollowUnicode(t *testing.T) {
	for r := 'À'; r <= 'ſ'; r++ {
		if !unicode.IsLetter(r) {
			continue
		}
		require.NotZero(t, keypad()[r], "%c", r)
		if plain := norm.NFKD.String(string(r))[0]; plain < unicode.MaxASCII {
			require.Equal(t, keypad()[plain], keypad()[r], "%c", r)
		}
	}
}
