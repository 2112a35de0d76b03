package shortener

import (
	"fmt"
	"testing"
)

func BenchmarkShorten(b *testing.B) {
	urls := make([]string, 10_000)
	for i := range urls {
		urls[i] = fmt.Sprint(page, i)
	}
	for _, name := range []string{"random", "md5", "hmac", "counter"} {
		b.Run(fmt.Sprintf("strategy=%s/impl=sysalgo", name), func(b *testing.B) {
			store := NewMemoryStore()
			s := newShortener(b, store, Config{Strategy: strategies(store)[name]})
			for i := 0; b.Loop(); i++ {
				if _, err := s.Shorten(b.Context(), Request{URL: urls[i%len(urls)]}); err != nil {
					b.Fatal(err)
				}
				if len(store.records) == len(urls) {
					store.records = nil
					store.byOwner.Clear()
				}
			}
		})
	}
}

func BenchmarkResolve(b *testing.B) {
	const n = 1000
	ctx, store := b.Context(), NewMemoryStore()
	codes, plain := make([]string, n), map[string]string{}
	for i := range codes {
		codes[i] = shorten(b, newShortener(b, store, Config{}), Request{URL: page}).Code
		plain[codes[i]] = page
	}
	for _, size := range []int{0, n} {
		b.Run(fmt.Sprintf("n=%d/cache=%d/impl=sysalgo", n, size), func(b *testing.B) {
			s := newShortener(b, store, Config{CacheSize: size})
			for i := 0; b.Loop(); i++ {
				if _, err := s.Resolve(ctx, codes[i%n]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	b.Run(fmt.Sprintf("n=%d/cache=0/impl=map", n), func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			if plain[codes[i%n]] == "" {
				b.Fatal("not found")
			}
		}
	})
}
