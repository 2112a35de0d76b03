package shortener_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
	"github.com/sysalgo/sysalgo/shortener"
)

func ExampleShortener() {
	ctx := context.Background()
	s, err := shortener.New(shortener.NewMemoryStore(), shortener.Config{BaseURL: "https://sho.rt"})
	if err != nil {
		log.Fatal(err)
	}
	link, err := s.Shorten(ctx, shortener.Request{URL: "https://münchen.de/straße", Alias: "munich"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.ShortURL(link.Code), link.URL)

	if err := s.Revoke(ctx, "munich"); err != nil {
		log.Fatal(err)
	}
	_, err = s.Resolve(ctx, "munich")
	fmt.Println(errors.Is(err, shortener.ErrGone))
	// Output:
	// https://sho.rt/munich https://xn--mnchen-3ya.de/stra%C3%9Fe
	// true
}

// An owner finds its links, and corrects one.
func ExampleShortener_Update() {
	ctx := context.Background()
	s, err := shortener.New(shortener.NewMemoryStore(), shortener.Config{BaseURL: "https://sho.rt"})
	if err != nil {
		log.Fatal(err)
	}
	_, err = s.Shorten(ctx, shortener.Request{URL: "https://go.dev/dco/", Alias: "docs", Owner: "ann"})
	if err != nil {
		log.Fatal(err)
	}
	_, err = s.Update(ctx, "docs", shortener.Change{URL: "https://go.dev/doc/"})
	if err != nil {
		log.Fatal(err)
	}
	page, next, err := s.List(ctx, "ann", "", 50)
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range page {
		fmt.Println(r.Code, r.URL)
	}
	fmt.Println("more:", next != "")
	// Output:
	// docs https://go.dev/doc/
	// more: false
}

// A public service refuses some hosts, and limits each client.
func ExampleConfig() {
	limiter, err := ratelimit.NewKeyed(100_000, ratelimit.Limit{Count: 1, Per: time.Hour})
	if err != nil {
		log.Fatal(err)
	}
	s, err := shortener.New(shortener.NewMemoryStore(), shortener.Config{
		BaseURL:       "https://sho.rt",
		BlockedHosts:  []string{"evil.example"},
		CreateLimiter: limiter,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, url := range []string{"https://www.EVIL.example/", "https://go.dev/", "https://go.dev/doc/"} {
		_, err := s.Shorten(context.Background(), shortener.Request{URL: url, Client: "192.0.2.1"})
		if limit, ok := errors.AsType[*shortener.LimitError](err); ok {
			fmt.Println("wait", limit.Decision.RetryAfter.Round(time.Hour))
		} else if err != nil {
			fmt.Println(err)
		}
	}
	// Output:
	// shortener: invalid request: host "www.evil.example" is blocked
	// wait 1h0m0s
}

// Two editors read one link. The second to save is told that it has changed.
func ExampleChange() {
	ctx := context.Background()
	s, err := shortener.New(shortener.NewMemoryStore(), shortener.Config{BaseURL: "https://sho.rt"})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := s.Shorten(ctx, shortener.Request{URL: "https://go.dev/", Alias: "docs"}); err != nil {
		log.Fatal(err)
	}
	seen, err := s.Inspect(ctx, "docs")
	if err != nil {
		log.Fatal(err)
	}
	for _, url := range []string{"https://go.dev/doc/", "https://pkg.go.dev/"} {
		_, err := s.Update(ctx, "docs", shortener.Change{URL: url, IfRevision: seen.Revision})
		fmt.Println(url, "conflict:", errors.Is(err, shortener.ErrConflict))
	}
	// Output:
	// https://go.dev/doc/ conflict: false
	// https://pkg.go.dev/ conflict: true
}

func ExampleBlocklist() {
	feed := strings.NewReader("# phishing pages\nhttps://files.example/login.html\n")
	blocklist, err := shortener.ReadBlocklist(feed)
	if err != nil {
		log.Fatal(err)
	}
	s, err := shortener.New(shortener.NewMemoryStore(), shortener.Config{BaseURL: "https://sho.rt", Blocklist: blocklist})
	if err != nil {
		log.Fatal(err)
	}
	_, err = s.Shorten(context.Background(), shortener.Request{URL: "https://FILES.example/login.html#top"})
	fmt.Println(err)
	// Output: shortener: invalid request: URL "https://FILES.example/login.html#top" is on the blocklist
}

// A test can look at the records that the code under test has stored.
func ExampleMemoryStore() {
	ctx, store := context.Background(), shortener.NewMemoryStore()
	s, err := shortener.New(store, shortener.Config{BaseURL: "https://sho.rt"})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := s.Shorten(ctx, shortener.Request{URL: "https://go.dev/", Alias: "go", TTL: time.Hour}); err != nil {
		log.Fatal(err)
	}
	for r, err := range store.All(ctx) {
		fmt.Println(r.Code, r.URL, r.Expires.Sub(r.Created), err)
	}
	// Output: go https://go.dev/ 1h0m0s <nil>
}

func ExampleHMACCodes() {
	key := []byte("0123456789abcdef") // use secret random bytes
	s, err := shortener.New(shortener.NewMemoryStore(), shortener.Config{
		BaseURL:  "https://sho.rt",
		Strategy: shortener.HMACCodes(key),
	})
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		link, err := s.Shorten(context.Background(), shortener.Request{URL: "https://example.com/page"})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(link.Code)
	}
	// Output:
	// uAXkPQK
	// uAXkPQK
}

func ExampleCounterCodes() {
	store := shortener.NewMemoryStore()
	key := []byte("0123456789abcdef") // use secret random bytes
	s, err := shortener.New(store, shortener.Config{
		BaseURL:  "https://sho.rt",
		Strategy: shortener.CounterCodes(store, key),
	})
	if err != nil {
		log.Fatal(err)
	}
	for n := range 3 {
		link, err := s.Shorten(context.Background(), shortener.Request{URL: "https://go.dev/"})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(n, link.Code)
	}
	// Output:
	// 0 DBEnDrz
	// 1 TwLA1RA
	// 2 J2qS3uI
}

func ExampleShardedStore() {
	ctx := context.Background()
	shards := []shortener.Shard{
		{Name: "a", Store: shortener.NewMemoryStore()},
		{Name: "b", Store: shortener.NewMemoryStore()},
	}
	store, err := shortener.OpenSharded(ctx, shards...)
	if err != nil {
		log.Fatal(err)
	}
	s, err := shortener.New(store, shortener.Config{BaseURL: "https://sho.rt"})
	if err != nil {
		log.Fatal(err)
	}
	for i := range 900 {
		if _, err := s.Shorten(ctx, shortener.Request{URL: "https://go.dev/", Alias: fmt.Sprint(i)}); err != nil {
			log.Fatal(err)
		}
	}

	shards = append(shards, shortener.Shard{Name: "c", Store: shortener.NewMemoryStore()})
	_, err = shortener.OpenSharded(ctx, shards...)
	fmt.Println("refused:", errors.Is(err, shortener.ErrMembers))
	moved, err := shortener.Rebalance(ctx, shards)
	fmt.Println("moved:", moved, err)
	// Output:
	// refused: true
	// moved: 301 <nil>
}

// A second Copy brings a backup up to date.
func ExampleCopy() {
	ctx := context.Background()
	live, backup := shortener.NewMemoryStore(), shortener.NewMemoryStore()
	s, err := shortener.New(live, shortener.Config{BaseURL: "https://sho.rt"})
	if err != nil {
		log.Fatal(err)
	}
	for _, url := range []string{"https://go.dev/", "https://go.dev/doc/"} {
		if _, err := s.Shorten(ctx, shortener.Request{URL: url}); err != nil {
			log.Fatal(err)
		}
		fmt.Println(shortener.Copy(ctx, backup, live))
	}
	// Output:
	// 1 <nil>
	// 2 <nil>
}
