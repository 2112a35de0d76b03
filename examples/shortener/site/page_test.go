package site

import (
	"context"
	"errors"
	"html"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

// post sends the page a form, given as pairs of name and value.
func (send client) post(fields ...string) *httptest.ResponseRecorder {
	values := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		values.Set(fields[i], fields[i+1])
	}
	return send("POST /", values.Encode())
}

// requirePage checks that w is a whole page with the status and each text.
func requirePage(t *testing.T, w *httptest.ResponseRecorder, status int, texts ...string) string {
	t.Helper()
	page := w.Body.String()
	require.Equal(t, status, w.Code, page)
	require.True(t, strings.HasSuffix(strings.TrimSpace(page), "</html>"), page)
	for _, text := range texts {
		require.Contains(t, page, text)
	}
	return page
}

// captures returns what the pattern's group matches at each place in a page.
func captures(page, pattern string) (found []string) {
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, html.UnescapeString(m[1]))
	}
	return found
}

func TestEndedLinks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // which starts on 1 January 2000
		send := newClient(t, "https://sho.rt", Options{})
		for _, alias := range []string{"old", "cut"} {
			send.post("url", "https://example.com/"+alias, "alias", alias, "expires", "2000-01-02")
			send("GET /"+alias, "")
		}
		requirePage(t, send("GET /?code=cut&remove", ""), http.StatusOK, "Remove https://sho.rt/cut?", ">/cut<")
		require.Equal(t, http.StatusFound, send("HEAD /cut", "").Code, "asking removes nothing")
		for range 2 {
			require.Equal(t, "?code=cut&saved", send.post("action", "remove", "code", "cut").Header().Get("Location"))
		}
		requirePage(t, send("GET /?code=cut&saved", ""), http.StatusOK, "Removed.")
		time.Sleep(48*time.Hour - time.Minute - time.Second)
		require.Equal(t, http.StatusFound, send("HEAD /old", "").Code)
		time.Sleep(time.Second)

		requirePage(t, send("GET /", ""), http.StatusOK, ">expired<", ">removed<")
		requirePage(t, send("GET /?code=old", ""), http.StatusGone, ">expired<", "example.com/old", "Visits<dd>1", "2 January 2000, 23:59 UTC")
		page := requirePage(t, send("GET /?code=cut&remove", ""), http.StatusGone, ">removed<", "example.com/cut", "Visits<dd>1")
		require.NotContains(t, page, `method="post"`)

		for code, status := range map[string]int{"old": http.StatusGone, "cut": http.StatusGone, "none": http.StatusNotFound} {
			page := requirePage(t, send("GET /"+code, "", "Accept", "text/html,*/*;q=0.8"), status, notices[status].Title)
			require.NotContains(t, page, "example.com", "a visitor is not told the target")
			w := send("GET /"+code, "", "Accept", "*/*")
			require.Equal(t, status, w.Code)
			require.Equal(t, "text/plain; charset=utf-8", w.Header().Get("Content-Type"))
			require.Contains(t, []string{"there is no such link\n", "the link has expired or been revoked\n"}, w.Body.String())
		}

		revive := func(code string) *httptest.ResponseRecorder {
			return send.post("action", "edit", "code", code, "url", "https://example.com/old", "expires", "2000-02-01")
		}
		require.Equal(t, "?code=old&saved", revive("old").Header().Get("Location"))
		require.Equal(t, "https://example.com/old", send("GET /old", "").Header().Get("Location"))
		requirePage(t, revive("cut"), http.StatusGone, `value="2000-02-01"`)
	})
}

func TestTextStaysText(t *testing.T) {
	const markup = `"'><img/src=x>`
	send := newClient(t, "https://sho.rt", Options{})
	require.Equal(t, http.StatusSeeOther, send.post("url", "https://example.com/"+markup, "alias", "x").Code)
	for i, w := range []*httptest.ResponseRecorder{
		send("GET /", ""),
		send("GET /?code=x", ""),
		send("GET /?code=x&remove", ""),
		send("GET /?q="+url.QueryEscape(markup), ""),
		send("GET /?code="+url.QueryEscape(markup), ""),
		send.post("url", markup, "alias", markup, "expires", markup, "nonce", markup),
		send.post("action", "edit", "code", markup, "url", markup, "revision", markup),
		send.post("action", "remove", "code", markup),
		send.post("action", markup),
	} {
		require.NotContains(t, requirePage(t, w, w.Code, "&lt;img"), "<img", i)
		require.Contains(t, w.Header().Get("Content-Security-Policy"), "default-src 'none'")
	}
}

func TestAFormThatStalls(t *testing.T) {
	stall := &net.OpError{Op: "read", Addr: &net.TCPAddr{Port: 54321}, Err: os.ErrDeadlineExceeded}
	r, w := httptest.NewRequest("POST", "http://localhost/", iotest.ErrReader(stall)), httptest.NewRecorder()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.SetBasicAuth("", testToken)
	siteOn(t, shortener.NewMemoryStore(), "https://sho.rt", Options{}).ServeHTTP(w, r)
	require.NotContains(t, requirePage(t, w, http.StatusRequestTimeout), "54321")
}

func TestFiguresSayWhoseTheyAre(t *testing.T) {
	for database, shared := range map[string]bool{"links.db": false, "": true} {
		send := newClient(t, "https://sho.rt", Options{Database: database})
		send.post("url", "https://example.com/", "alias", "x")
		for _, path := range []string{"/", "/?code=x", "/?code=x&remove"} {
			require.Equal(t, shared, strings.Contains(send("GET "+path, "").Body.String(), "on this server"), path)
		}
	}
}

// A downStore fails every read.
type downStore struct{ *shortener.MemoryStore }

var errDown = errors.New("a cause for the log alone")

func (downStore) Get(context.Context, string) (shortener.Record, error) {
	return shortener.Record{}, errDown
}

func (downStore) List(context.Context, string, shortener.Link, int) ([]shortener.Record, error) {
	return nil, errDown
}

func TestAStoreThatIsDown(t *testing.T) {
	send := clientOf(siteOn(t, downStore{shortener.NewMemoryStore()}, "https://sho.rt", Options{}))
	const typed = "https://example.com/typed"
	requirePage(t, send("GET /", ""), http.StatusOK, `id="make"`, "could not be listed")
	for w, want := range map[*httptest.ResponseRecorder]string{
		send("GET /?after=", ""):                               `id="make"`,
		send("GET /?q=typed", ""):                              `value="typed"`,
		send("GET /x", "", "Accept", "text/html"):              "Try again",
		send.post("url", typed, "nonce", "n"):                  `name="nonce" value="n"`,
		send.post("action", "edit", "code", "x", "url", typed): typed,
		send.post("action", "remove", "code", "x"):             "Remove x?",
	} {
		require.NotContains(t, requirePage(t, w, http.StatusServiceUnavailable, want), errDown.Error())
	}
}
