package site

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/visits"
)

func TestOnlyPeopleAreCounted(t *testing.T) {
	for header, counts := range map[[2]string]bool{
		{"Sec-Purpose", "prefetch"}:           false,
		{"Sec-Purpose", "prefetch;prerender"}: false,
		{"Purpose", "prefetch"}:               false,
		{"X-Purpose", "preview"}:              false,
		{"X-Moz", "prefetch"}:                 false,

		{"User-Agent", "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"}:             false,
		{"User-Agent", "Mozilla/5.0 (compatible; Discordbot/2.0; +https://discordapp.com)"}:      false,
		{"User-Agent", "TelegramBot (like TwitterBot)"}:                                          false,
		{"User-Agent", "WhatsApp/2.23.20.0 A"}:                                                   false,
		{"User-Agent", "Mozilla/5.0 (Windows NT 6.1; WOW64) SkypeUriPreview Preview/0.5"}:        false,
		{"User-Agent", "WhatsApp/2"}:                                                             false, // Signal
		{"User-Agent", "Safari/537.36 Google-PageRenderer Google"}:                               false,
		{"User-Agent", "Mozilla/5.0 (compatible; YandexBot/3.0)"}:                                false,
		{"User-Agent", "Mozilla/5.0 (compatible; Baiduspider/2.0)"}:                              false,
		{"User-Agent", "DuckDuckBot/1.1"}:                                                        false,
		{"User-Agent", "meta-externalagent/1.1"}:                                                 false,
		{"User-Agent", "DocuBot/1.0"}:                                                            false,
		{"User-Agent", "some-CRAWLER"}:                                                           false,
		{"User-Agent", "Link Preview 2"}:                                                         false,
		{"User-Agent", "Mozilla/5.0 (Linux; Android 10; CUBOT X30) (compatible; Googlebot/2.1)"}: false,

		{"User-Agent", "Mozilla/5.0 (Linux; Android 9; CUBOT_P30 Build/PPR1) Chrome/120.0"}: true,
		{"User-Agent", "Mozilla/5.0 (Linux; Android 10; Cubot X30) Chrome/120.0 Mobile"}:    true,
		{"User-Agent", "curl/8.5.0"}: true,
		{"User-Agent", ""}:           true,
	} {
		l := visitLogAt(t, "", "")
		l.visit("192.0.2.1", header[0], header[1])
		l.visit("192.0.2.1", header[0], header[1]) // now the agent may be remembered
		require.Equal(t, map[bool]uint64{true: 2}[counts], l.of(linkX).Visits, header)
	}
}

func TestVisitorsBehindAProxy(t *testing.T) {
	unknown := visits.Summary{Visits: 2, AtLeast: visits.AtLeast{Visitors: true}}
	for _, c := range []struct {
		proxy, header string
		want          visits.Summary
	}{
		{"10.0.0.1", "X-Forwarded-For", visits.Summary{Visits: 2, Visitors: 2}},
		{"10.0.0.1", "X-Real-IP", unknown}, // only X-Forwarded-For is read
		{"172.16.0.1", "X-Forwarded-For", unknown},
		{"172.16.0.1", "Forwarded", unknown},
		{"172.16.0.1", "Via", unknown},
		{"10.0.0.1", "Other", unknown},
	} {
		l := visitLogAt(t, "", "")
		l.proxies = []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
		l.visit(c.proxy, c.header, "192.0.2.1")
		l.visit(c.proxy, c.header, "192.0.2.2")
		require.Equal(t, c.want, l.of(linkX), c)
	}
}

func TestAProxyThatAddsNoHeader(t *testing.T) {
	for _, c := range []struct {
		base, peer string
		minor      int // of HTTP/1
		want       string
	}{
		{"http://127.0.0.1:8080", "127.0.0.1:1", 1, "1"},
		{"http://localhost:8080", "[::1]:1", 1, "1"},
		{"https://sho.rt", "192.0.2.1:1", 1, "1"},
		{"https://sho.rt", "127.0.0.1:1", 1, "unknown"},
		{"http://127.0.0.1:8080", "127.0.0.1:1", 0, "unknown"},
	} {
		s := siteOn(t, shortener.NewMemoryStore(), c.base, Options{})
		clientOf(s).post("url", "https://example.com/", "alias", "x")
		r := httptest.NewRequest(http.MethodGet, "/x", nil)
		r.RemoteAddr, r.ProtoMinor = c.peer, c.minor
		s.ServeHTTP(httptest.NewRecorder(), r)
		requirePage(t, clientOf(s)("GET /?code=x", ""), http.StatusOK, "Visits<dd>1", "addresses<dd>"+c.want)
	}
}

func TestALostKeyCountsNobodyTwice(t *testing.T) {
	path := filepath.Join(t.TempDir(), "visits")
	for start := range uint64(4) {
		l := visitLogAt(t, path, "")
		l.visit("192.0.2.1")
		l.save()
		require.Equal(t, visits.Summary{Visits: start + 1, Visitors: 1, AtLeast: visits.AtLeast{Visitors: start > 0}}, l.of(linkX))
		switch start {
		case 0:
			require.NoError(t, os.Rename(path+".key", path+".lost"))
		case 2:
			require.NoFileExists(t, path+".key")
			require.NoError(t, os.Rename(path+".lost", path+".key"))
		}
	}
}

func TestServersAgreeOnVisitorsOnlyIfTheyShareAKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "visits")
	first := visitLogAt(t, path, "")
	require.NotEqual(t, first.key, visitLogAt(t, path+"2", "").key)
	require.Equal(t, first.key, visitLogAt(t, path+"2", path+".key").key)
	_, err := openVisitLog(path, path+".typo", nil, first.logger)
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestALinkToTheServerItself(t *testing.T) {
	send := newClient(t, "http://127.0.0.1:8080", Options{})
	for _, target := range []string{"http://localhost:8080/abc", "http://[::1]:8080/abc"} {
		requirePage(t, send.post("url", target, "alias", "abc", "nonce", "n"), http.StatusBadRequest)
		require.Equal(t, http.StatusBadRequest, send("POST /api/links", `{"url": "`+target+`"}`).Code)
	}
	require.Equal(t, http.StatusSeeOther, send.post("url", "http://localhost:3000/abc").Code)
}

func TestThePageSaysOnlyWhatItKnows(t *testing.T) {
	send := newClient(t, "https://sho.rt", Options{})
	send.post("url", "https://example.com/", "alias", "x")
	send("GET /x", "", "X-Forwarded-For", "192.0.2.7")
	requirePage(t, send("GET /?code=x", ""), http.StatusOK, "Visits<dd>1", "addresses<dd>unknown")
	send("GET /x", "")
	requirePage(t, send("GET /?code=x", ""), http.StatusOK, "Visits<dd>2", "addresses<dd>at least 1")
}

func TestAnIPv6VisitorIsASlash64(t *testing.T) {
	l := visitLogAt(t, "", "")
	l.add(visits.Visit{Code: linkX.Code, Created: linkX.Created, Expires: linkX.Expires, Visitor: l.key.id("2001:db8:1:2::/64"), HasVisitor: true})
	l.visit("[2001:db8:1:2::7]", "Accept", "*/*")
	require.EqualValues(t, 1, l.of(linkX).Visitors, "the ID is the one that was saved")
	l.visit("[2001:db8:1:3::7]", "Accept", "*/*")
	require.EqualValues(t, 2, l.of(linkX).Visitors)
}
