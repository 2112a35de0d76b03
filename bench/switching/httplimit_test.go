package switching

import (
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-chi/httprate"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
	"github.com/sysalgo/sysalgo/ratelimit/httplimit"
)

func TestHTTPRate(t *testing.T) {
	byAddress := func(r *http.Request) (string, error) {
		ip, _, err := net.SplitHostPort(r.RemoteAddr)
		return httprate.CanonicalizeIP(ip), err
	}
	byPath := func(r *http.Request) (string, error) { return r.URL.Path, nil }
	refused := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	statuses := func(limit func(http.Handler) http.Handler) (codes []int) {
		h := limit(http.NotFoundHandler())
		for i := range 500 {
			w, r := httptest.NewRecorder(), httptest.NewRequest("GET", []string{"/a", "/b", "/b"}[i%3], nil)
			r.RemoteAddr = []string{"192.0.2.1:1", "[2001:db8:0:1::1]:1", "[2001:db8:0:1::2]:1", "[2001:db8:0:2::1]:1"}[i%4]
			h.ServeHTTP(w, r)
			codes = append(codes, w.Code)
		}
		return codes
	}
	synctest.Test(t, func(t *testing.T) {
		ours := func(c httplimit.Config) []int {
			l, err := ratelimit.NewKeyed(10, ratelimit.Limit{Count: 100, Per: time.Minute})
			require.NoError(t, err)
			limit, err := httplimit.Middleware(l, c)
			require.NoError(t, err)
			return statuses(limit)
		}
		require.Equal(t, statuses(httprate.LimitBy(100, time.Minute, byAddress)), ours(httplimit.Config{IPv6Bits: 64}))
		require.Equal(t, statuses(httprate.LimitBy(100, time.Minute, byAddress)),
			ours(httplimit.Config{IPv6Bits: 64, Key: func(*http.Request) string { return "" }}))
		require.NotEqual(t, statuses(httprate.LimitBy(100, time.Minute, byAddress)), ours(httplimit.Config{}), "a /56 holds both networks")
		require.Equal(t, statuses(httprate.LimitBy(100, time.Minute, byPath, httprate.WithLimitHandler(refused))),
			ours(httplimit.Config{Key: func(r *http.Request) string { return r.URL.Path }, Refused: refused}))
	})
}
