package site

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

const testToken = "sixteen-letters!"

// A client sends a request, such as "GET /abc", with pairs of header and value.
// It has the token, unless they set Authorization.
type client func(request, body string, headers ...string) *httptest.ResponseRecorder

func newClient(t *testing.T, baseURL string, o Options) client {
	t.Helper()
	return clientOf(siteOn(t, shortener.NewMemoryStore(), baseURL, o))
}

func siteOn(t *testing.T, store shortener.Store, baseURL string, o Options) *site {
	t.Helper()
	links, err := shortener.New(store, shortener.Config{BaseURL: baseURL})
	require.NoError(t, err)
	o.Token = cmp.Or(o.Token, testToken)
	s, err := newSite(links, store, o, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	return s
}

func clientOf(s *site) client {
	return func(request, body string, headers ...string) *httptest.ResponseRecorder {
		method, target, _ := strings.Cut(request, " ")
		if strings.HasPrefix(target, "/") {
			target = "http://localhost:8080" + target
		}
		r := httptest.NewRequest(method, target, strings.NewReader(body))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		r.Header.Set("Authorization", "Bearer "+testToken)
		for i := 0; i < len(headers); i += 2 {
			r.Header.Set(headers[i], headers[i+1])
		}
		w := httptest.NewRecorder()
		s.ServeHTTP(w, r)
		return w
	}
}

func TestPage(t *testing.T) {
	send := newClient(t, "https://sho.rt/go", Options{})
	w := send("POST /go/", url.Values{"url": {"https://example.com/<b>"}, "alias": {" x "}}.Encode())
	require.Equal(t, http.StatusSeeOther, w.Code)
	require.Equal(t, "?code=x", w.Header().Get("Location"))
	for _, request := range []string{"GET /go/x", "GET /x?at=u09tvw0", "GET /x?at=!", "HEAD /x"} {
		require.Equal(t, http.StatusFound, send(request, "").Code)
	}

	page := send("GET /?code="+url.QueryEscape("https://sho.rt/go/x/?a=/b"), "").Body.String()
	for _, want := range []string{">https://sho.rt/go/x<", "&lt;b&gt;", "Visits<dd>3", "addresses<dd>1", "u09tv<dd>1", "</html>"} {
		require.Contains(t, page, want)
	}

	w = send("POST /", url.Values{"url": {`"><script>`}}.Encode())
	require.Equal(t, http.StatusBadRequest, w.Code)
	require.Contains(t, w.Body.String(), `value="&#34;&gt;&lt;script&gt;"`)
	require.NotContains(t, w.Body.String(), `"><script`)
	require.Equal(t, http.StatusNotFound, send("GET /?code=y", "").Code)
	require.Equal(t, http.StatusBadRequest, send("POST /", "url=%zz").Code)
	require.Equal(t, http.StatusRequestEntityTooLarge, send("POST /", strings.Repeat("x", maxFormBytes+1)).Code)
}

func TestTheBaseURLWithoutItsLastSlash(t *testing.T) {
	send := newClient(t, "https://sho.rt/team/go", Options{})
	require.Equal(t, "/team/go/", send("GET /team/go", "").Header().Get("Location"))
	require.Equal(t, "/team/go/?q=a+b", send("GET /team/go?q=a+b", "").Header().Get("Location"))
	require.Equal(t, http.StatusNotFound, send("GET /team", "").Code)

	send = newClient(t, "https://sho.rt/go", Options{})
	send.post("url", "https://example.com/", "alias", "go")
	require.Equal(t, "https://example.com/", send("GET /go", "").Header().Get("Location"), "a proxy has stripped /go from /go/go")
}
