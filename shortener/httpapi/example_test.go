package httpapi_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/httpapi"
	"github.com/sysalgo/sysalgo/shortener/visits"
)

func Example() {
	links, err := shortener.New(shortener.NewMemoryStore(), shortener.Config{BaseURL: "https://sho.rt"})
	if err != nil {
		log.Fatal(err)
	}
	var stats visits.Stats
	config := httpapi.Config{TrustCallers: true, OnVisit: func(_ *http.Request, l shortener.Link) {
		stats.Record(visits.Visit{Code: l.Code})
	}}
	mux := http.NewServeMux()
	mux.Handle("/", httpapi.Redirects(links, config))
	mux.Handle("/api/", httpapi.API(links, config)) // wrap this one in your login

	body := strings.NewReader(`{"url": "https://go.dev/doc/", "alias": "docs"}`)
	mux.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest("POST", "/api/links", body))
	w := httptest.NewRecorder()
	mux.ServeHTTP(w, httptest.NewRequest("GET", "/docs", nil))

	summary, _ := stats.Get("docs")
	fmt.Println(w.Code, w.Header().Get("Location"), summary.Visits)
	// Output: 302 https://go.dev/doc/ 1
}

// Each user manages only their own links.
func ExampleAPI() {
	links, err := shortener.New(shortener.NewMemoryStore(), shortener.Config{BaseURL: "https://sho.rt"})
	if err != nil {
		log.Fatal(err)
	}
	userOf := func(r *http.Request) string { return r.Header.Get("X-User") } // as a login proxy sets it
	config := httpapi.Config{Owner: func(r *http.Request) string {
		return userOf(r) // your own login
	}}
	mux := http.NewServeMux()
	mux.Handle("/", httpapi.Redirects(links, config))
	mux.Handle("/api/", httpapi.API(links, config))

	send := func(user, method, path, body string) {
		w, r := httptest.NewRecorder(), httptest.NewRequest(method, path, strings.NewReader(body))
		r.Header.Set("X-User", user)
		mux.ServeHTTP(w, r)
		fmt.Println(user, method, w.Code)
	}
	send("ann", "POST", "/api/links", `{"url": "https://go.dev/doc/", "alias": "docs"}`)
	send("bob", "DELETE", "/api/links/docs", "")
	send("ann", "DELETE", "/api/links/docs", "")
	// Output:
	// ann POST 201
	// bob DELETE 404
	// ann DELETE 204
}
