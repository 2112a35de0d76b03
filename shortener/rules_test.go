package shortener

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// requireRules requires that requests are refused for the cause, or accepted if
// the cause is "".
func requireRules(t *testing.T, c Config, as func(string) Request, cause string, values ...string) {
	t.Helper()
	for _, v := range values {
		_, err := newShortener(t, NewMemoryStore(), c).Shorten(t.Context(), as(v))
		if cause == "" {
			require.NoError(t, err, v)
			continue
		}
		require.ErrorIs(t, err, ErrInvalid, v)
		require.ErrorContains(t, err, cause, v)
	}
}

func asURL(v string) Request   { return Request{URL: v} }
func asAlias(v string) Request { return Request{URL: page, Alias: v} }

func TestBlockedHosts(t *testing.T) {
	c := Config{BlockedHosts: []string{"Evil.Example.", "bücher.example", "192.0.2.1", "2001:db8::1"}, Schemes: []string{"FTP", "mailto", "app"}}
	requireRules(t, c, asURL, "is blocked",
		"https://evil.example", "https://EVIL.example/", "https://evil.example./", "https://evil.example:8443/",
		"https://a.b.evil.example/", "https://ｅｖｉｌ.example/", "https://evil。example。/", "https://ev\u00adil.example/",
		"https://xn--bcher-kva.example/", "https://BÜCHER.example/", "ftp://evil.example/", "app://evil.example",
		"http://192.0.2.1./", "http://[::ffff:c000:201]/", "http://[2001:DB8:0::1]/")
	requireRules(t, c, asURL, "",
		"https://notevil.example/", "https://evil.example.com/", "https://example/", "https://example.com/evil.example",
		"http://192.0.2.10/", "ftp://example.com/", "mailto:a@example.com", "app:///open")
	requireRules(t, c, asURL, "no host", "ftp:evil.example")
}

func TestURLsUnderTheBase(t *testing.T) {
	requireRules(t, Config{}, asURL, "already under",
		"https://sho.rt", "https://sho.rt/abc", "http://SHO.RT./abc", "https://sho.rt:443/abc", "https://sho.rt?x")
	requireRules(t, Config{}, asURL, "", "https://www.sho.rt/abc", "https://sho.rt:8443/abc", "https://sho.rt.example/")

	c := Config{BaseURL: "http://example.com:8080/go"}
	requireRules(t, c, asURL, "already under",
		"http://example.com:8080/go/abc", "http://example.com:8080/x/../go/abc", "http://example.com:8080/%67%6F/abc",
		"http://example.com:8080/x/%2e%2e\\go/abc", "http://example.com:08080/go")
	requireRules(t, c, asURL, "", "http://example.com:8080/gopher", "http://example.com:8080/?/go/", "http://example.com/go/abc")

	for _, base := range []string{"http://127.0.0.1:8080", "http://localhost:8080", "http://[::1]:8080"} {
		requireRules(t, Config{BaseURL: base}, asURL, "already under",
			"http://localhost:8080/abc", "http://127.0.0.1:8080/abc", "http://[::1]:8080/abc", "http://0.0.0.0:8080/abc", "http://a.localhost.:8080/abc")
		requireRules(t, Config{BaseURL: base}, asURL, "", "http://localhost:3000/abc", "http://localhost.example:8080/abc")
	}
	requireRules(t, Config{}, asURL, "", "https://localhost/abc")
}

func TestShortURLHasThePrefixOnce(t *testing.T) {
	for _, base := range []string{"https://example.com/go", "https://example.com/go/"} {
		require.Equal(t, "https://example.com/go/abc", newShortener(t, NewMemoryStore(), Config{BaseURL: base}).ShortURL("abc"))
	}
}

func TestAliases(t *testing.T) {
	c := Config{Reserved: []string{"Login", "admin*", "robots.txt"}}
	requireRules(t, c, asAlias, "", "a", "apis", "log", "login2", "admi", "My_sale-2", strings.Repeat("a", MaxCodeBytes))
	requireRules(t, c, asAlias, "is reserved", "api", "API", "login", "admin", "Administrator")
	requireRules(t, c, asAlias, "must be 1 to 64", "a/b", "a.", " a", "é", membersCode, strings.Repeat("a", MaxCodeBytes+1))
}

func TestGeneratedCodesAvoidReservedNames(t *testing.T) {
	first := shorten(t, newShortener(t, NewMemoryStore(), Config{Strategy: MD5Codes()}), asURL(page))
	s := newShortener(t, NewMemoryStore(), Config{Strategy: MD5Codes(), Reserved: []string{first.Code}})
	require.NotEqual(t, first.Code, shorten(t, s, asURL(page)).Code)

	var everything []string
	for _, c := range alphabet {
		everything = append(everything, string(c)+"*")
	}
	_, err := newShortener(t, NewMemoryStore(), Config{Reserved: everything}).Shorten(t.Context(), asURL(page))
	require.ErrorContains(t, err, "taken or reserved")
}

func TestTTLLimits(t *testing.T) {
	c := Config{MaxTTL: time.Hour}
	asTTL := func(v string) Request {
		ttl, err := time.ParseDuration(v)
		require.NoError(t, err)
		return Request{URL: page, TTL: ttl}
	}
	requireRules(t, c, asTTL, "", "1h")
	requireRules(t, c, asTTL, "-1s is negative", "-1s")
	requireRules(t, c, asTTL, "2h0m0s is above the limit", "2h")
	link := shorten(t, newShortener(t, NewMemoryStore(), c), asURL(page))
	require.Equal(t, time.Hour, link.Expires.Sub(link.Created))
}

func TestBlockedPorts(t *testing.T) {
	s := newShortener(t, NewMemoryStore(), Config{BlockedHosts: []string{"127.0.0.1:8080", "[2001:db8::1]:81", "Links.example:443"}})
	for url, blocked := range map[string]bool{
		"http://localhost:8080/a": true, "http://[2001:DB8::1]:81": true, "http://links.example/a": true,
		"http://localhost:8081/a": false, "http://[2001:db8::1]": false, "http://www.links.example/a": false,
	} {
		_, err := s.Shorten(t.Context(), Request{URL: url})
		require.Equal(t, blocked, err != nil, "%s: %v", url, err)
	}
	_, err := New(NewMemoryStore(), Config{BaseURL: "https://sho.rt", BlockedHosts: []string{"localhost:99999"}})
	require.ErrorContains(t, err, "BlockedHosts")
}
