package exampleserver

import (
	"flag"
	"io"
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
type client func(request, body string, headers ...string) *httptest.ResponseRecorder

func newClient(t *testing.T, baseURL string, o Options) client {
	t.Helper()
	return clientOf(siteOn(t, shortener.NewMemoryStore(), baseURL, o))
}

func siteOn(t *testing.T, store shortener.Store, baseURL string, o Options) *site {
	t.Helper()
	links, err := shortener.New(store, shortener.Config{BaseURL: baseURL})
	require.NoError(t, err)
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
	require.NotContains(t, w.Body.String(), "<script")
	require.Equal(t, http.StatusNotFound, send("GET /?code=y", "").Code)
	require.Equal(t, http.StatusBadRequest, send("POST /", "url=%zz").Code)
	require.Equal(t, http.StatusRequestEntityTooLarge, send("POST /", strings.Repeat("x", maxFormBytes+1)).Code)
}

func TestGuardWithoutAToken(t *testing.T) {
	send := newClient(t, "https://sho.rt", Options{})
	const body = `{"url": "https://example.com", "alias": "x"}`
	for _, path := range []string{"/", "/api/links"} {
		require.Equal(t, http.StatusForbidden, send("POST "+path, body, "Sec-Fetch-Site", "cross-site").Code)
		require.Equal(t, http.StatusForbidden, send("POST "+path, body, "Origin", "https://other.example").Code)
		require.Equal(t, http.StatusForbidden, send("POST http://other.example"+path, body).Code)
	}
	require.Equal(t, http.StatusCreated, send("POST http://[::1]:8080/api/links", body).Code)
	require.Equal(t, http.StatusFound, send("GET https://sho.rt/x", "").Code)
}

func TestGuardWithAToken(t *testing.T) {
	send := newClient(t, "https://sho.rt/go", Options{Token: testToken})
	require.Equal(t, http.StatusCreated,
		send("POST https://sho.rt/go/api/links", `{"url": "https://example.com", "alias": "x"}`, "Authorization", "bearer "+testToken).Code)
	for _, request := range []string{"GET /", "POST /go/", "POST /api/links", "GET /go/api/links/x", "DELETE /api/links/x", "GET /api/backup", "GET /go/api/backup"} {
		require.Equal(t, http.StatusUnauthorized, send(request, "").Code, request)
		require.Equal(t, http.StatusUnauthorized, send(request, "", "Authorization", "Bearer wrong").Code, request)
	}
	browser := httptest.NewRequest("GET", "/", nil)
	browser.SetBasicAuth("anyone", testToken)
	require.Equal(t, http.StatusOK, send("GET /", "", "Authorization", browser.Header.Get("Authorization")).Code)
	require.Equal(t, http.StatusFound, send("GET /go/x", "").Code)
}

func TestOptions(t *testing.T) {
	parse := func(args string) error {
		flags := flag.NewFlagSet("", flag.ContinueOnError)
		flags.SetOutput(io.Discard)
		return new(Options).Parse(flags, strings.Fields(args))
	}
	t.Setenv(tokenVariable, "")
	for args, want := range map[string]string{
		"-addr :8080":        "needs a token",
		"-addr 0.0.0.0:8080": "needs a token",
		"-addr 8080":         "missing port",
		"-token short":       "at least 16",
		"-rate -1":           "-rate -1",
		"-proxy x":           "-proxy",
		"links.db":           `"links.db"`,
	} {
		require.ErrorContains(t, parse(args), want, args)
	}
	require.NoError(t, parse("-addr [::1]:0 -proxy 127.0.0.1/32"))
	t.Setenv(tokenVariable, testToken)
	require.NoError(t, parse("-addr :8080"))
}
