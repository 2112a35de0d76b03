package httpapi

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

func list(t *testing.T, api http.Handler, query string) pageJSON {
	t.Helper()
	w := send(api, "GET /api/links"+query, "")
	require.Equal(t, http.StatusOK, w.Code, w.Body)
	var page pageJSON
	require.NoError(t, json.Unmarshal(w.Body.Bytes(), &page))
	return page
}

func TestList(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, _ := handlers(t, shortener.NewMemoryStore(), shortener.Config{}, Config{})
		require.JSONEq(t, `{"links": []}`, send(api, "GET /api/links", "").Body.String())
		want := make([]linkJSON, defaultLimit+2)
		for i := range want {
			want[len(want)-1-i] = create(t, api, `{"url": "https://example.com", "ttl": 60}`)
			time.Sleep(time.Second)
		}
		send(api, "DELETE /api/links/"+want[1].Code, "")
		want[1].Revoked = true

		first := list(t, api, "?after=&limit=")
		require.Equal(t, want[:defaultLimit], first.Links)
		require.Equal(t, pageJSON{Links: want[defaultLimit:]}, list(t, api, "?limit=2&after="+first.Next))
		require.Equal(t, pageJSON{Links: want}, list(t, api, "?limit=1000000"))
		for _, query := range []string{"limit=0", "limit=-1", "limit=ten", "after=nonsense"} {
			requireProblem(t, send(api, "GET /api/links?"+query, ""), http.StatusBadRequest, `"`)
		}
	})
}

func TestPatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, redirects := handlers(t, shortener.NewMemoryStore(), shortener.Config{}, Config{})
		create(t, api, `{"url": "https://example.com/tpyo", "alias": "x", "ttl": 60}`)
		time.Sleep(time.Hour)
		require.Equal(t, http.StatusOK, send(api, "PATCH /api/links/x", `{"ttl": "1h"}`).Code)
		require.JSONEq(t, `{"code": "x", "short_url": "https://sho.rt/x", "url": "https://example.com/typo",
			"created": "2000-01-01T00:00:00Z", "expires": "2000-01-01T02:00:00Z"}`,
			send(api, "PATCH /api/links/x", `{"url": "https://example.com/typo"}`).Body.String())
		require.Equal(t, "https://example.com/typo", send(redirects, "GET /x", "").Header().Get("Location"))

		requireProblem(t, send(api, "PATCH /api/links/x", `{"alias": "y"}`), http.StatusBadRequest, `unknown field "alias"`)
		requireProblem(t, send(api, "PATCH /api/links/x", `{"url": "https://sho.rt/x"}`), http.StatusBadRequest, "already under")
		requireProblem(t, send(api, "PATCH /api/links/y", `{"ttl": 1}`), http.StatusNotFound, "no such link")
		send(api, "DELETE /api/links/x", "")
		requireProblem(t, send(api, "PATCH /api/links/x", `{"ttl": 1}`), http.StatusGone, "revoked")
	})
}

func as(owner string) Config {
	return Config{Owner: func(*http.Request) string { return owner }, Logger: slog.New(slog.DiscardHandler)}
}

func TestCallersSeeOnlyTheirOwn(t *testing.T) {
	store, apis := shortener.NewMemoryStore(), map[string]http.Handler{}
	admin, redirects := handlers(t, store, shortener.Config{}, Config{})
	for _, owner := range []string{"ann", "bob", ""} {
		apis[owner], _ = handlers(t, store, shortener.Config{}, as(owner))
		for _, state := range []string{"live", "revoked"} {
			create(t, apis[owner], fmt.Sprintf(`{"url": "https://example.com", "alias": "%s-%s"}`, state, owner))
		}
		require.Equal(t, http.StatusNoContent, send(admin, "DELETE /api/links/revoked-"+owner, "").Code)
	}
	for caller, api := range apis {
		for owner := range apis {
			if caller == owner && caller != "" {
				continue
			}
			for _, method := range []string{"GET", "PATCH", "DELETE"} {
				unknown := send(api, method+" /api/links/unknown", `{"ttl": 1}`)
				require.Equal(t, http.StatusNotFound, unknown.Code)
				require.Equal(t, unknown, send(api, method+" /api/links/live-"+owner, `{"ttl": 1}`))
				require.Equal(t, unknown, send(api, method+" /api/links/revoked-"+owner, `{"ttl": 1}`))
			}
			require.Equal(t, http.StatusFound, send(redirects, "GET /live-"+owner, "").Code)
		}
	}
	require.Empty(t, list(t, apis[""], "").Links)
	for suffix, api := range map[string]http.Handler{"-ann": apis["ann"], "-": admin} {
		links := list(t, api, "").Links
		require.Len(t, links, 2)
		require.Equal(t, []string{"revoked" + suffix, "live" + suffix}, []string{links[0].Code, links[1].Code})
		require.Equal(t, http.StatusGone, send(api, "GET /api/links/revoked"+suffix, "").Code)
		require.Equal(t, http.StatusOK, send(api, "GET /api/links/live"+suffix, "").Code)
		require.Equal(t, http.StatusOK, send(api, "PATCH /api/links/live"+suffix, `{"ttl": 60}`).Code)
		require.Equal(t, http.StatusNoContent, send(api, "DELETE /api/links/live"+suffix, "").Code)
	}
}

func TestAPIIsClosedWithNoSettings(t *testing.T) {
	s, err := shortener.New(shortener.NewMemoryStore(), shortener.Config{BaseURL: "https://sho.rt"})
	require.NoError(t, err)
	link, err := s.Shorten(t.Context(), shortener.Request{URL: "https://example.com/", Alias: "x", Owner: "ann"})
	require.NoError(t, err)
	for _, route := range []string{"POST /api/links", "GET /api/links", "GET /api/links/x", "PATCH /api/links/x", "DELETE /api/links/x"} {
		w := send(API(s, Config{}), route, `{"url": "https://example.org/"}`)
		requireProblem(t, w, http.StatusForbidden, "Owner")
		requireProblem(t, w, http.StatusForbidden, "TrustCallers")
	}
	require.Equal(t, link.URL, send(Redirects(s, Config{}), "GET /x", "").Header().Get("Location"))

	both := as("bob")
	both.TrustCallers = true
	require.Equal(t, http.StatusNotFound, send(API(s, both), "DELETE /api/links/x", "").Code)
}

func TestCrossOriginWrites(t *testing.T) {
	const body = `{"url": "https://example.org/"}`
	store := shortener.NewMemoryStore()
	api, _ := handlers(t, store, shortener.Config{}, Config{})
	link := create(t, api, `{"url": "https://example.com/", "alias": "x"}`)
	for _, from := range []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site", "Origin: https://other.example", "Origin: null"} {
		for _, route := range []string{"POST /api/links", "PATCH /api/links/x", "DELETE /api/links/x"} {
			requireProblem(t, send(api, route, body, from, "Content-Type: text/plain"), http.StatusForbidden, "another origin")
		}
	}
	require.Equal(t, []linkJSON{link}, list(t, api, "").Links)

	// These requests have the Host example.com, as if a proxy had rewritten it.
	for _, from := range []string{"Sec-Fetch-Site: same-origin", "Origin: http://example.com", "Origin: https://sho.rt"} {
		require.Equal(t, http.StatusCreated, send(api, "POST /api/links", body, from).Code, from)
	}
	own := http.NewCrossOriginProtection()
	require.NoError(t, own.AddTrustedOrigin("https://app.example"))
	api, _ = handlers(t, store, shortener.Config{}, Config{CrossOrigin: own})
	require.Equal(t, http.StatusCreated, send(api, "POST /api/links", body, "Origin: https://app.example").Code)
}

func TestIfMatch(t *testing.T) {
	for _, c := range []Config{{}, as("ann")} {
		store := shortener.NewMemoryStore()
		api, _ := handlers(t, store, shortener.Config{}, c)
		cached, _ := handlers(t, store, shortener.Config{CacheSize: 10}, c)
		old := send(api, "POST /api/links", `{"url": "https://example.com/0", "alias": "x"}`).Header().Get("ETag")
		require.Regexp(t, `^"\w+"$`, old)
		require.Equal(t, old, send(cached, "GET /api/links/x", "").Header().Get("ETag"))

		tag := send(api, "PATCH /api/links/x", `{"url": "https://example.com/1"}`, "If-Match: "+old).Header().Get("ETag")
		for _, stale := range []string{old, "W/" + tag, "", "junk"} {
			requireProblem(t, send(api, "PATCH /api/links/x", `{"ttl": 60}`, "If-Match: "+stale), http.StatusPreconditionFailed, "has changed")
			requireProblem(t, send(api, "DELETE /api/links/x", "", "If-Match: "+stale), http.StatusPreconditionFailed, "has changed")
		}
		require.Equal(t, tag, send(cached, "GET /api/links/x", "").Header().Get("ETag"))

		require.Equal(t, http.StatusOK, send(api, "PATCH /api/links/x", `{"ttl": 60}`, "If-Match: "+old+", "+tag).Code)
		require.Equal(t, http.StatusPreconditionFailed, send(api, "PATCH /api/links/x", `{"ttl": 70}`, "If-Match: "+tag).Code)
		tag = send(api, "PATCH /api/links/x", `{"ttl": 80}`, "If-Match: *").Header().Get("ETag")
		require.Equal(t, http.StatusNoContent, send(api, "DELETE /api/links/x", "", "If-Match: "+tag).Code)
		require.Equal(t, http.StatusGone, send(api, "PATCH /api/links/x", `{"ttl": 60}`, "If-Match: "+old).Code)
		require.Equal(t, http.StatusGone, send(cached, "GET /api/links/x", "").Code)
		require.Equal(t, http.StatusNotFound, send(api, "DELETE /api/links/y", "", "If-Match: "+tag).Code)
	}
}

// An overtakenStore lets another writer in just before each Swap.
type overtakenStore struct {
	shortener.Store
	overtake func()
}

func (s overtakenStore) Swap(ctx context.Context, rev uint64, r shortener.Record) error {
	s.overtake()
	return s.Store.Swap(ctx, rev, r)
}

func TestIfMatchIsSettledInTheStore(t *testing.T) {
	for _, route := range []string{"PATCH /api/links/x", "DELETE /api/links/x"} {
		store := shortener.NewMemoryStore()
		fast, redirects := handlers(t, store, shortener.Config{}, Config{})
		tag := send(fast, "POST /api/links", `{"url": "https://example.com/", "alias": "x"}`).Header().Get("ETag")
		slow, _ := handlers(t, overtakenStore{store, func() {
			send(fast, "PATCH /api/links/x", `{"url": "https://example.com/fast"}`, "If-Match: "+tag)
		}}, shortener.Config{}, Config{})
		require.Equal(t, http.StatusPreconditionFailed, send(slow, route, `{"url": "https://example.com/slow"}`, "If-Match: "+tag).Code)
		require.Equal(t, "https://example.com/fast", send(redirects, "GET /x", "").Header().Get("Location"))
	}
}
