package shortener

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// twoServers returns a server with a cache and another without, on one store.
func twoServers(t *testing.T, c Config) (cached, other *Shortener, store *faultyStore) {
	t.Helper()
	store = &faultyStore{MemoryStore: NewMemoryStore()}
	other = newShortener(t, store.MemoryStore, c)
	c.CacheSize = 100
	return newShortener(t, store, c), other, store
}

func TestCrawlDoesNotFlushTheCache(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, other, store := twoServers(t, Config{})
		links := shortenMany(t, other, 550)
		hot, crawl := links[:50], links[50:]
		for range 10 {
			requireResolves(t, s, hot...)
		}
		require.EqualValues(t, len(hot), store.reads.Load())
		requireResolves(t, s, crawl...)
		store.reads.Store(0)
		requireResolves(t, s, hot...)
		require.Less(t, int(store.reads.Load()), len(hot)/2) // by recency alone, all would be lost
	})
}

func TestCacheLag(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, other, _ := twoServers(t, Config{})
		here, there := shorten(t, s, Request{URL: page}), shorten(t, s, Request{URL: page})
		brief := shorten(t, s, Request{URL: page, TTL: time.Second})
		requireResolves(t, s, here, here, there, there, brief, brief)

		require.NoError(t, s.Revoke(t.Context(), here.Code))
		require.ErrorIs(t, resolveErr(t, s, here.Code), ErrGone)
		require.NoError(t, other.Revoke(t.Context(), there.Code))
		time.Sleep(time.Second)
		require.ErrorIs(t, resolveErr(t, s, brief.Code), ErrGone)
		requireResolves(t, s, there)
		time.Sleep(defaultCacheTTL - time.Second)
		require.ErrorIs(t, resolveErr(t, s, there.Code), ErrGone)
	})
}

func TestCachedLinkThatWasExtendedElsewhere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, other, _ := twoServers(t, Config{Strategy: MD5Codes(), TTL: 2 * time.Second})
		link := shorten(t, s, Request{URL: page})
		requireResolves(t, s, link, link)
		time.Sleep(time.Second)
		link = shorten(t, other, Request{URL: page})
		time.Sleep(time.Second)
		requireResolves(t, s, link)
	})
}

func TestConcurrentMissesShareARead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, other, store := twoServers(t, Config{})
		link := shorten(t, other, Request{URL: page})
		store.replyDelay = time.Millisecond
		for _, c := range []struct {
			code  string
			read  fault
			want  error
			reads int64
		}{{link.Code, fail, errDown, 1}, {link.Code, none, nil, 1}, {"unknown", none, ErrNotFound, 2}} {
			store.onRead = always(c.read)
			store.reads.Store(0)
			errs := make([]error, 50)
			together(50, func(i int) { errs[i] = resolveErr(t, s, c.code) })
			for _, err := range errs {
				require.ErrorIs(t, err, c.want)
			}
			require.Equal(t, c.reads, store.reads.Load())
		}
	})
}

func TestSlowReadDoesNotHideANewLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, other, store := twoServers(t, Config{})
		store.replyDelay = time.Second
		go func() { _ = resolveErr(t, s, "new") }()
		synctest.Wait()
		requireResolves(t, s, shorten(t, other, Request{URL: page, Alias: "new"}))
	})
}

func TestSlowReadDoesNotReviveALink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, other, store := twoServers(t, Config{})
		link := shorten(t, other, Request{URL: page})
		store.replyDelay = time.Second
		go func() {
			time.Sleep(time.Second / 2) // so that it reads before the swap, and returns after
			_ = resolveErr(t, s, link.Code)
		}()
		require.NoError(t, s.Revoke(t.Context(), link.Code))
		time.Sleep(time.Second)
		require.ErrorIs(t, resolveErr(t, s, link.Code), ErrGone)
	})
}

func TestOneCallerGivesUp(t *testing.T) {
	for quitter := range 2 {
		synctest.Test(t, func(t *testing.T) {
			s, other, store := twoServers(t, Config{})
			link := shorten(t, other, Request{URL: page})
			store.replyDelay = time.Second
			var errs [2]error
			together(2, func(i int) {
				time.Sleep(time.Duration(i))
				timeout := time.Hour
				if i == quitter {
					timeout = time.Millisecond
				}
				ctx, cancel := context.WithTimeout(t.Context(), timeout)
				defer cancel()
				_, errs[i] = s.Resolve(ctx, link.Code)
			})
			requireFailure(t, errs[quitter], context.DeadlineExceeded)
			require.NoError(t, errs[1-quitter])
		})
	}
}

func echo(_ context.Context, code string) (Link, error) { return Link{Code: code}, nil }

func TestCacheIsBounded(t *testing.T) {
	c := newCache(echo, 10, time.Hour)
	for i := range 1000 {
		_, _ = c.get(t.Context(), fmt.Sprint(i))
	}
	require.Equal(t, 10, c.entries.EstimatedSize())
	require.Empty(t, c.reads)
}

func TestNoRequestIsKeptAlive(t *testing.T) {
	c, request := newCache(echo, 1, time.Hour), "code?a-long-query"
	_, _ = c.get(t.Context(), request[:4])
	require.Equal(t, 1, c.entries.EstimatedSize())
	for code, e := range c.entries.All() {
		require.NotSame(t, unsafe.StringData(request), unsafe.StringData(code))
		require.NotSame(t, unsafe.StringData(request), unsafe.StringData(e.link.Code))
	}
}

func TestLinkThatHasGoneIsDropped(t *testing.T) {
	var answer error
	c := newCache(func(context.Context, string) (Link, error) { return Link{}, answer }, 1, 0)
	for _, step := range []struct {
		answer error
		held   int
	}{{nil, 1}, {ErrGone, 0}} {
		answer = step.answer
		_, err := c.get(t.Context(), "a")
		require.Equal(t, answer, err)
		require.Equal(t, step.held, c.entries.EstimatedSize())
	}
}

func TestPanicStrandsNobody(t *testing.T) {
	c := newCache(func(context.Context, string) (Link, error) { panic("in the store") }, 1, time.Hour)
	require.Panics(t, func() { _, _ = c.get(t.Context(), "a") })
	require.Empty(t, c.reads)
	require.Zero(t, c.entries.EstimatedSize())
}
