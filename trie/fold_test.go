package trie

import (
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"
	"golang.org/x/text/unicode/runenames"
)

func TestFold(t *testing.T) {
	for want, texts := range map[string][]string{
		"":                               {"\u0301", "\u200b\ufeff"},
		"θεοσ":                           {"ΘΕΟΣ", "θεός"},
		"satis":                          {"SATIŞ", "Satış", "SATİŞ"},
		"strasse":                        {"Straße", "STRAẞE", "STRASSE"},
		"o l d oe":                       {"ø ł đ œ", "Ø Ł Đ Œ"},
		"idiot":                          {"ｉｄｉｏｔ", "idïot", "idi\u0308ot", "id\u00adi\u200bot", "𝐢𝐝𝐢𝐨𝐭", "ⓘⓓⓘⓞⓣ"},
		"iasi hue":                       {"Iași Huế"},
		"елка":                           {"Ёлка"},
		"שלום":                           {"שָׁלוֹם"},
		"محمد":                           {"مُحَمَّد", "محـــمد"},
		"ガス":                             {"ｶﾞｽ", "カ\u3099ス"},
		"ㅎㅏㄴㄱㅜㄱ":                         {"한국", norm.NFD.String("한국")},
		"baker's":                        {"Baker’s", "baker‘s", "bakerʼs", "baker＇s", "baker′s"},
		"ラーメン":                           {"らーめん", "ﾗｰﾒﾝ"},
		"\u0643\u062a\u0627\u0628\u064a": {"\u06a9\u062a\u0627\u0628\u06cc", "\u0643\u062a\u0627\u0628\u0649"},
		"\u062e\u0627\u0646\u0647":       {"\u062e\u0627\u0646\u06c0", "\u062e\u0627\u0646\u0629", "\u062e\u0627\u0646\u06c1"},
		"1402":                           {"١٤٠٢", "۱۴۰۲", "१४०२"},
		"❤":                              {"❤\ufe0f"},
		"a\ufffdb":                       {"A\xffB"},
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

// The ranges are those of Default_Ignorable_Code_Point in DerivedCoreProperties.txt.
func TestFoldDropsWhatIsInvisible(t *testing.T) {
	count := 0
	for _, span := range [][2]rune{
		{0xAD, 0xAD}, {0x34F, 0x34F}, {0x61C, 0x61C}, {0x115F, 0x1160}, {0x17B4, 0x17B5}, {0x180B, 0x180F},
		{0x200B, 0x200F}, {0x202A, 0x202E}, {0x2060, 0x206F}, {0x3164, 0x3164}, {0xFE00, 0xFE0F}, {0xFEFF, 0xFEFF},
		{0xFFA0, 0xFFA0}, {0xFFF0, 0xFFF8}, {0x1BCA0, 0x1BCA3}, {0x1D173, 0x1D17A}, {0xE0000, 0xE0FFF},
	} {
		for r := span[0]; r <= span[1]; r, count = r+1, count+1 {
			require.Equal(t, "scam", Fold("sc"+string(r)+"am"), "%U", r)
		}
	}
	require.Equal(t, 4174, count)
	for _, r := range runesOf(unicode.Cf) {
		require.Equal(t, unicode.Is(unicode.Prepended_Concatenation_Mark, r), Fold(string(r)) != "", "%U", r)
	}
}

func runesOf(table *unicode.RangeTable) (runes []rune) {
	rangetable.Visit(table, func(r rune) { runes = append(runes, r) })
	return runes
}

func TestFoldOfEveryDigit(t *testing.T) {
	for i, r := range runesOf(unicode.Nd) {
		require.Equal(t, strconv.Itoa(i%10), Fold(string(r)), "%U", r)
	}
}

func TestFoldOfEveryMark(t *testing.T) {
	for script, stays := range map[string]bool{
		"Cyrillic": false, "Hebrew": false, "Arabic": false, "Syriac": false, "Thai": true, "Devanagari": true, "Tamil": true,
	} {
		for _, r := range runesOf(unicode.Scripts[script]) {
			if unicode.IsMark(r) {
				require.Equal(t, stays, Fold(string(r)) != "", "%U", r)
			}
		}
	}
}

func TestFoldOfEveryKana(t *testing.T) {
	katakana := map[string]rune{}
	for _, r := range runesOf(unicode.Katakana) {
		katakana[strings.TrimPrefix(runenames.Name(r), "KATAKANA")] = r
	}
	pairs := 0
	for _, r := range runesOf(unicode.Hiragana) {
		if twin, ok := katakana[strings.TrimPrefix(runenames.Name(r), "HIRAGANA")]; ok && r <= 0xFFFF { // the rest are historical
			require.Equal(t, string(twin), Fold(string(r)), "%U", r)
			pairs++
		}
	}
	require.Greater(t, pairs, 86)
}

// Unicode names a letter alike wherever it stands, and a cluster by its letters.
func TestFoldOfEveryKoreanLetter(t *testing.T) {
	byName := map[string]string{}
	for r := 'ㄱ'; r <= 'ㅣ'; r++ {
		byName[strings.TrimPrefix(runenames.Name(r), "HANGUL LETTER ")] = string(r)
	}
	for vowel, keys := range map[string]string{"WA": "ㅗㅏ", "WAE": "ㅗㅐ", "OE": "ㅗㅣ", "WEO": "ㅜㅓ", "WE": "ㅜㅔ", "WI": "ㅜㅣ", "YI": "ㅡㅣ"} {
		byName[vowel] = keys
	}
	for _, span := range [][2]rune{{0x1100, 0x1112}, {0x1161, 0x1175}, {0x11A8, 0x11C2}, {'ㄱ', 'ㅣ'}} {
		for r := span[0]; r <= span[1]; r++ {
			want := ""
			for letter := range strings.SplitSeq(strings.Fields(runenames.Name(r))[2], "-") {
				want += byName[letter]
			}
			require.Equal(t, want, Fold(string(r)), "%U", r)
		}
	}
}

func TestKoreanIsFoundWhileItIsTyped(t *testing.T) {
	for word, steps := range map[string]string{"서울역": "ㅅ 서 성 서우 서울 서울ㅇ 서울여", "달걀": "ㄷ 다 달 닭 달갸", "과자": "ㄱ 고 과 괒"} {
		d := NewDict(Fold)
		d.Set(word, 1)
		for step := range strings.FieldsSeq(steps) {
			require.Equal(t, word, suggested(d.Complete(step, 1)), step)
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
