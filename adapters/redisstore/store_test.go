package redisstore

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/internal/linktest"
	"github.com/sysalgo/sysalgo/adapters/internal/redistest"
	"github.com/sysalgo/sysalgo/adapters/internal/wiretest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/storetest"
)

func open(t testing.TB, client redis.UniversalClient, prefix string, options ...adapters.Option) *Store {
	s, err := New(client, prefix, options...)
	require.NoError(t, err)
	return s
}

func record(code string) shortener.Record {
	now := time.UnixMilli(time.Now().UnixMilli()).UTC()
	return shortener.Record{
		Link:      shortener.Link{Code: code, URL: "https://example.com/" + code, Created: now, Expires: now.Add(time.Hour)},
		Revision:  7,
		KeepUntil: now.Add(2 * time.Hour),
	}
}

func TestConformance(t *testing.T) {
	redistest.OnBoth(t, func(t *testing.T, g *engine.Group) {
		addrs := g.Addrs
		client := func(t *testing.T) *Store { return open(t, redistest.Connect(t, addrs...), t.Name()+":") }
		storetest.TestStore(t, linktest.SetUp(g, func(t *testing.T) shortener.Store { return client(t) }))
		storetest.TestLeaser(t, linktest.SetUp(g, func(t *testing.T) shortener.Leaser { return client(t) }))
	})
}

func TestFullMemoryLosesNothing(t *testing.T) {
	t.Parallel()
	client := redistest.Connect(t, engine.Redis(t, engine.DurableRedis()...).Addr)
	s, kept := open(t, client, "links:"), record("kept")
	require.NoError(t, s.Create(t.Context(), kept))
	require.NoError(t, client.ConfigSet(t.Context(), "maxmemory", "1").Err())

	require.ErrorContains(t, s.Create(t.Context(), record("more")), "OOM")
	got, err := s.Get(t.Context(), "kept")
	require.NoError(t, err)
	require.Equal(t, kept, got)
}

func TestOnTheWire(t *testing.T) {
	redistest.OnBoth(t, func(t *testing.T, g *engine.Group) {
		addrs := g.Addrs
		var wire wiretest.Wire
		client := redistest.ConnectWith(t, redis.UniversalOptions{Addrs: addrs, Dialer: wire.DialContext})
		require.ErrorIs(t, open(t, client, "other:").Swap(t.Context(), 0, record("a")), shortener.ErrConflict) // Redis learns the script
		if len(addrs) == 1 {                                                                                   // a Cluster's client makes requests of its own
			t.Run("one trip", func(t *testing.T) { linktest.TestOneTrip(t, &wire, open(t, client, "trips:")) })
		}
		t.Run("a crash midway", func(t *testing.T) { testCrashMidway(t, addrs) })
		t.Run("one entry a link", func(t *testing.T) { testOneEntry(t, open(t, client, "entries:")) })
		t.Run("a lost reply", func(t *testing.T) { linktest.TestLostReply(t, &wire, open(t, client, "lost:")) })
		t.Run("the driver repeats a write", func(t *testing.T) {
			s := open(t, client, "links:")
			wire.LoseReply(record("twice").URL, nil)
			require.ErrorIs(t, s.Create(t.Context(), record("twice")), shortener.ErrExists)
		})
		t.Run("a lease is cancelled while it waits", func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			wire.LoseReply("#counter", func() {
				cancel()
				<-t.Context().Done()
			})
			_, err := open(t, client, "links:").Lease(ctx, 1)
			require.ErrorIs(t, err, context.Canceled)
		})
	})
}

func TestKeys(t *testing.T) {
	t.Parallel()
	ctx, client := t.Context(), redistest.Connect(t, engine.Redis(t, engine.DurableRedis()...).Addr)
	s, r := open(t, client, "links:"), record("aB3")
	require.NoError(t, s.Create(ctx, r))
	_, err := s.Lease(ctx, 1000)
	require.NoError(t, err)

	require.ElementsMatch(t, []string{"links:aB3", "links:#counter", "links:#indexed", s.indexKey("", "aB3")}, client.Keys(ctx, "*").Val())
	require.Equal(t, "1000", client.Get(ctx, "links:#counter").Val())
	require.Equal(t, r.KeepUntil.UnixMilli(), client.PExpireTime(ctx, "links:aB3").Val().Milliseconds())

	require.NoError(t, client.Set(ctx, "links:#counter", -5, 0).Err())
	_, err = s.Lease(ctx, 1)
	require.EqualError(t, err, `redisstore: the counter "links:#counter" was negative`)

	require.NoError(t, client.Set(ctx, "links:plain", "https://example.com/"+strings.Repeat("x", 50), 0).Err())
	require.NoError(t, client.LPush(ctx, "links:list", "x").Err())
	for _, code := range []string{"plain", "list"} {
		_, err = s.Get(ctx, code)
		require.ErrorContains(t, err, code)
		require.ErrorIs(t, err, shortener.ErrCorrupt)
	}
}

func TestNewRefuses(t *testing.T) {
	t.Parallel()
	client := redistest.Connect(t, engine.Redis(t, engine.DurableRedis()...).Addr)
	_, err := New(nil, "links:")
	require.EqualError(t, err, "redisstore: the client is nil")
	_, err = New(struct{ redis.UniversalClient }{client}, "links:")
	require.ErrorContains(t, err, "not a *redis.Client")
	_, err = New(client, "links")
	require.EqualError(t, err, `redisstore: the prefix "links" does not end in a colon`)
}
