package httplimit

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
)

func twoAtFiveASecond(t *testing.T) ratelimit.Limiter {
	k, err := ratelimit.NewKeyed(100, ratelimit.Limit{Count: 5, Per: time.Second, Burst: 2})
	require.NoError(t, err)
	return k
}

// site returns a function that sends a request through the middleware, and
// gives the status, the headers and the body.
func site(t *testing.T, l ratelimit.Limiter, c Config) func(peer, query string, forwarded ...string) string {
	limit, err := Middleware(l, c)
	require.NoError(t, err)
	return behind(limit)
}

func behind(limit func(http.Handler) http.Handler) func(peer, query string, forwarded ...string) string {
	h := limit(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }))
	return func(peer, query string, forwarded ...string) string {
		w, r := httptest.NewRecorder(), httptest.NewRequest("GET", "/?"+query, nil)
		r.RemoteAddr, r.Header["X-Forwarded-For"] = peer, forwarded
		h.ServeHTTP(w, r)
		return fmt.Sprint(w.Code, " ", summary(w.Header()), " ", w.Body)
	}
}

func TestMiddleware(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		get := site(t, twoAtFiveASecond(t), Config{TrustedProxies: proxies})
		require.Equal(t, "200 2|1|1| hello", get("1.2.3.4:1", ""))
		require.Equal(t, "200 2|0|1| hello", get("10.0.0.1:1", "", "1.2.3.4"))
		require.Equal(t, "429 2|0|1|1 Too Many Requests\n", get("[::ffff:1.2.3.4]:2", "", "9.9.9.9"))
		require.Equal(t, "200 2|1|1| hello", get("1.2.3.5:1", ""))
		time.Sleep(200 * time.Millisecond)
		require.Equal(t, "200 2|0|1| hello", get("1.2.3.4:1", ""))
	})
}

func TestKeyCostAndRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		get := site(t, twoAtFiveASecond(t), Config{
			Key: func(r *http.Request) string { return r.FormValue("user") },
			Cost: func(r *http.Request) int64 {
				n, _ := strconv.ParseInt(r.FormValue("n"), 10, 64)
				return n
			},
			Refused: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }),
		})
		require.Equal(t, "200 2|0|1| hello", get("1.1.1.1:1", "user=1.2.3.4&n=2"))
		require.Equal(t, "418 2|0|1|1 ", get("2.2.2.2:1", "user=1.2.3.4&n=1"))
		require.Equal(t, "200 2|1|1| hello", get("1.2.3.4:1", "n=1"), "the address is not the user of that name")
		require.Equal(t, "200 2|1|1| hello", get("1.2.3.5:1", "n=1"))
		require.Equal(t, "418 ||| ", get("1.2.3.4:1", "n=3"))
		require.Equal(t, "503 ||| Service Unavailable\n", get("1.2.3.4:1", "n=-1"))
	})
}

type broken struct{}

func (broken) Take(context.Context, string, int64) (ratelimit.Decision, error) {
	return ratelimit.Decision{OK: true}, errors.New("private detail")
}

func TestFailed(t *testing.T) {
	require.Equal(t, "503 ||| Service Unavailable\n", site(t, broken{}, Config{})("1.2.3.4:1", ""))
	failed := func(w http.ResponseWriter, _ *http.Request, err error) { http.Error(w, err.Error(), 500) }
	require.Equal(t, "500 ||| private detail\n", site(t, broken{}, Config{Failed: failed})("1.2.3.4:1", ""))
}

func TestBadConfig(t *testing.T) {
	_, err := Middleware(nil, Config{})
	require.ErrorContains(t, err, "nil")
	_, err = Middleware(broken{}, Config{TrustedProxies: []netip.Prefix{proxies[0], {}}})
	require.ErrorContains(t, err, "TrustedProxies[1]")
}

func keyed(t *testing.T, count int64, per time.Duration) *ratelimit.Keyed {
	k, err := ratelimit.NewKeyed(1000, ratelimit.Limit{Count: count, Per: per})
	require.NoError(t, err)
	return k
}

func TestChoose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plans := map[string]ratelimit.Limiter{
			"free": keyed(t, 1, time.Minute), "paid": keyed(t, 60, time.Minute), "mistaken": (*ratelimit.Keyed)(nil),
		}
		choose := func(r *http.Request) ratelimit.Limiter { return plans[r.FormValue("plan")] }
		get := site(t, nil, Config{Choose: choose})
		require.Equal(t, "200 1|0|60| hello", get("1.2.3.4:1", "plan=free"))
		require.Equal(t, "429 1|0|60|60 Too Many Requests\n", get("1.2.3.4:1", "plan=free"))
		require.Equal(t, "200 60|59|1| hello", get("1.2.3.4:1", "plan=paid"))
		require.Equal(t, "200 ||| hello", get("1.2.3.4:1", "plan=staff"))
		require.Equal(t, "503 ||| Service Unavailable\n", get("1.2.3.4:1", "plan=mistaken"))
		require.Equal(t, "200 ||| hello", site(t, broken{}, Config{Choose: choose})("1.2.3.4:1", "plan=staff"))
	})
}

func TestTrustUnixSocket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		get := site(t, keyed(t, 9, time.Second), Config{TrustUnixSocket: true, TrustedProxies: proxies})
		require.Equal(t, "200 9|8|1| hello", get("@", "", "1.1.1.1"))
		require.Equal(t, "200 9|8|1| hello", get("", "", "1.1.1.1, 2.2.2.2, 10.0.0.1"))
		require.Equal(t, "200 9|7|1| hello", get("2.2.2.2:1", "", "3.3.3.3"), "a peer with an address is not trusted for it")
		require.Equal(t, "200 9|8|1| hello", get("@", "", "junk"))
		require.Equal(t, "200 9|7|1| hello", get("@", ""))
	})
}

func TestMaxWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		get := site(t, keyed(t, 1, time.Second), Config{MaxWait: 2 * time.Second})
		one := func() string { return get("1.2.3.4:1", "") }
		require.Equal(t, []string{"200 1|0|1| hello at 0s", "200 1|0|2| hello at 1s", "200 1|0|1| hello at 2s", "429 1|0|3|3 Too Many Requests\n at 0s"},
			together(one, one, one, one))
	})
}

func TestAClientThatLeavesGivesItsTurnBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		outer := keyed(t, 10, 24*time.Hour)
		h := nested(t, Config{MaxWait: time.Hour}, outer, keyed(t, 1, time.Minute))(http.NotFoundHandler())
		get := func(ctx context.Context) func() string {
			return func() string {
				w := httptest.NewRecorder()
				h.ServeHTTP(w, httptest.NewRequestWithContext(ctx, "GET", "/", nil))
				return strconv.Itoa(w.Code)
			}
		}
		leaving, leave := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, leave)
		hurried, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		require.Equal(t, []string{"404 at 0s", "429 at 0s", "503 at 1s"}, together(get(t.Context()), get(hurried), get(leaving)))
		require.Equal(t, []string{"404 at 59s"}, together(get(t.Context())))
		d, err := outer.Take(t.Context(), "192.0.2.1", 0)
		require.NoError(t, err)
		require.EqualValues(t, 8, d.Remaining)
	})
}

func TestBadWaitOrPrefix(t *testing.T) {
	for want, c := range map[string]Config{"Reserver": {MaxWait: 1}, "negative": {MaxWait: -1}, "129": {IPv6Bits: 129}, "-1": {IPv6Bits: -1}} {
		_, err := Middleware(fixed{}, c)
		require.ErrorContains(t, err, want)
	}
}

func TestOneNetworkCannotFillTheTable(t *testing.T) {
	k, err := ratelimit.NewKeyed(1000, ratelimit.Limit{Count: 2, Per: time.Hour})
	require.NoError(t, err)
	get := site(t, k, Config{})
	for i := 0; i < 100_000; i += 25 {
		get(fmt.Sprintf("[2001:db8:%x:%x::1]:1", i>>16, i&0xffff), "")
	}
	require.Contains(t, get("1.2.3.4:1", ""), "hello")
	require.Equal(t, "2001:db8:1::/48", (&Config{IPv6Bits: 48}).ClientKey(from("[2001:db8:1:ffff::1]:1")))
}

func TestUnlimitedHasNoHeaders(t *testing.T) {
	k, err := ratelimit.NewKeyed(1, ratelimit.Unlimited)
	require.NoError(t, err)
	require.Equal(t, "200 ||| hello", site(t, k, Config{})("1.2.3.4:1", ""))
}
