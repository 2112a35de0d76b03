//go:build browser

package site

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/visits"
)

// serveSite starts a site with no links, and returns its URL.
func serveSite(t *testing.T) (*site, string) {
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	s := siteOn(t, shortener.NewMemoryStore(), "http://"+server.Listener.Addr().String(), Options{Database: "links.db"})
	server.Config.Handler = s
	server.Start()
	t.Cleanup(server.Close)
	return s, server.URL
}

func TestBrowser(t *testing.T) {
	caching := startBrowser(t, "--enable-features=BackForwardCache,CacheControlNoStoreEnterBackForwardCache:level/store-and-restore-unless-cookie-change")
	fetching := startBrowser(t, "--disable-features=BackForwardCache")
	run := func(name string, shared *browser, test func(*testing.T, *browser)) {
		t.Run(name, func(t *testing.T) {
			b := &browser{t, shared.session}
			test(t, b)
			for _, entry := range call[[]struct{ Source, Message string }](b, "POST", "/se/log", object{"type": "browser"}) {
				require.Equal(t, "network", entry.Source, entry.Message) // a refusal, and not the script or the policy
			}
		})
	}
	run("life", caching, lifeOfALink)
	run("screens", caching, everyScreenFits)
	run("Back to a cached page", caching, func(t *testing.T, b *browser) { goingBack(t, b, true) })
	run("Back to a fetched page", fetching, func(t *testing.T, b *browser) { goingBack(t, b, false) })
}

func (b *browser) signIn(home string) {
	b.open(home + "/?token=" + testToken)
	require.Equal(b.t, []string{home + "/", "", ""}, evaluate[[]string](b, "[location.href, document.cookie, document.referrer]"))
}

func goingBack(t *testing.T, b *browser, cached bool) {
	const target = "https://example.com/"
	s, home := serveSite(t)
	b.signIn(home)
	for made, alias := range []string{"", "", "menu"} {
		b.follow("a.name")
		b.fill("[name=url]", target)
		b.fill("[name=alias]", alias)
		b.follow("#make button")
		link := b.text("h1")
		require.Equal(t, cached, b.back())
		b.follow("#make button")
		require.Equal(t, link, b.text("h1"))
		require.Len(t, codesIn(t, s.store), made+1)
	}

	b.fill("[name=url]", target+"oops")
	b.follow("#edit button")
	require.Equal(t, cached, b.back())
	b.fill("[name=url]", target)
	b.follow("#edit button")
	if cached {
		require.Contains(t, b.text("[role=alert]"), "the link has changed")
		require.Contains(t, b.text(".facts"), target+"oops")
		b.follow("#edit button")
	}
	require.Equal(t, "Saved.", b.text("[role=status]"))
	require.Equal(t, target, clientOf(s)("GET /menu", "").Header().Get("Location"))
}

func lifeOfALink(t *testing.T, b *browser) {
	s, home := serveSite(t)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, `<h1>Elsewhere</h1><form method="post" action="`+home+`/">
			<input name="action" value="remove"><input name="code" value="menu"><button>Send</button></form>`)
	}))
	defer elsewhere.Close()
	b.resize(1000, 800, false)

	const markup = `"><b>not a URL`
	b.signIn(home)
	b.fill("[name=url]", markup)
	b.fill("[name=alias]", "menu")
	b.fill("[name=expires]", "12312099")
	b.follow("#make button")
	require.Contains(t, b.text("[role=alert]"), "<b>")
	require.Equal(t, []string{markup, "menu", "2099-12-31"}, []string{b.value("[name=url]"), b.value("[name=alias]"), b.value("[name=expires]")})

	b.fill("[name=url]", elsewhere.URL+"/tpyo")
	b.follow("#make button")
	require.Equal(t, home+"/menu", b.text("h1"))
	require.Contains(t, b.text(".facts"), "31 December 2099, 23:59 UTC")
	b.devtools("Browser.grantPermissions", object{"permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"}})
	b.click("[data-copy]")
	require.Equal(t, home+"/menu", evaluate[string](b, "navigator.clipboard.readText()"))

	b.fill("[name=url]", elsewhere.URL+"/lunch")
	b.follow("#edit button")
	require.Equal(t, "Saved.", b.text("[role=status]"))
	b.follow("h1 a")
	require.Equal(t, elsewhere.URL+"/lunch", evaluate[string](b, "location.href"))
	b.follow("button") // another site's form
	require.Contains(t, b.text("body"), "cross-origin")

	b.open(home)
	b.fill("[name=url]", elsewhere.URL+"/twice")
	nonce := b.value("[name=nonce]")
	first := clientOf(s).post("nonce", nonce, "url", elsewhere.URL+"/twice") // whose answer was lost
	b.follow("#make button")
	require.Equal(t, first.Header().Get("Location"), evaluate[string](b, "location.search"))
	require.Len(t, codesIn(t, s.store), 2)

	b.fill("[name=q]", "LUNCH")
	b.follow("header button")
	require.Equal(t, 1, evaluate[int](b, `document.querySelectorAll("tbody tr").length`))
	require.Equal(t, "1", b.text("td.count"))
	b.follow("td.code a")
	b.follow("a.danger")
	b.follow("#remove a")
	b.follow("a.danger")
	b.follow("#remove button")
	require.Equal(t, "removed", b.text(".badge"))
	require.Contains(t, b.text(".facts"), "/lunch")
	require.Equal(t, "1", b.text(".figures dd"))
	b.follow("h1 a")
	require.Equal(t, "This link has ended", b.text("h1"))
}

// everyScreenFits also takes the picture in docs/server.md.
func everyScreenFits(t *testing.T, b *browser) {
	s, home := serveSite(t)
	add := func(alias, target string, ttl time.Duration, n int) {
		link, err := s.links.Shorten(t.Context(), shortener.Request{Alias: alias, URL: target, TTL: ttl})
		require.NoError(t, err)
		for i := range n {
			s.visits.add(visits.Visit{Code: link.Code, Visitor: uint64(i * 2 / 3), HasVisitor: true})
		}
		time.Sleep(2 * time.Millisecond) // to settle their order
	}
	add("survey", "https://example.com/forms/spring-survey", 0, 57)
	add("launch", "https://example.com/events/launch?utm_source=poster&utm_medium=print&utm_campaign=autumn", time.Millisecond, 940)
	add("", "https://pkg.go.dev/net/http#CrossOriginProtection", 0, 1)
	add("menu", "https://küche.example/Menü der Woche.pdf", 30*24*time.Hour, 312)
	add("docs", "https://go.dev/doc/", 0, 12_408)
	require.NoError(t, s.links.Revoke(t.Context(), "survey"))
	b.resize(860, 708, false)
	b.signIn(home)
	b.photograph("manual")

	long := strings.Repeat("W", shortener.MaxCodeBytes)
	add(long, "https://example.com/"+strings.Repeat("long", 2000), 0, 0)
	for name, path := range map[string]string{
		"list": "/", "link": "/?q=docs", "expired": "/?code=launch", "long": "/?code=" + long,
		"remove": "/?remove&code=menu", "refusal": "/?code=none", "dead": "/launch",
	} {
		b.open(home + path)
		require.Empty(t, evaluate[[]string](b, `[...document.querySelectorAll("input:not([type=hidden])")]
			.filter(field => !field.labels.length && !field.ariaLabel).map(field => field.name)`), "fields with no label")
		for _, width := range []int{1100, 320} {
			b.resize(width, 800, width < 500)
			require.LessOrEqual(t, evaluate[int](b, "document.documentElement.scrollWidth"), width, name)
			b.photograph(fmt.Sprint(name, "-", width))
		}
	}
}
