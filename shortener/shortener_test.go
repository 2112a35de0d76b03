package shortener

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
)

const page = "https://example.com/page"

var testKey = []byte("0123456789abcdef")

func newShortener(tb testing.TB, store Store, c Config) *Shortener {
	tb.Helper()
	if c.BaseURL == "" {
		c.BaseURL = "https://sho.rt"
	}
	s, err := New(store, c)
	require.NoError(tb, err)
	return s
}

func shorten(tb testing.TB, s *Shortener, r Request) Link {
	tb.Helper()
	link, err := s.Shorten(tb.Context(), r)
	require.NoError(tb, err)
	return link
}

func requireResolves(t *testing.T, s *Shortener, links ...Link) {
	t.Helper()
	for _, want := range links {
		got, err := s.Resolve(t.Context(), want.Code)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func resolveErr(t *testing.T, s *Shortener, code string) error {
	t.Helper()
	_, err := s.Resolve(t.Context(), code)
	return err
}

func strategies(l Leaser) map[string]Strategy {
	return map[string]Strategy{"random": RandomCodes(), "md5": MD5Codes(), "hmac": HMACCodes(testKey), "counter": CounterCodes(l, testKey)}
}

// together calls f(0) to f(n-1) at once.
func together(n int, f func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { f(i) })
	}
	wg.Wait()
}

func TestLifeOfALink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newShortener(t, NewMemoryStore(), Config{})
		link := shorten(t, s, Request{URL: page})
		require.Regexp(t, `^[0-9A-Za-z]{7}$`, link.Code)
		require.Equal(t, time.Now().UTC().AddDate(5, 0, 0), link.Expires)

		time.Sleep(time.Until(link.Expires) - 1)
		requireResolves(t, s, link)
		time.Sleep(time.Nanosecond)
		require.ErrorIs(t, resolveErr(t, s, link.Code), ErrGone)

		for _, step := range []struct {
			sleep            time.Duration
			swept            int
			resolve, shorten error
		}{{defaultRetention - 1, 0, ErrGone, ErrExists}, {1, 1, ErrNotFound, nil}} {
			time.Sleep(step.sleep)
			n, err := s.Sweep(t.Context())
			require.NoError(t, err)
			require.Equal(t, step.swept, n)
			require.ErrorIs(t, resolveErr(t, s, link.Code), step.resolve)
			_, err = s.Shorten(t.Context(), Request{URL: page, Alias: link.Code})
			require.ErrorIs(t, err, step.shorten)
		}
	})
}

// TestAgainstModel drives aliases through a store that misbehaves, and compares
// every answer with a map's.
func TestAgainstModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type entry struct {
			url     string
			expires time.Time
			revoked bool
		}
		ctx, rng, model := t.Context(), rand.New(rand.NewPCG(1, 1)), map[string]entry{}
		store := &faultyStore{MemoryStore: NewMemoryStore(), confirms: true, onWrite: func() fault { return []fault{none, loseReply, repeat}[rng.IntN(3)] }}
		s := newShortener(t, store, Config{Retention: 20 * time.Second, CacheSize: 3})
		for i := range 20_000 {
			code := string("aAbBcC"[rng.IntN(6)])
			e, exists := model[code]
			var got, want error
			switch rng.IntN(12) {
			case 0, 1:
				r := Request{URL: fmt.Sprint(page, i), Alias: code, TTL: time.Duration(1+rng.IntN(30)) * time.Second}
				if _, got = s.Shorten(ctx, r); exists {
					want = ErrExists
				} else {
					model[code] = entry{url: r.URL, expires: time.Now().Add(r.TTL)}
				}
			case 2:
				if got = s.Revoke(ctx, code); exists {
					model[code] = entry{e.url, e.expires, true}
				} else {
					want = ErrNotFound
				}
			case 3, 4:
				time.Sleep(time.Duration(rng.IntN(5)) * time.Second)
				_, got = s.Sweep(ctx)
				for code, e := range model {
					if time.Since(e.expires) >= 20*time.Second {
						delete(model, code)
					}
				}
			default:
				var link Link
				switch link, got = s.Resolve(ctx, code); {
				case !exists:
					want = ErrNotFound
				case e.revoked || time.Since(e.expires) >= 0:
					want = ErrGone
				case link.URL != e.url:
					t.Fatalf("step %d: got %q, want %q", i, link.URL, e.url)
				}
			}
			if !errors.Is(got, want) {
				t.Fatalf("step %d: got %v, want %v", i, got, want)
			}
		}
	})
}

func TestRaceForAnAlias(t *testing.T) {
	for name, strategy := range strategies(NewMemoryStore()) {
		s := newShortener(t, NewMemoryStore(), Config{Strategy: strategy})
		links, errs := make([]Link, 16), make([]error, 16)
		together(16, func(i int) { links[i], errs[i] = s.Shorten(t.Context(), Request{URL: page, Alias: "sale"}) })
		winners := 0
		for i, err := range errs {
			if err == nil {
				winners++
				requireResolves(t, s, links[i])
			} else {
				require.ErrorIs(t, err, ErrExists)
			}
		}
		require.Equal(t, 1, winners, name)
	}
}

func TestTTLIsRoundedUp(t *testing.T) {
	s := newShortener(t, NewMemoryStore(), Config{Retention: 1<<63 - 1})
	link := shorten(t, s, Request{URL: page, TTL: 1})
	require.Equal(t, time.Millisecond, link.Expires.Sub(link.Created))
	link = shorten(t, s, Request{URL: page, TTL: 1<<63 - 1})
	require.Greater(t, link.Expires.Year(), link.Created.Year()+290)
}

func TestImpossibleCodesNeverReachTheStore(t *testing.T) {
	store := &faultyStore{MemoryStore: NewMemoryStore()}
	s := newShortener(t, store, Config{})
	for _, code := range []string{"", membersCode, "a b", "é", "a\x00", strings.Repeat("a", MaxCodeBytes+1)} {
		require.ErrorIs(t, resolveErr(t, s, code), ErrNotFound)
		require.ErrorIs(t, s.Revoke(t.Context(), code), ErrNotFound)
	}
	require.Zero(t, store.reads.Load())
}

type brokenLimiter struct{}

func (brokenLimiter) Take(context.Context, string, int64) (ratelimit.Decision, error) {
	return ratelimit.Decision{}, errDown
}

func TestLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		perMinute := func(n int64) ratelimit.Limiter {
			l, err := ratelimit.NewKeyed(100, ratelimit.Limit{Count: n, Per: time.Minute})
			require.NoError(t, err)
			return l
		}
		store := NewMemoryStore()
		s := newShortener(t, store, Config{CreateLimiter: perMinute(1), ResolveLimiter: perMinute(2)})
		_, err := s.Shorten(ctx, Request{URL: "nonsense", Client: "a"})
		require.ErrorIs(t, err, ErrInvalid) // and is not charged
		link := shorten(t, s, Request{URL: page, Client: "a"})
		shorten(t, s, Request{URL: page, Client: "b"})

		var limit *LimitError
		_, err = s.Shorten(ctx, Request{URL: page, Client: "a"})
		require.ErrorAs(t, err, &limit)
		require.Equal(t, time.Minute, limit.Decision.RetryAfter)
		require.Len(t, store.records, 2)

		_, err = s.ResolveFor(ctx, "a", "guess")
		require.ErrorIs(t, err, ErrNotFound)
		_, err = s.ResolveFor(ctx, "a", link.Code)
		require.NoError(t, err)
		_, err = s.ResolveFor(ctx, "a", link.Code)
		require.EqualError(t, err, "shortener: too many requests; try again in 30s")
		requireResolves(t, s, link, link, link)
		require.ErrorContains(t, &LimitError{ratelimit.Decision{RetryAfter: ratelimit.Never}}, "does not refill")

		s = newShortener(t, store, Config{CreateLimiter: brokenLimiter{}})
		_, err = s.Shorten(ctx, Request{URL: page})
		require.ErrorIs(t, err, errDown)
	})
}

func TestBadConfigs(t *testing.T) {
	const base = "https://sho.rt"
	for want, c := range map[string]Config{
		"BaseURL: the URL is empty":   {},
		`"sho.rt" has no scheme`:      {BaseURL: "sho.rt"},
		"has a query":                 {BaseURL: base + "/?a"},
		"TTL -1s is negative":         {BaseURL: base, TTL: -time.Second},
		"Retention -1s is negative":   {BaseURL: base, Retention: -time.Second},
		"TTL 2s is above MaxTTL 1s":   {BaseURL: base, TTL: 2 * time.Second, MaxTTL: time.Second},
		"CacheSize -1":                {BaseURL: base, CacheSize: -1},
		"CacheSize 2000000000":        {BaseURL: base, CacheSize: 2e9},
		`scheme "ftp://"`:             {BaseURL: base, Schemes: []string{"ftp://"}},
		`reserved name "*"`:           {BaseURL: base, Reserved: []string{"*"}},
		`host "https://evil.example"`: {BaseURL: base, BlockedHosts: []string{"https://evil.example"}},
		"the key has 5 bytes":         {BaseURL: base, Strategy: HMACCodes([]byte("short"))},
		"the key has 0 bytes":         {BaseURL: base, Strategy: CounterCodes(NewMemoryStore(), nil)},
		"the Leaser is nil":           {BaseURL: base, Strategy: CounterCodes(nil, testKey)},
	} {
		_, err := New(NewMemoryStore(), c)
		require.ErrorContains(t, err, want)
	}
	_, err := New(nil, Config{BaseURL: base})
	require.ErrorContains(t, err, "the store is nil")
}

func TestResolveAllocatesNothing(t *testing.T) {
	seed, code := maphash.MakeSeed(), randomCode()
	hashing := testing.AllocsPerRun(100, func() { maphash.Comparable(seed, code) }) // none, except under the purego tag
	for size, want := range map[int]float64{0: 0, 10: hashing} {
		ctx, s := t.Context(), newShortener(t, NewMemoryStore(), Config{CacheSize: size})
		link := shorten(t, s, Request{URL: page})
		requireResolves(t, s, link, link)
		require.Equal(t, want, testing.AllocsPerRun(100, func() { _, _ = s.Resolve(ctx, link.Code) }))
	}
}

func TestZeroValuesSaySo(t *testing.T) {
	ctx, s, store := t.Context(), new(Shortener), new(ShardedStore)
	_, _, listErr := s.List(ctx, "", "", 1)
	for _, err := range []error{
		errOf(s.Shorten(ctx, Request{URL: page})), errOf(s.Resolve(ctx, "a")), errOf(s.ResolveFor(ctx, "", "a")), errOf(s.Inspect(ctx, "a")),
		errOf(s.Update(ctx, "a", Change{URL: page})), s.Revoke(ctx, "a"), errOf(s.Sweep(ctx)), listErr,
	} {
		require.ErrorContains(t, err, "the zero Shortener")
	}
	require.PanicsWithError(t, errZeroShortener.Error(), func() { s.ShortURL("a") })
	for _, err := range []error{
		errOf(store.Get(ctx, "a")), store.Create(ctx, Record{}), store.Swap(ctx, 0, Record{}), errOf(store.List(ctx, "", Link{}, 1)),
		errOf(store.Sweep(ctx, time.Now())), errOf(Copy(ctx, NewMemoryStore(), store)),
	} {
		require.ErrorContains(t, err, "the zero ShardedStore")
	}
}

func errOf[T any](_ T, err error) error { return err }
