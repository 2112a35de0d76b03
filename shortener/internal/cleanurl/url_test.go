package cleanurl

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
)

const page = "https://example.com/page"

var longest = page + strings.Repeat("x", MaxBytes-len(page))

var keptURLs = []string{
	"https://example.com", "https://example.com?a+b", "https://example.com/%20/%2f?a#b", "https://example.com/a//b/../c",
	"https://example.com/100%", "https://example.com/?", "https://example.com#", `https://example.com/a\b"<>{}|^`,
	"HTTPS://Example.COM/", "https://my_host.example.com/", "https://r3---sn-x.example.com/", "https://example.com.:8443/",
	"https://example.com:/", "https://example.com/<x>", "http://ftp/x", "https://example.com/2020/https://example.org/%20https://x",
	"https://example.com/@me?to=a@b", "http://192.0.2.1/", "http://[2001:DB8::1]:80/", longest,
}

var changedURLs = map[string]string{
	"\u200b\u200ehttps://example.com/x\ufeff\u202f\u2009": "https://example.com/x",
	"\ufeff\u202f\u2009https://example.com/x\u200b\u200e": "https://example.com/x",
	"\u200e< https://example.com/x\u202c>\n":              "https://example.com/x",
	"https://example.com/a\u200bb\u200d":                  "https://example.com/a%E2%80%8Bb%E2%80%8D",
	"https://ẞ.com/x":                                     "https://xn--zca.com/x",
	" \thttps://example.com/ \r\n":                        "https://example.com/",
	"https://münchen.de/straße":                           "https://xn--mnchen-3ya.de/stra%C3%9Fe",
	"https://faß.de:81/a b%20c?d e#é":                     "https://xn--fa-hia.de:81/a%20b%20c?d%20e#%C3%A9",
	"https://ＥＸＡＭＰＬＥ。com/":                                "https://example.com/",
	"https://my_host.r3---x.münchen.de":                   "https://my_host.r3---x.xn--mnchen-3ya.de",
	"https://example.com/\xff":                            "https://example.com/%FF",
}

var refusedURLs = map[string]string{
	" ":                  "is empty",
	"example.com/x":      `"example.com/x" has no scheme; start it with https://`,
	"//example.com":      "has no scheme",
	"example.com:8080/x": "start it with https://",
	"localhost:8080":     "has no scheme",
	"intranet:8080/wiki": `"intranet:8080/wiki" has no scheme; start it with https://`,
	"nas:5000":           "has no scheme",
	"https://a.example/x https://b.example/y":      "two addresses",
	"https://a.example HTTP://b.example":           "two addresses",
	"https://a.example/,\u00a0www.b.example":       "two addresses",
	"https://a.example/ and https://b.example/":    "two addresses",
	"<https://a.example/>\r\n<https://b.example/>": "two addresses",
	"see https://a.example/":                       "has no scheme",
	"tel:112":                                      `scheme "tel" is not allowed`,
	"com.example.app://open":                       "is not allowed",
	"<https://example.com/":                        "has no scheme",
	"<>":                                           "is empty",
	"https://https://example.com/x":                "has two schemes",
	"http://HTTPS//example.com/x":                  "has two schemes",
	"javascript:alert(1)":                          `scheme "javascript" is not allowed`,
	"java\tscript:alert(1)":                        "control byte 0x09 at offset 4",
	"https://example.com/\r\nX: y":                 "control byte 0x0d",
	"\x00https://example.com/":                     "control byte 0x00",
	"https://example.com/\x7f":                     "write %7F",
	"https://user:secret@example.com/":             "user name or password",
	"https://good.example\\@example.com":           "user name or password",
	"https://evil.example\\.example.com":           "must be letters",
	"https:example.com":                            "no host",
	"https:///example.com":                         "no host",
	"https://:80/":                                 "must be letters",
	"https://ev%69l.example/":                      "must be letters",
	"https://evil.example／.com/":                   "must be letters",
	"https://exa mple.com/":                        "must be letters",
	"https://example.com../":                       "single dots",
	"https://\xff.com/":                            "not a valid international name",
	"https://example.com:65536/":                   `port "65536"`,
	"https://example.com:+1/":                      `port "+1"`,
	"https://[::1/":                                "not an IPv6 address",
	"https://[fe80::1%25eth0]/":                    "not an IPv6 address",
	"https://3221225985/":                          "ends in a number",
	"https://0xC0.0.2.1/":                          "ends in a number",
	"https://192.0.2.01/":                          "ends in a number",

	longest + "x":                          "8193 bytes",
	page + strings.Repeat("é", 2000):       "once it is percent-encoded",
	"https://" + strings.Repeat("é", 4000): "longer than 253 bytes",
}

func TestClean(t *testing.T) {
	want := maps.Clone(changedURLs)
	for _, raw := range keptURLs {
		want[raw] = raw
	}
	for raw, text := range want {
		got, err := Clean(raw, IsWeb)
		require.NoError(t, err, raw)
		require.Equal(t, text, got.Text)
	}
	for raw, cause := range refusedURLs {
		_, err := Clean(raw, IsWeb)
		require.ErrorContains(t, err, cause, raw)
		require.NotContains(t, err.Error(), "secret")
		require.Less(t, len(err.Error()), 300)
	}
}

func TestQuoteCutsBetweenCharacters(t *testing.T) {
	for pad := range 5 {
		quoted := Quote(strings.Repeat("a", pad) + strings.Repeat("😀", 100))
		require.Regexp(t, `^"a*😀+"\.\.\.$`, quoted)
	}
	require.Less(t, len(Quote(strings.Repeat("\x80", 1000))), 400)
}

// checkCleaning requires what holds for any input.
func checkCleaning(t *testing.T, raw string) (URL, error) {
	t.Helper()
	anyScheme := func(string) bool { return true }
	got, err := Clean(raw, anyScheme)
	if err != nil {
		return got, err
	}
	require.LessOrEqual(t, len(got.Text), MaxBytes)
	require.False(t, strings.ContainsFunc(got.Text, func(r rune) bool { return r <= ' ' || r > '~' }), "%q", got.Text)
	again, err := Clean(got.Text, anyScheme)
	require.NoError(t, err)
	require.Equal(t, got, again)
	if u, err := url.Parse(got.Text); err == nil && !strings.HasPrefix(u.Host, "[") {
		require.Equal(t, strings.TrimSuffix(strings.ToLower(u.Hostname()), "."), got.Host, "%q", raw)
	}
	require.True(t, strings.HasSuffix(servedPath(got.Rest), "/"))
	return got, nil
}

func FuzzClean(f *testing.F) {
	for _, raw := range keptURLs {
		f.Add(raw)
	}
	for _, table := range []map[string]string{changedURLs, refusedURLs} {
		for raw := range table {
			f.Add(raw)
		}
	}
	f.Fuzz(func(t *testing.T, raw string) { _, _ = checkCleaning(t, raw) })
}

func TestWebPlatformURLs(t *testing.T) {
	var items []json.RawMessage
	require.NoError(t, json.Unmarshal(dataset.Read(t, "urls/wpt.json"), &items))
	// The kinds that are refused: a user name, and a host with punctuation or an empty label.
	refused := regexp.MustCompile(`^https?://(\.|[^/]*(@|!|\.\.))`)
	kept := 0
	for _, item := range items {
		var c struct{ Input, Href, Hostname string }
		if json.Unmarshal(item, &c) != nil {
			continue // a comment
		}
		got, err := checkCleaning(t, c.Input)
		if !strings.HasPrefix(c.Href, "http:") && !strings.HasPrefix(c.Href, "https:") {
			continue
		}
		if err == nil && IsWeb(got.scheme) {
			_, browsers, err := Host(c.Hostname)
			require.NoError(t, err)
			require.Equal(t, browsers, got.Host, "browsers see another host in %q", c.Input)
		}
		if got, err = checkCleaning(t, c.Href); refused.MatchString(c.Href) {
			require.Error(t, err, c.Href)
			continue
		}
		require.NoError(t, err, c.Href)
		require.Equal(t, c.Href, got.Text)
		kept++
	}
	require.Greater(t, kept, 150)
}

func TestRealURLs(t *testing.T) {
	lines := strings.Fields(string(dataset.Read(t, "urls/real.txt")))
	require.Greater(t, len(lines), 10_000)
	for _, raw := range lines {
		var want strings.Builder
		for _, c := range []byte(raw) {
			if c < 0x80 {
				want.WriteByte(c)
			} else {
				fmt.Fprintf(&want, "%%%02X", c)
			}
		}
		if got, err := Clean(raw, IsWeb); err != nil || got.Text != want.String() {
			t.Fatalf("%q gives %q, %v", raw, got.Text, err)
		}
	}
}

func BenchmarkClean(b *testing.B) {
	const raw = "https://www.example.com/articles/2026/a-long-title?utm_source=feed#top"
	b.Run("impl=sysalgo", func(b *testing.B) {
		for b.Loop() {
			if _, err := Clean(raw, IsWeb); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("impl=net-url", func(b *testing.B) {
		for b.Loop() {
			if u, err := url.Parse(raw); err != nil || u.String() != raw {
				b.Fatal(u, err)
			}
		}
	})
}
