package shortener

import (
	"context"
	"fmt"
	"maps"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func shortenMany(t *testing.T, s *Shortener, n int) []Link {
	t.Helper()
	links := make([]Link, n)
	for i := range links {
		links[i] = shorten(t, s, Request{URL: fmt.Sprint(page, i)})
	}
	return links
}

func TestCopyBringsABackupUpToDate(t *testing.T) {
	for _, f := range []fault{none, loseReply, repeat} {
		synctest.Test(t, func(t *testing.T) {
			ctx, live := t.Context(), NewMemoryStore()
			backup := &faultyStore{MemoryStore: NewMemoryStore(), onWrite: always(f)}
			s := newShortener(t, live, Config{Strategy: MD5Codes()})
			links := shortenMany(t, s, 200)
			n, err := Copy(ctx, backup, live)
			require.NoError(t, err)
			require.Equal(t, 200, n)
			require.Equal(t, live.records, backup.records)

			time.Sleep(time.Hour)
			require.NoError(t, s.Revoke(ctx, links[150].Code))
			shortenMany(t, s, 100)
			shorten(t, s, Request{URL: page})
			want := maps.Clone(live.records)
			_, err = Copy(ctx, live, backup)
			require.NoError(t, err)
			require.Equal(t, want, live.records, "an old backup undoes nothing")
			_, err = Copy(ctx, backup, live)
			require.NoError(t, err)
			require.Equal(t, want, backup.records)
		})
	}
}

func TestCopyOverwritesNoLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		src, dst := NewMemoryStore(), NewMemoryStore()
		from, to := newShortener(t, src, Config{Retention: time.Second}), newShortener(t, dst, Config{Retention: time.Second})
		links := append(shortenMany(t, from, 100), shorten(t, from, Request{URL: page, Alias: "reused"}))
		shorten(t, from, Request{URL: page, Alias: "sale"})
		shorten(t, from, Request{URL: page, Alias: "old", TTL: time.Second})
		shorten(t, to, Request{URL: page + "2", Alias: "reused", TTL: time.Second})
		theirs := shorten(t, to, Request{URL: page + "2", Alias: "sale"})
		time.Sleep(2 * time.Second)

		n, err := Copy(t.Context(), dst, src)
		require.ErrorIs(t, err, ErrExists)
		require.ErrorContains(t, err, `"sale"`)
		require.Equal(t, 101, n)
		requireResolves(t, to, append(links, theirs)...)
		require.ErrorIs(t, resolveErr(t, to, "old"), ErrNotFound)
	})
}

func TestCopyFailures(t *testing.T) {
	store := NewMemoryStore()
	shortenMany(t, newShortener(t, store, Config{}), 1000)
	down := &faultyStore{MemoryStore: NewMemoryStore(), onRead: always(fail), onWrite: always(fail)}
	_, err := Copy(t.Context(), down, store)
	requireFailure(t, err, errDown)
	require.Less(t, down.writes.Load(), int64(1000))
	_, err = Copy(t.Context(), store, down)
	requireFailure(t, err, errDown)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Copy(ctx, NewMemoryStore(), store)
	requireFailure(t, err, context.Canceled)
}
