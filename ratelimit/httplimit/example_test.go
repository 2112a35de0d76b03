package httplimit_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
	"github.com/sysalgo/sysalgo/ratelimit/httplimit"
)

func ExampleMiddleware() {
	api := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "hello") })

	limiter, err := ratelimit.NewKeyed(100_000, ratelimit.Limit{Count: 2, Per: time.Hour})
	if err != nil {
		log.Fatal(err)
	}
	limit, err := httplimit.Middleware(limiter, httplimit.Config{
		TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")},
	})
	if err != nil {
		log.Fatal(err)
	}
	handler := limit(api)

	for range 3 {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest("GET", "/", nil))
		fmt.Println(w.Code, "remaining:", w.Header().Get("X-RateLimit-Remaining"))
	}
	// Output:
	// 200 remaining: 1
	// 200 remaining: 0
	// 429 remaining: 0
}

func ExampleClientKey() {
	r := httptest.NewRequest("GET", "/", nil)
	r.RemoteAddr = "10.0.0.5:40000"
	// The client wrote the first address, and the proxy added the second.
	r.Header.Set("X-Forwarded-For", "203.0.113.9, 2001:db8:1:2::77")

	fmt.Println(httplimit.ClientKey(r))
	fmt.Println(httplimit.ClientKey(r, netip.MustParsePrefix("10.0.0.0/8")))
	// Output:
	// 10.0.0.5
	// 2001:db8:1:2::/64
}

func ExampleSetHeaders() {
	h := http.Header{}
	httplimit.SetHeaders(h, ratelimit.Decision{Limit: 5, RetryAfter: 200 * time.Millisecond, ResetAfter: time.Second})
	fmt.Println("Retry-After:", h.Get("Retry-After"))
	// Output: Retry-After: 1
}
