package httplimit

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// echo answers with the status and Retry-After in the query, and dials nothing.
type echo struct{ closed bool }

func (*echo) RoundTrip(r *http.Request) (*http.Response, error) {
	q := r.URL.Query()
	status, err := strconv.Atoi(cmp.Or(q.Get("status"), "200"))
	return &http.Response{StatusCode: status, Header: http.Header{"Retry-After": q["retry"]}, Body: http.NoBody}, err
}

func (e *echo) CloseIdleConnections() { e.closed = true }

func send(ctx context.Context, rt http.RoundTripper, url string) func() string {
	return func() string {
		resp, err := rt.RoundTrip(httptest.NewRequestWithContext(ctx, "GET", url, nil))
		if err != nil {
			return "error"
		}
		return strconv.Itoa(resp.StatusCode)
	}
}

type counting struct {
	ratelimit.Limiter
	calls atomic.Int64
}

func (c *counting) Take(ctx context.Context, key string, n int64) (ratelimit.Decision, error) {
	c.calls.Add(1)
	return c.Limiter.Take(ctx, key, n)
}

func TestTransportWaitsInOrderForEachHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &counting{Limiter: keyed(t, 1, time.Second)}
		rt, ctx := Transport(l, new(echo)), t.Context()
		var calls []func() string
		var want []string
		for i := range 60 {
			calls = append(calls, send(ctx, rt, []string{"http://a.example", "https://A.example:443/x", "http://a.example:80"}[i%3]))
			want = append(want, fmt.Sprint("200 at ", time.Duration(i)*time.Second))
		}
		brief, cancel := context.WithTimeout(ctx, 1500*time.Millisecond)
		defer cancel()
		calls = append(calls, send(ctx, rt, "http://b.example"), send(ctx, rt, "http://a.example:81"), send(brief, rt, "http://a.example"))
		require.Equal(t, append(want, "200 at 0s", "200 at 0s", "error at 1.5s"), together(calls...))
		require.Less(t, l.calls.Load(), int64(3*len(calls)), "only the first in line asks")
	})
}

func TestTransportHonoursRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rt, ctx := Transport(keyed(t, 1, time.Second), new(echo)), t.Context()
		plain := send(ctx, rt, "http://a.example")
		require.Equal(t, []string{"200 at 0s", "429 at 1s", "200 at 31s", "200 at 32s", "200 at 0s"},
			together(send(ctx, rt, "http://a.example?retry=99"), send(ctx, rt, "http://a.example?status=429&retry=30"),
				plain, plain, send(ctx, rt, "http://b.example")))

		// Other hosts come and go, and the pause is kept.
		send(ctx, rt, "http://paused.example?status=503&retry=60")()
		for i := range 500 {
			send(ctx, rt, fmt.Sprintf("http://%d.example", i))()
		}
		require.Less(t, len(rt.(*transport).hosts), 100)
		brief, cancel := context.WithTimeout(ctx, 59*time.Second)
		defer cancel()
		require.Equal(t, []string{"error at 0s", "200 at 1m0s", "error at 0s"},
			together(send(brief, rt, "http://paused.example"), send(ctx, rt, "http://paused.example"), send(brief, rt, "http://paused.example")))
	})
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // the clock starts in 2000
		for value, want := range map[string]time.Duration{
			"": 0, "soon": 0, "-5": 0, "120": 2 * time.Minute, "99999999999999999999999": maxPause, strings.Repeat("9", 400): maxPause,
			"2.0": 2 * time.Second, "0.25": time.Second / 4, "1.2.3": 0, "1e3": 0, "NaN": 0, "99999999999999999999999 bottles": 0,
			"Sat, 01 Jan 2000 00:01:00 GMT": time.Minute, "Fri, 31 Dec 1999 23:59:00 GMT": 0, "Fri, 31 Dec 9999 23:59:00 GMT": maxPause,
		} {
			require.Equal(t, want, retryAfter(http.Header{"Retry-After": {value}}), value)
		}
		require.Equal(t, 5*time.Second, retryAfter(http.Header{
			"Date": {"Fri, 31 Dec 1999 23:00:00 GMT"}, "Retry-After": {"Fri, 31 Dec 1999 23:00:05 GMT"},
		}))
	})
}

func FuzzRetryAfter(f *testing.F) {
	f.Add("9223372037", "")
	f.Add("Sat, 01 Jan 2000 00:01:00 GMT", "Sunday, 06-Nov-94 08:49:37 GMT")
	f.Fuzz(func(t *testing.T, value, date string) {
		if d := retryAfter(http.Header{"Retry-After": {value}, "Date": {date}}); d < 0 || d > maxPause {
			t.Fatal(d)
		}
	})
}

type body struct {
	io.Reader
	closed bool
}

func (b *body) Close() error { b.closed = true; return nil }

func TestTransportKeepsTheContract(t *testing.T) {
	for want, l := range map[string]ratelimit.Limiter{"private detail": broken{}, "limiter is nil": nil} {
		b := new(body)
		_, err := Transport(l, new(echo)).RoundTrip(httptest.NewRequest("POST", "http://a.example", b))
		require.ErrorContains(t, err, want)
		require.True(t, b.closed)
	}
	next := new(echo)
	(&http.Client{Transport: Transport(broken{}, next)}).CloseIdleConnections()
	require.True(t, next.closed)
}

func TestWhichResponsesPauseAHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for status, pauses := range map[int]bool{200: false, 302: true, 304: false, 404: false, 413: false, 429: true, 500: false, 503: true} {
			rt := Transport(fixed{OK: true}, new(echo))
			send(t.Context(), rt, fmt.Sprint("http://a.example?retry=2&status=", status))()
			require.Equal(t, pauses, together(send(t.Context(), rt, "http://a.example"))[0] == "200 at 2s", status)
		}
	})
}

func TestAnEarlyFailureIsATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, first := range []string{"http://a.example", "http://a.example?status=429&retry=7200"} {
			client := &http.Client{Transport: Transport(keyed(t, 1, time.Hour), new(echo)), Timeout: time.Second}
			send(t.Context(), client.Transport, first)()
			_, err := client.Get("http://a.example")
			require.True(t, os.IsTimeout(err), err)
			require.ErrorIs(t, err, context.DeadlineExceeded)
		}
	})
}
