package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
	"github.com/sysalgo/sysalgo/shortener"
)

func handlers(t *testing.T, store shortener.Store, sc shortener.Config, c Config) (api, redirects http.Handler) {
	t.Helper()
	if sc.BaseURL == "" {
		sc.BaseURL = "https://sho.rt"
	}
	s, err := shortener.New(store, sc)
	require.NoError(t, err)
	c.TrustCallers = c.Owner == nil
	return API(s, c), Redirects(s, c)
}

// send makes a request, such as "GET /abc".
// The headers are lines such as "Origin: https://sho.rt".
func send(h http.Handler, request, body string, headers ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(request, " ")
	w, r := httptest.NewRecorder(), httptest.NewRequest(method, target, strings.NewReader(body))
	for _, line := range headers {
		name, value, _ := strings.Cut(line, ": ")
		r.Header.Add(name, value)
	}
	h.ServeHTTP(w, r)
	return w
}

func create(t *testing.T, api http.Handler, body string) linkJSON {
	t.Helper()
	w := send(api, "POST /api/links", body)
	require.Equal(t, http.StatusCreated, w.Code, w.Body)
	var link linkJSON
	require.NoError(t, json.Unmarshal(w.Body.Bytes(), &link))
	return link
}

func requireProblem(t *testing.T, w *httptest.ResponseRecorder, status int, detail string) {
	t.Helper()
	require.Equal(t, status, w.Code, w.Body)
	require.Equal(t, "application/problem+json", w.Header().Get("Content-Type"))
	var p problem
	require.NoError(t, json.Unmarshal(w.Body.Bytes(), &p))
	require.Equal(t, status, p.Status)
	require.Contains(t, p.Detail, detail)
}

func TestLifeOfALink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, redirects := handlers(t, shortener.NewMemoryStore(), shortener.Config{}, Config{})
		const target = "https://example.com//a/../%2f%?a+b%20#c"
		create(t, api, `{"url": "`+target+`", "alias": "x", "ttl": 60}`)
		require.JSONEq(t, `{"code": "x", "short_url": "https://sho.rt/x", "url": "`+target+`",
			"created": "2000-01-01T00:00:00Z", "expires": "2000-01-01T00:01:00Z"}`, send(api, "GET /api/links/x", "").Body.String())

		w := send(redirects, "GET /x", "")
		require.Equal(t, http.StatusFound, w.Code)
		require.Equal(t, http.Header{"Location": {target}, "Cache-Control": {"no-store"}}, w.Header())

		time.Sleep(time.Minute)
		require.Equal(t, http.StatusGone, send(redirects, "GET /x", "").Code)
		requireProblem(t, send(api, "GET /api/links/x", ""), http.StatusGone, "expired")

		code := create(t, api, `{"url": "https://example.com"}`).Code
		require.Equal(t, http.StatusNoContent, send(api, "DELETE /api/links/"+code, "").Code)
		require.Equal(t, http.StatusGone, send(redirects, "GET /"+code, "").Code)
	})
}

func TestPathsAsPeopleTypeThem(t *testing.T) {
	visits := 0
	api, redirects := handlers(t, shortener.NewMemoryStore(), shortener.Config{BaseURL: "https://example.org/go/"},
		Config{OnVisit: func(*http.Request, shortener.Link) { visits++ }})
	require.Equal(t, "https://example.org/go/ab", create(t, api, `{"url": "https://example.com", "alias": "ab"}`).ShortURL)
	require.Equal(t, http.StatusOK, send(api, "GET /go/api/links/ab", "").Code)

	found := []string{"/ab", "/go/ab", "/ab/", "/ab.", "/go/ab).", "/ab?utm=x", "/ab%E3%80%82", "/ab%20", "/ab%E2%80%8B", "/ab.%E2%80%8E"}
	for _, path := range found {
		require.Equal(t, http.StatusFound, send(redirects, "GET "+path, "").Code, path)
		require.Equal(t, http.StatusFound, send(redirects, "HEAD "+path, "").Code, path)
	}
	for _, path := range []string{"/", "/go/", "/AB", "/ab-", "/ab_", "/ab%C3%A9", "/ab/c", "/go/go/ab", "/goab"} {
		require.Equal(t, http.StatusNotFound, send(redirects, "GET "+path, "").Code, path)
	}
	require.Equal(t, http.StatusMethodNotAllowed, send(redirects, "POST /ab", "").Code)
	require.Equal(t, len(found), visits, "only a GET that redirects is a visit")
}

func TestRefusals(t *testing.T) {
	api, _ := handlers(t, shortener.NewMemoryStore(), shortener.Config{}, Config{})
	post := func(body string) *httptest.ResponseRecorder { return send(api, "POST /api/links", body) }
	longest := "https://example.com/" + strings.Repeat(`\u0026`, shortener.MaxURLBytes-20)
	require.Len(t, create(t, api, `{"alias": "x", "url": "`+longest+`"}`).URL, shortener.MaxURLBytes)

	requireProblem(t, post(`{"url": "`+longest+`a"}`), http.StatusBadRequest, "8192")
	requireProblem(t, post(`{"url": "`+longest+longest+`"}`), http.StatusRequestEntityTooLarge, "8192")
	requireProblem(t, post(`{"url": "javascript:alert(1)"}`), http.StatusBadRequest, "javascript")
	requireProblem(t, post(`{"url": "https://example.com", "ttl": -1}`), http.StatusBadRequest, "-1s")
	requireProblem(t, post(`{"url": "https://example.com", "alias": "x"}`), http.StatusConflict, "taken")
	requireProblem(t, post(`{`), http.StatusBadRequest, "send JSON")
	requireProblem(t, send(api, "DELETE /api/links/y", ""), http.StatusNotFound, "no such link")
	requireProblem(t, send(api, "GET /api/linksx", ""), http.StatusNotFound, "/api/links")
	requireProblem(t, send(api, "PUT /api/links", ""), http.StatusMethodNotAllowed, "POST")
	requireProblem(t, send(api, "PUT /api/links/x", ""), http.StatusMethodNotAllowed, "DELETE")
}

func TestRateLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter, err := ratelimit.NewKeyed(10, ratelimit.Limit{Count: 5, Per: time.Second, Burst: 1})
		require.NoError(t, err)
		api, redirects := handlers(t, shortener.NewMemoryStore(), shortener.Config{CreateLimiter: limiter, ResolveLimiter: limiter}, Config{})
		create(t, api, `{"url": "https://example.com", "alias": "x"}`)
		w := send(api, "POST /api/links", `{"url": "https://example.com"}`)
		requireProblem(t, w, http.StatusTooManyRequests, "too many")
		require.Equal(t, "1", w.Header().Get("Retry-After"))

		time.Sleep(time.Second)
		require.Equal(t, http.StatusFound, send(redirects, "GET /x", "").Code)
		require.Equal(t, http.StatusTooManyRequests, send(redirects, "GET /x", "").Code)
	})
}

// A hungStore answers nothing until the caller gives up.
type hungStore struct{ shortener.Store }

func (hungStore) Get(ctx context.Context, _ string) (shortener.Record, error) {
	<-ctx.Done()
	return shortener.Record{}, errors.New("private detail")
}

func (s hungStore) Create(ctx context.Context, r shortener.Record) error {
	_, err := s.Get(ctx, r.Code)
	return err
}

func TestAnOutageIsLoggedAndNotShown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		api, redirects := handlers(t, hungStore{}, shortener.Config{}, Config{Logger: slog.New(slog.NewTextHandler(&log, nil))})
		for _, w := range []*httptest.ResponseRecorder{
			send(redirects, "GET /x", ""),
			send(api, "GET /api/links/x", ""),
			send(api, "DELETE /api/links/x", ""),
			send(api, "POST /api/links", `{"url": "https://example.com"}`),
		} {
			require.Equal(t, http.StatusServiceUnavailable, w.Code)
			require.NotContains(t, w.Body.String(), "private")
		}
		require.Equal(t, 4, strings.Count(log.String(), "shortener failed"))
		require.Contains(t, log.String(), "private detail")
	})
}

func TestASlowOnVisitDoesNotDelayTheRedirect(t *testing.T) {
	release := make(chan struct{})
	api, redirects := handlers(t, shortener.NewMemoryStore(), shortener.Config{},
		Config{OnVisit: func(*http.Request, shortener.Link) { <-release }})
	create(t, api, `{"url": "https://example.com", "alias": "x"}`)
	server := httptest.NewServer(redirects)
	defer server.Close()
	defer close(release)

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/x", nil)
	require.NoError(t, err)
	response, err := server.Client().Transport.RoundTrip(request) // a Transport follows no redirect
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusFound, response.StatusCode)
}
