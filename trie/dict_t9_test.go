package trie

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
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

func TestT9Accents(t *testing.T) {
	for digit, runes := range map[string]string{
		"2": "àáâãäåæāăąçćĉċč", "3": "ðďđèéêëēĕėęě", "4": "ĝğġģĥħìíîïĩīĭįıİĳ", "5": "ĵķĸĺļľŀł",
		"6": "ñńņňŉŋòóôõöøōŏőœ", "7": "ŕŗřßśŝşšſ", "8": "þţťŧùúûüũūŭůűų", "9": "ŵýÿŷźżž",
	} {
		for _, r := range runes + strings.ToUpper(runes) {
			var d Dict
			d.Set(string(r), 1)
			require.Len(t, d.T9(digit, 1), 1, "%c", r)
		}
	}
	for _, fold := range []func(string) string{nil, strings.ToLower, Fold} {
		for word, digits := range map[string]string{"Iași": "4274", "Huế": "483", "Hue\u0302\u0301": "483", "ｇｏ": "46"} {
			d := NewDict(fold)
			d.Set(word, 1)
			require.Equal(t, word, suggested(d.T9(digits, 5)))
			require.Empty(t, d.T9(digits+"2", 5))
		}
	}
}
