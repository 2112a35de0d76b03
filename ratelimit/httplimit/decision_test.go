package httplimit

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// fixed is a limiter that always gives one decision.
type fixed ratelimit.Decision

func (d fixed) Take(context.Context, string, int64) (ratelimit.Decision, error) {
	return ratelimit.Decision(d), nil
}

func nested(t *testing.T, c Config, limiters ...ratelimit.Limiter) func(http.Handler) http.Handler {
	return func(h http.Handler) http.Handler {
		for i := range limiters {
			limit, err := Middleware(limiters[len(limiters)-1-i], c)
			require.NoError(t, err)
			h = limit(h)
		}
		return h
	}
}

func TestHeadersDescribeTheTightestLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		get := func(limiters ...ratelimit.Limiter) string {
			return behind(nested(t, Config{}, limiters...))("1.2.3.4:1", "")
		}
		hourly := func() ratelimit.Limiter { return keyed(t, 1, time.Hour) }
		const want = "200 1|0|3600| hello"
		require.Equal(t, want, get(hourly(), keyed(t, 100, time.Minute)))
		require.Equal(t, want, get(keyed(t, 100, time.Minute), hourly(), keyed(t, 5, time.Minute)))
		require.Equal(t, want, get(hourly(), keyed(t, 1, time.Second)), "of two that are empty, the slower")
		require.Equal(t, want, get(keyed(t, 1, time.Second), hourly()))
		require.Equal(t, want, get(hourly(), fixed{OK: true}), "a limiter that does not know")
		require.Equal(t, want, get(fixed{OK: true}, hourly()))
		require.Equal(t, "429 9|2|5|3 Too Many Requests\n",
			get(hourly(), fixed{Limit: 9, Remaining: 2, RetryAfter: 3 * time.Second, ResetAfter: 5 * time.Second}))
	})
}

func TestDecisionFrom(t *testing.T) {
	show := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d, ok := DecisionFrom(r.Context())
		fmt.Fprint(w, ok, d.OK, d.Remaining, " ", r.Context().Value(http.ServerContextKey))
	})
	get := func(limiters ...ratelimit.Limiter) string {
		w, ctx := httptest.NewRecorder(), context.WithValue(t.Context(), http.ServerContextKey, "kept")
		nested(t, Config{Refused: show}, limiters...)(show).ServeHTTP(w, httptest.NewRequestWithContext(ctx, "GET", "/", nil))
		return w.Body.String()
	}
	require.Equal(t, "false false 0 kept", get())
	require.Equal(t, "true true 3 kept", get(fixed{OK: true, Limit: 9, Remaining: 3}, fixed{OK: true, Limit: 9, Remaining: 4}))
	require.Equal(t, "true false 1 kept", get(fixed{Limit: 9, Remaining: 1}))
}

func TestCallerStillSeesRouteAndUpload(t *testing.T) {
	for _, end := range []func(){func() {}, func() { panic(http.ErrAbortHandler) }} {
		mux := http.NewServeMux()
		mux.HandleFunc("POST /files/{name}", func(_ http.ResponseWriter, r *http.Request) {
			require.NoError(t, r.ParseMultipartForm(1<<10))
			end()
		})
		r := httptest.NewRequest("POST", "/files/a", strings.NewReader("--b--\r\n"))
		r.Header.Set("Content-Type", "multipart/form-data; boundary=b")
		func() {
			defer func() { _ = recover() }()
			nested(t, Config{}, fixed{OK: true}, fixed{OK: true})(mux).ServeHTTP(httptest.NewRecorder(), r)
		}()
		require.Equal(t, "POST /files/{name}", r.Pattern)
		require.NotNil(t, r.MultipartForm)
	}
}

func TestAnInnerRefusalRefundsTheOuterLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		daily, err := ratelimit.NewQuota(10, 100, ratelimit.Day, time.UTC)
		require.NoError(t, err)
		left := func(l ratelimit.Limiter) int64 {
			d, err := l.Take(t.Context(), "1.2.3.4", 0)
			require.NoError(t, err)
			return d.Remaining
		}
		hourly := keyed(t, 50, time.Hour)
		get := behind(nested(t, Config{}, daily, fixed{OK: true}, hourly, keyed(t, 2, time.Minute)))
		for range 100 {
			get("1.2.3.4:1", "")
		}
		require.Equal(t, []int64{98, 48}, []int64{left(daily), left(hourly)})

		inner := nested(t, Config{}, keyed(t, 1, time.Minute))(http.NotFoundHandler())
		behind(func(http.Handler) http.Handler {
			return nested(t, Config{}, daily)(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				for range 3 {
					inner.ServeHTTP(w, r)
				}
			}))
		})("1.2.3.4:1", "")
		require.EqualValues(t, 97, left(daily), "a batch that was partly served is paid for")
	})
}

// An awayLimiter admits without charging, as a shared limiter may while its server is away.
type awayLimiter struct{ *ratelimit.Keyed }

func (awayLimiter) Take(context.Context, string, int64) (ratelimit.Decision, error) {
	return ratelimit.Decision{OK: true}, nil
}

func TestWhatWasNotChargedIsNotRefunded(t *testing.T) {
	const client = "192.0.2.1" // that of httptest's requests
	var limits [2]*ratelimit.Keyed
	for i := range limits {
		k, err := ratelimit.NewKeyed(1, ratelimit.Limit{Burst: 1})
		require.NoError(t, err)
		require.NoError(t, k.Adjust(t.Context(), client, 1))
		limits[i] = k
	}
	outer, err := Middleware(awayLimiter{limits[0]}, Config{})
	require.NoError(t, err)
	inner, err := Middleware(limits[1], Config{})
	require.NoError(t, err)
	w := httptest.NewRecorder()
	outer(inner(http.NotFoundHandler())).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/", nil))
	require.Equal(t, http.StatusTooManyRequests, w.Code)
	require.Equal(t, 1, limits[0].Len(), "the client is still in debt")
}
