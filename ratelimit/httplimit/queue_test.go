package httplimit

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// together starts the calls in order, and returns the answer and time of each.
func together(calls ...func() string) []string {
	answers, start := make([]string, len(calls)), time.Now()
	var wg sync.WaitGroup
	for i, call := range calls {
		wg.Go(func() { answers[i] = fmt.Sprint(call(), " at ", time.Since(start)) })
		synctest.Wait()
	}
	wg.Wait()
	return answers
}

func TestQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lines, err := ratelimit.NewKeyedLeaky(10, ratelimit.LeakyConfig{Count: 1, Per: time.Second, Capacity: 2})
		require.NoError(t, err)
		queue, err := Queue(lines, Config{Choose: func(r *http.Request) ratelimit.Limiter {
			if r.FormValue("staff") != "" {
				return nil
			}
			return broken{}
		}})
		require.NoError(t, err)
		get := behind(queue)
		alice := func() string { return get("1.1.1.1:1", "") }
		hurried := func() string {
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			defer cancel()
			w := httptest.NewRecorder()
			queue(nil).ServeHTTP(w, (&http.Request{RemoteAddr: "1.1.1.1:1"}).WithContext(ctx))
			return fmt.Sprint(w.Code)
		}
		require.Equal(t, []string{
			"200 ||| hello at 0s", "503 at 0s", "200 ||| hello at 1s", "200 ||| hello at 2s", "429 |||1 Too Many Requests\n at 0s",
			"200 ||| hello at 0s", "200 ||| hello at 0s",
		}, together(alice, hurried, alice, alice, alice,
			func() string { return get("2.2.2.2:1", "") }, func() string { return get("1.1.1.1:1", "staff=1") }))

		_, err = Queue(nil, Config{})
		require.ErrorContains(t, err, "waiter is nil")
		_, err = Queue(lines, Config{TrustedProxies: []netip.Prefix{{}}})
		require.ErrorContains(t, err, "TrustedProxies[0]")
	})
}
