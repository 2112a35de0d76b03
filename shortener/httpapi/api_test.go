package httpapi

import (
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
