package trie

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWordStarts(t *testing.T) {
	for title, want := range map[string]string{
		"": "|", "?!": "|", "Apple iPhone 15": "|apple |iphone |15 ", " a \t\u2003b ": "|a |b ",
		"Saint-Denis (Nord)": "|saint |denis |nord ", "L'Aquila": "|l |aquila ", "Al `Ayn": "|al |ayn ",
		"Intel® Core™ i7": "|intel |® |core |i7 ", "Care℠Plus": "|care |plus ",
		"issue #12": "|issue |12 ", "C++": "|c |+|+ ", "hi😀": "|hi |😀 ",
		"华为P60手机": "|华|为 |p60 |手|机 ", "ไม่มี": "|ไ|ม่|มี ", "नई दिल्ली": "|नई |दिल्ली ",
	} {
		form := string(appendTitleForm(nil, title))
		marked := form[:len(form)-1]
		for _, start := range slices.Backward(slices.Collect(wordStarts(form))) {
			marked = marked[:start] + "|" + marked[start:]
		}
		require.Equal(t, want, marked)
	}
}
