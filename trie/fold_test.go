package trie

import (
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
)

func TestFold(t *testing.T) {
	for want, texts := range map[string][]string{
		"":         {"\u0301", "\u200b\ufeff"},
		"θεοσ":     {"ΘΕΟΣ", "θεός"},
		"satis":    {"SATIŞ", "Satış", "SATİŞ"},
		"strasse":  {"Straße", "STRAẞE", "STRASSE"},
		"o l d oe": {"ø ł đ œ", "Ø Ł Đ Œ"},
		"idiot":    {"ｉｄｉｏｔ", "idïot", "idi\u0308ot", "id\u00adi\u200bot", "𝐢𝐝𝐢𝐨𝐭", "ⓘⓓⓘⓞⓣ"},
		"iasi hue": {"Iași Huế"},
		"елка":     {"Ёлка"},
		"שלום":     {"שָׁלוֹם"},
		"محمد":     {"مُحَمَّد", "محـــمد"},
		"ガス":       {"ｶﾞｽ", "カ\u3099ス"},
		"한국":       {norm.NFD.String("한국")},
		"❤":        {"❤\ufe0f"},
		"a\ufffdb": {"A\xffB"},
	} {
		for _, text := range append(texts, want) {
			require.Equal(t, want, Fold(text), "%+q", text)
		}
	}
}

func TestFoldKeepsMarksThatMakeAnotherWord(t *testing.T) {
	for _, pair := range [][2]string{{"が", "か"}, {"ぱ", "ば"}, {"कुल", "कल"}, {"काम", "कम"}, {"กิน", "กน"}, {"ป่า", "ป้า"}} {
		require.NotEqual(t, Fold(pair[0]), Fold(pair[1]))
	}
}

func TestFoldOfEveryRune(t *testing.T) {
	const iotaBelow = 0x345 // an accent, whose capital is a letter
	for r := range rune(0x20000) {
		s := string(r)
		if r > 0x3400 && unicode.SimpleFold(r) == r && norm.NFKD.IsNormalString(s) {
			continue
		}
		folded := Fold(s)
		if Fold(folded) != folded || Fold(norm.NFKD.String(s)) != folded ||
			r != iotaBelow && Fold(strings.ToUpper(s)) != folded || Fold(strings.ToLower(s)) != folded {
			t.Fatalf("%U folds to %+q, unlike one of its other forms", r, folded)
		}
	}
}

func TestFoldDoesNotCopyWhatIsFolded(t *testing.T) {
	require.Zero(t, testing.AllocsPerRun(10, func() { Fold("new york"); Fold("東京") }))
}

func FuzzFold(f *testing.F) {
	f.Add("Straße ｶ\u200dﾞ \xc3\u0301\x89 \u1112\u1161\u11ab")
	f.Add("ก" + strings.Repeat("\u0e48\u0301\u0e38", 40))
	f.Fuzz(func(t *testing.T, s string) {
		folded := Fold(s)
		require.Equal(t, folded, Fold(folded))
	})
}
