package httplimit

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
)

func BenchmarkServe(b *testing.B) {
	k, err := ratelimit.NewKeyed(1, ratelimit.Limit{Count: 1e9, Per: time.Second})
	require.NoError(b, err)
	limit, err := Middleware(k, Config{TrustedProxies: proxies})
	require.NoError(b, err)
	bare := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	serve := func(h http.Handler) func(*testing.B) {
		return func(b *testing.B) {
			r := from("10.0.0.1:1234", "192.0.2.7")
			for b.Loop() {
				h.ServeHTTP(httptest.NewRecorder(), r)
			}
		}
	}
	b.Run("impl=sysalgo", serve(limit(bare)))
	b.Run("impl=unlimited", serve(bare))
}
