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
	// 2001:db8:1::/56
}

func ExampleSetHeaders() {
	h := http.Header{}
	httplimit.SetHeaders(h, ratelimit.Decision{Limit: 5, RetryAfter: 200 * time.Millisecond, ResetAfter: time.Second})
	fmt.Println("Retry-After:", h.Get("Retry-After"))
	// Output: Retry-After: 1
}

// Each plan has its own limiter, and the handler can see what is left.
func ExampleDecisionFrom() {
	free, err := ratelimit.NewQuota(100_000, 1000, ratelimit.Day, time.UTC)
	if err != nil {
		log.Fatal(err)
	}
	planOf := map[string]ratelimit.Limiter{"alice": free, "operator": nil}
	user := func(*http.Request) string { return "alice" } // as your authentication found

	limit, err := httplimit.Middleware(nil, httplimit.Config{
		Key:    user,
		Choose: func(r *http.Request) ratelimit.Limiter { return planOf[user(r)] },
	})
	if err != nil {
		log.Fatal(err)
	}
	handler := limit(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if d, ok := httplimit.DecisionFrom(r.Context()); ok {
			fmt.Println(d.Remaining, "of", d.Limit, "left today")
		}
	}))
	handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest("GET", "/", nil))
	// Output: 999 of 1000 left today
}

// Each client is served 100 times a second at most, and may have 20 requests waiting.
func ExampleQueue() {
	api := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "hello") })

	lines, err := ratelimit.NewKeyedLeaky(100_000, ratelimit.LeakyConfig{Count: 100, Per: time.Second, Capacity: 20})
	if err != nil {
		log.Fatal(err)
	}
	queue, err := httplimit.Queue(lines, httplimit.Config{})
	if err != nil {
		log.Fatal(err)
	}
	handler := queue(api)

	start := time.Now()
	for range 3 {
		handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest("GET", "/", nil))
	}
	fmt.Println("at least 20 ms:", time.Since(start) >= 20*time.Millisecond)
	// Output: at least 20 ms: true
}

// A crawler sends each host 100 requests a second at most.
func ExampleTransport() {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()

	hosts, err := ratelimit.NewKeyed(10_000, ratelimit.Limit{Count: 100, Per: time.Second, Burst: 1})
	if err != nil {
		log.Fatal(err)
	}
	client := &http.Client{Transport: httplimit.Transport(hosts, nil)}

	start := time.Now()
	for range 3 {
		resp, err := client.Get(server.URL)
		if err != nil {
			log.Fatal(err)
		}
		resp.Body.Close()
	}
	fmt.Println("at least 20 ms:", time.Since(start) >= 20*time.Millisecond)
	// Output: at least 20 ms: true
}
