package redisstore

import (
	"context"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/crashtest"
	"github.com/sysalgo/sysalgo/internal/engine"
	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/storetest"
)

func init() { logging.Disable() }

func connect(t testing.TB, addrs ...string) redis.UniversalClient {
	client := redis.NewUniversalClient(&redis.UniversalOptions{Addrs: addrs, ContextTimeoutEnabled: true})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func open(t testing.TB, client redis.UniversalClient, prefix string) *Store {
	s, err := New(client, prefix)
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

// onBoth runs a test on one durable server and on a durable Cluster.
func onBoth(t *testing.T, test func(t *testing.T, e crashtest.Engine, addrs []string)) {
	t.Parallel()
	t.Run("Single", func(t *testing.T) {
		t.Parallel()
		server := engine.Redis(t, engine.DurableRedis()...)
		test(t, server, []string{server.Addr})
	})
	t.Run("Cluster", func(t *testing.T) {
		t.Parallel()
		cluster := engine.RedisCluster(t, engine.DurableRedis()...)
		test(t, cluster, cluster.Addrs)
	})
}

func TestConformance(t *testing.T) {
	onBoth(t, func(t *testing.T, e crashtest.Engine, addrs []string) {
		client := func(t *testing.T) *Store { return open(t, connect(t, addrs...), t.Name()+":") }
		storetest.TestStore(t, crashtest.SetUp(e, func(t *testing.T) shortener.Store { return client(t) }))
		storetest.TestLeaser(t, crashtest.SetUp(e, func(t *testing.T) shortener.Leaser { return client(t) }))
	})
}

func TestCrash(t *testing.T) {
	onBoth(t, func(t *testing.T, e crashtest.Engine, addrs []string) {
		a, b := open(t, connect(t, addrs...), "links:"), open(t, connect(t, addrs...), "links:")
		require.NoError(t, crashtest.Links(e, a, b))
		require.NoError(t, crashtest.Leases(e, a, b))
	})
}

// The durable settings are needed, and the crash test can tell.
func TestCrashWithoutSaving(t *testing.T) {
	t.Parallel()
	server := engine.Redis(t)
	s := open(t, connect(t, server.Addr), "links:")
	require.ErrorContains(t, crashtest.Links(server, s), "was lost")
	require.ErrorContains(t, crashtest.Leases(server, s), "leased twice")
}

func TestFullMemoryLosesNothing(t *testing.T) {
	t.Parallel()
	client := connect(t, engine.Redis(t).Addr)
	s, kept := open(t, client, "links:"), record("kept")
	require.NoError(t, s.Create(t.Context(), kept))
	require.NoError(t, client.ConfigSet(t.Context(), "maxmemory", "1").Err())

	require.ErrorContains(t, s.Create(t.Context(), record("more")), "OOM")
	got, err := s.Get(t.Context(), "kept")
	require.NoError(t, err)
	require.Equal(t, kept, got)
}

// A faultyConn drops its connection in place of the next reply once lose is
// set, and withholds replies while stall is open.
type faultyConn struct {
	net.Conn
	lose  *atomic.Bool
	stall *atomic.Pointer[chan struct{}]
}

func (c faultyConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if stall := c.stall.Load(); stall != nil {
		<-*stall
	}
	if n > 0 && c.lose.Swap(false) {
		_ = c.Close()
		return 0, io.EOF
	}
	return n, err
}

func TestFaultyConnection(t *testing.T) {
	t.Parallel()
	var lose atomic.Bool
	var stall atomic.Pointer[chan struct{}]
	client := redis.NewClient(&redis.Options{
		Addr: engine.Redis(t).Addr,
		Dialer: func(ctx context.Context, network, addr string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, addr)
			return faultyConn{conn, &lose, &stall}, err
		},
	})
	defer client.Close()
	ctx, s := t.Context(), open(t, client, "links:")
	require.NoError(t, client.Ping(ctx).Err())

	t.Run("the driver repeats a write", func(t *testing.T) {
		lose.Store(true)
		require.ErrorIs(t, s.Create(ctx, record("twice")), shortener.ErrExists)

		links, err := shortener.New(s, shortener.Config{BaseURL: "https://sho.example"})
		require.NoError(t, err)
		lose.Store(true)
		_, err = links.Shorten(ctx, shortener.Request{URL: "https://example.com/"})
		require.NoError(t, err)
		require.EqualValues(t, 2, client.DBSize(ctx).Val())
	})
	t.Run("a lease is cancelled while it waits", func(t *testing.T) {
		gate := make(chan struct{})
		defer close(gate)
		stall.Store(&gate)
		ctx, cancel := context.WithCancel(ctx)
		time.AfterFunc(20*time.Millisecond, cancel)
		_, err := s.Lease(ctx, 1)
		require.ErrorIs(t, err, context.Canceled)
	})
}

func TestKeys(t *testing.T) {
	t.Parallel()
	ctx, client := t.Context(), connect(t, engine.Redis(t).Addr)
	s, r := open(t, client, "links:"), record("aB3")
	require.NoError(t, s.Create(ctx, r))
	_, err := s.Lease(ctx, 1000)
	require.NoError(t, err)

	require.ElementsMatch(t, []string{"links:aB3", "links:#counter"}, client.Keys(ctx, "*").Val())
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
		require.NotErrorIs(t, err, shortener.ErrNotFound)
	}
}

func TestNewRefuses(t *testing.T) {
	t.Parallel()
	addr := engine.Redis(t).Addr
	ring := redis.NewRing(&redis.RingOptions{Addrs: map[string]string{"a": addr}})
	defer ring.Close()
	replicas := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{addr}, RouteRandomly: true})
	defer replicas.Close()

	for want, client := range map[string]redis.UniversalClient{"*redis.Ring": ring, "replicas": replicas, "<nil>": nil} {
		_, err := New(client, "links:")
		require.ErrorContains(t, err, want)
	}
	_, err := New(connect(t, addr), "links")
	require.EqualError(t, err, `redisstore: the prefix "links" does not end in a colon`)
}
