package site

import (
	"encoding/base64"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

func password(text string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:"+text))
}

func TestOnlyRedirectsAndHealthNeedNoToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		send := newClient(t, "https://sho.rt/go", Options{})
		send.post("url", "https://example.com/", "alias", "x")
		for _, request := range []string{
			"GET /", "GET /?token=", "GET /?token=wrong", "POST /go/", "POST /api/links", "GET /go/api/links/x",
			"DELETE /api/links/x", "GET /api/backup", "GET /go/api/backup", "GET /api/links?token=" + testToken,
		} {
			for _, authorization := range []string{"", "Bearer ", "Bearer wrong", password(""), password(testToken + "x")} {
				require.Equal(t, http.StatusUnauthorized, send(request, "", "Authorization", authorization).Code, request)
			}
		}
		for _, authorization := range []string{"bearer " + testToken, password(testToken)} {
			require.Equal(t, http.StatusOK, send("GET /", "", "Authorization", authorization).Code)
			require.Equal(t, http.StatusOK, send("GET /go/api/links", "", "Authorization", authorization).Code)
		}
		require.Equal(t, http.StatusFound, send("GET /go/x", "", "Authorization", "").Code)
		require.Equal(t, http.StatusOK, send("GET /api/health", "", "Authorization", "").Code)
		requirePage(t, send("GET /", "", "Authorization", "", "Accept", "text/html"), http.StatusUnauthorized, "Sign in")
	})
}

func TestSigningIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		send := newClient(t, "https://sho.rt", Options{})
		signIn := func(send client, origin string) *http.Cookie {
			w := send("GET "+origin+"/?token="+testToken, "", "Authorization", "")
			require.Equal(t, "./", w.Header().Get("Location"))
			return w.Result().Cookies()[0]
		}
		cookie := signIn(send, "https://sho.rt")
		require.True(t, cookie.HttpOnly && cookie.Secure && cookie.SameSite == http.SameSiteLaxMode, cookie)
		require.NotContains(t, cookie.String(), testToken)
		require.False(t, signIn(send, "http://localhost:8080").Secure)
		require.NotEqual(t, cookie.Name, signIn(newClient(t, "https://sho.rt:8443", Options{}), "").Name)

		status := func(send client, request, value string) int {
			return send(request, "", "Authorization", "", "Cookie", cookie.Name+"="+value).Code
		}
		require.Equal(t, http.StatusOK, status(send, "GET /", cookie.Value))
		require.Equal(t, http.StatusOK, status(newClient(t, "https://sho.rt", Options{}), "GET /", cookie.Value), "another server")
		require.Equal(t, http.StatusUnauthorized, status(newClient(t, "https://sho.rt", Options{Token: testToken + "2"}), "GET /", cookie.Value))
		require.Equal(t, http.StatusUnauthorized, status(send, "GET /api/backup", cookie.Value))
		require.Equal(t, http.StatusUnauthorized, status(send, "GET /", "9"+cookie.Value), "a later end")
		time.Sleep(sessionLife)
		require.Equal(t, http.StatusUnauthorized, status(send, "GET /", cookie.Value))
	})
}

func TestWrongTokensAreSlowedAndLogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := siteOn(t, shortener.NewMemoryStore(), "https://sho.rt", Options{})
		var log strings.Builder
		s.logger = slog.New(slog.NewTextHandler(&log, nil))
		send := clientOf(s)
		wait := func(request string, headers ...string) time.Duration {
			start := time.Now()
			send(request, "", append([]string{"Authorization", ""}, headers...)...)
			return time.Since(start)
		}
		var wg sync.WaitGroup
		for range 2000 {
			wg.Go(func() { wait("GET /api/links", "Authorization", "Bearer guess") })
		}
		synctest.Wait()
		require.Equal(t, http.StatusOK, send("GET /api/links", "").Code, "the owner, from the same address")
		require.Zero(t, wait("GET /", "Authorization", password(testToken)))
		require.Zero(t, wait("GET /"), "no token is no guess")
		wg.Wait()
		require.Equal(t, 6, strings.Count(log.String(), "wrong token"))

		time.Sleep(time.Minute)
		require.Equal(t, wrongTokenDelay, wait("GET /api/backup", "Authorization", password("guess")))
		require.Equal(t, wrongTokenDelay, wait("GET /?token=guess"))
		require.Equal(t, wrongTokenDelay, wait("GET /", "Cookie", s.cookieName()+"=guess"))
		require.Contains(t, log.String(), "client=192.0.2.1 total=2003")
		require.NotContains(t, log.String(), "guess")
	})
}

func TestOtherSitesChangeNothing(t *testing.T) {
	send := newClient(t, "https://sho.rt", Options{})
	require.Equal(t, http.StatusSeeOther, send("POST /", "url=https://example.com/&alias=x", "Origin", "https://sho.rt").Code, "through a proxy")
	for _, header := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://localhost:3000"}} {
		for _, form := range []string{"action=remove&code=x", "action=edit&code=x&url=https://example.org/"} {
			require.Equal(t, http.StatusForbidden, send("POST /", form, header...).Code)
			send("GET /?"+form, "")
		}
		require.Equal(t, http.StatusForbidden, send("DELETE /api/links/x", "", header...).Code)
	}
	require.Equal(t, "https://example.com/", send("GET /x", "").Header().Get("Location"))
}
