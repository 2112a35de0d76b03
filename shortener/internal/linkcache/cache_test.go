package linkcache

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// What a Shortener promises of its cache is tested in its own package.

var errMissing = errors.New("missing")

// newCache returns a cache whose links are strings that never expire.
func newCache(size int, ttl time.Duration, load func(code string) (string, error)) *Cache[string] {
	return New(Source[string]{
		Load:     func(_ context.Context, code string) (string, error) { return load(code) },
		Expires:  func(string) time.Time { return time.Now().Add(time.Hour) },
		IsAbsent: func(err error) bool { return errors.Is(err, errMissing) },
	}, size, ttl)
}

func echo(code string) (string, error) { return code, nil }

func TestMemoryIsBounded(t *testing.T) {
	c := newCache(10, time.Hour, echo)
	for i := range 1000 {
		_, _ = c.Get(t.Context(), fmt.Sprint(i))
	}
	require.Equal(t, 10, c.entries.EstimatedSize())
	require.Empty(t, c.reads)
}

func TestNoRequestIsKeptAlive(t *testing.T) {
	c, request := newCache(1, time.Hour, echo), "code?a-long-query"
	_, _ = c.Get(t.Context(), request[:4])
	require.Equal(t, 1, c.entries.EstimatedSize())
	for code, e := range c.entries.All() {
		require.NotSame(t, unsafe.StringData(request), unsafe.StringData(code))
		require.NotSame(t, unsafe.StringData(request), unsafe.StringData(e.link))
	}
}

func TestLinkThatHasGoneIsDropped(t *testing.T) {
	var answer error
	c := newCache(1, 0, func(code string) (string, error) { return code, answer })
	for _, step := range []struct {
		answer error
		held   int
	}{{nil, 1}, {errMissing, 0}} {
		answer = step.answer
		_, err := c.Get(t.Context(), "a")
		require.Equal(t, answer, err)
		require.Equal(t, step.held, c.entries.EstimatedSize())
	}
}

func TestPanicStrandsNobody(t *testing.T) {
	c := newCache(1, time.Hour, func(string) (string, error) { panic("in the store") })
	require.Panics(t, func() { _, _ = c.Get(t.Context(), "a") })
	require.Empty(t, c.reads)
	require.Zero(t, c.entries.EstimatedSize())
}
