package site

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func TestTargetOf(t *testing.T) {
	for stored, want := range map[string]target{
		"https://xn--mnchen-3ya.de:8443/Stra%C3%9Fe%201": {"https://münchen.de", ":8443/Straße 1", "xn--mnchen-3ya.de"},
		"https://xn--80ak6aa92e.com":                     {"https://аррӏе.com", "", "xn--80ak6aa92e.com"}, // in Cyrillic
		"https://xn--0.example/":                         {"https://xn--0.example", "/", ""},
		"http://Example.com/a%2Fb?c=%26+100%":            {"http://Example.com", "/a%2Fb?c=%26+100%", ""},
		"http://example.com/%FF%c3%a4%C3":                {"http://example.com", "/%FFä%C3", ""},
		"mailto:j%C3%B6rg@example.com":                   {"", "mailto:jörg@example.com", ""},
	} {
		require.Equal(t, want, targetOf(stored))
	}
	for _, hidden := range "\n\u0085\u00a0\u00ad\u034f\u061c\u115f\u200b\u200d\u200f\u2028\u202e\u2066\u2800\u3000\u3164\ufe0f\ufeff\U000e0041" {
		path := "/" + url.PathEscape(string(hidden))
		require.Equal(t, path, targetOf("https://example.com"+path).Rest)
	}
}

func FuzzTarget(f *testing.F) {
	f.Add("https://xn--mnchen-3ya.de/%E2%80%AEfdp.%C3%A4%")
	f.Fuzz(func(t *testing.T, stored string) {
		if strings.ContainsFunc(stored, func(r rune) bool { return r <= ' ' || r > '~' }) {
			t.Skip("a stored URL is printable ASCII")
		}
		target := targetOf(stored)
		shown := target.Site + target.Rest
		require.True(t, utf8.ValidString(shown) && !strings.ContainsFunc(shown, isInvisible), "%q", shown)
		if want, err := url.PathUnescape(stored); err == nil && target.Punycode == "" {
			got, _ := url.PathUnescape(shown)
			require.Equal(t, want, got)
		}
	})
}
