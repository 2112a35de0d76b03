package exampleserver

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

func TestOnlyPeopleAreCounted(t *testing.T) {
	s := siteOn(t, shortener.NewMemoryStore(), "https://sho.rt", Options{})
	send := clientOf(s)
	send.post("url", "https://example.com/", "alias", "x")
	for header, counts := range map[[2]string]bool{
		{"Sec-Purpose", "prefetch"}:           false,
		{"Sec-Purpose", "prefetch;prerender"}: false,
		{"Purpose", "prefetch"}:               false,
		{"X-Purpose", "preview"}:              false,
		{"X-Moz", "prefetch"}:                 false,

		{"User-Agent", "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"}:        false,
		{"User-Agent", "Mozilla/5.0 (compatible; Discordbot/2.0; +https://discordapp.com)"}: false,
		{"User-Agent", "TelegramBot (like TwitterBot)"}:                                     false,
		{"User-Agent", "WhatsApp/2.23.20.0 A"}:                                              false,
		{"User-Agent", "Mozilla/5.0 (Windows NT 6.1; WOW64) SkypeUriPreview Preview/0.5"}:   false,
		{"User-Agent", "WhatsApp/2"}:                                                        false, // Signal
		{"User-Agent", "Safari/537.36 Google-PageRenderer Google"}:                          false,
		{"User-Agent", "Mozilla/5.0 (compatible; YandexBot/3.0)"}:                           false,
		{"User-Agent", "Mozilla/5.0 (compatible; Baiduspider/2.0)"}:                         false,
		{"User-Agent", "DuckDuckBot/1.1"}:                                                   false,

		{"User-Agent", "Mozilla/5.0 (Linux; Android 10; Cubot X30) Chrome/120.0 Mobile"}: true,
		{"User-Agent", "curl/8.5.0"}: true,
		{"User-Agent", ""}:           true,
	} {
		w := send("GET /x", "", header[0], header[1])
		require.Equal(t, http.StatusFound, w.Code, header)
		require.Equal(t, "https://example.com/", w.Header().Get("Location"), header)
		require.Equal(t, counts, s.ledger.stats.Delete("x"), header)
	}
}

func TestALinkToTheServerItself(t *testing.T) {
	send := newClient(t, "http://127.0.0.1:8080", Options{})
	for _, target := range []string{"http://localhost:8080/abc", "http://[::1]:8080/abc"} {
		requirePage(t, send.post("url", target, "alias", "abc", "nonce", "n"), http.StatusBadRequest)
		require.Equal(t, http.StatusBadRequest, send("POST /api/links", `{"url": "`+target+`"}`).Code)
	}
	require.Equal(t, http.StatusSeeOther, send.post("url", "http://localhost:3000/abc").Code)
}
