package redisbloom

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/internal/redistest"
	"github.com/sysalgo/sysalgo/adapters/internal/wiretest"
	"github.com/sysalgo/sysalgo/bloom"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

// A filter for this many keys at this rate has three shards and three probes.
const (
	largeN = 3_000_000
	largeP = 1e-9
)

func single(t testing.TB, args ...string) redis.UniversalClient {
	return redistest.Connect(t, engine.Redis(t, append(engine.DurableRedis(), args...)...).Addr)
}

func TestFilter(t *testing.T) {
	redistest.OnBoth(t, func(t *testing.T, g *engine.Group) {
		addrs := g.Addrs
		client := redistest.Connect(t, addrs...)
		for name, test := range map[string]func(*testing.T, redis.UniversalClient){
			"MatchesMemory":      testMatchesMemory,
			"OneCallerIsToldNew": testOneCallerIsToldNew,
			"LostShard":          testLostShard,
			"Mismatch":           testMismatch,
			"CreatedTogether":    testCreatedTogether,
			"UploadAndDownload":  testUploadAndDownload,
			"Building":           testBuilding,
			"GoldenShard":        testGoldenShard,
		} {
			t.Run(name, func(t *testing.T) { test(t, client) })
		}
		t.Run("LostReply", func(t *testing.T) { testLostReply(t, addrs) })
	})
}

func numbered(first, n int) [][]byte {
	keys := make([][]byte, n)
	for i := range keys {
		keys[i] = fmt.Appendf(nil, "key \r\n\x00%d", first+i)
	}
	return keys
}

func mustNew(t *testing.T, client redis.UniversalClient, n uint64, p float64) *Filter {
	t.Helper()
	f, err := New(t.Context(), client, t.Name(), n, p)
	require.NoError(t, err)
	return f
}

func newLocal(t *testing.T, n uint64, p float64, keys [][]byte) *bloom.Filter {
	t.Helper()
	local, err := bloom.New(n, p)
	require.NoError(t, err)
	local.AddBatch(nil, keys)
	return local
}

func requireSameBits(t *testing.T, want *bloom.Filter, f *Filter) {
	t.Helper()
	got, err := f.Download(t.Context())
	require.NoError(t, err)
	wantBytes, err := want.MarshalBinary()
	require.NoError(t, err)
	gotBytes, err := got.MarshalBinary()
	require.NoError(t, err)
	require.True(t, bytes.Equal(wantBytes, gotBytes), "the bits differ")
}

// The small filters overflow, so their false positives must match too.
func testMatchesMemory(t *testing.T, client redis.UniversalClient) {
	ctx := t.Context()
	for _, c := range []struct {
		n    uint64
		p    float64
		keys int
	}{{4000, 0.01, keysPerTrip + 50}, {100, bloom.MinRate, 600}, {largeN, largeP, 600}} {
		f, local := mustNew(t, client, c.n, c.p), newLocal(t, c.n, c.p, nil)
		keys := slices.Concat(numbered(0, 10), numbered(0, c.keys), [][]byte{nil})
		got, err := f.AddBatch(ctx, []bool{true}, keys)
		require.NoError(t, err)
		require.Equal(t, local.AddBatch([]bool{true}, keys), got)

		keys = numbered(c.keys/2, c.keys)
		got, err = f.ContainsBatch(ctx, []bool{true}, keys)
		require.NoError(t, err)
		require.Equal(t, local.ContainsBatch([]bool{true}, keys), got)

		for _, key := range []string{"a", "b", "a", ""} {
			found, err := f.ContainsString(ctx, key)
			require.NoError(t, err)
			require.Equal(t, local.ContainsString(key), found)
			isNew, err := f.AddString(ctx, key)
			require.NoError(t, err)
			require.Equal(t, local.AddString(key), isNew)
		}
		got, err = f.AddBatch(ctx, nil, nil)
		require.NoError(t, err)
		require.Empty(t, got)
		requireSameBits(t, local, f)
		require.NoError(t, Delete(ctx, client, t.Name()))
	}
}

func testOneCallerIsToldNew(t *testing.T, client redis.UniversalClient) {
	keys := numbered(0, 200)
	told := make([]atomic.Int32, len(keys))
	var wg sync.WaitGroup
	for range 4 {
		f := mustNew(t, client, largeN, largeP)
		wg.Go(func() {
			for i, key := range keys {
				if isNew, err := f.Add(t.Context(), key); err != nil {
					t.Error(err)
				} else if isNew {
					told[i].Add(1)
				}
			}
		})
	}
	wg.Wait()
	for i := range told {
		require.Equal(t, int32(1), told[i].Load(), "key %d", i)
	}
}

func testLostShard(t *testing.T, client redis.UniversalClient) {
	ctx, keys := t.Context(), numbered(0, 50)
	for name, damage := range map[string]func(f *Filter) error{
		"first evicted": func(f *Filter) error { return client.Del(ctx, f.key(0)).Err() },
		"last evicted":  func(f *Filter) error { return client.Del(ctx, f.key(2)).Err() },
		"overwritten":   func(f *Filter) error { return client.Set(ctx, f.key(1), "text", 0).Err() },
		"swapped": func(f *Filter) error {
			return client.SetRange(ctx, f.key(1), int64(f.shardBytes()), f.trailer(2, ready)).Err()
		},
	} {
		f := mustNew(t, client, largeN, largeP)
		require.Equal(t, uint64(3), f.shape.Segments)
		require.NoError(t, damage(f))
		sizes := func() (sizes [3]int64) {
			for shard := range f.shape.Segments {
				sizes[shard] = client.StrLen(ctx, f.key(shard)).Val()
			}
			return sizes
		}
		before := sizes()

		got, err := f.AddBatch(ctx, []bool{true}, keys)
		require.ErrorIs(t, err, ErrLost, name)
		require.Equal(t, []bool{true}, got)
		_, err = f.ContainsBatch(ctx, nil, keys)
		require.ErrorIs(t, err, ErrLost, name)
		_, err = f.Download(ctx)
		require.ErrorIs(t, err, ErrLost, name)
		_, err = New(ctx, client, t.Name(), largeN, largeP)
		require.ErrorIs(t, err, ErrLost, name)
		require.Equal(t, before, sizes(), "%s: a shard came back", name)

		require.NoError(t, Delete(ctx, client, t.Name()))
		require.Zero(t, sizes())
	}

	old := mustNew(t, client, 100, 0.01)
	require.NoError(t, Delete(ctx, client, t.Name()))
	_, err := Open(ctx, client, t.Name())
	require.ErrorIs(t, err, ErrNotFound)
	fresh := mustNew(t, client, 100, 0.01)
	_, err = old.AddString(ctx, "a")
	require.ErrorIs(t, err, ErrLost)
	_, err = old.ContainsString(ctx, "a")
	require.ErrorIs(t, err, ErrLost)
	requireSameBits(t, newLocal(t, 100, 0.01, nil), fresh)
}

// A counter is a client hook that counts round trips.
type counter struct{ trips atomic.Int32 }

func (c *counter) DialHook(next redis.DialHook) redis.DialHook { return next }

func (c *counter) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error { c.trips.Add(1); return next(ctx, cmd) }
}

func (c *counter) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error { c.trips.Add(1); return next(ctx, cmds) }
}

func TestOneRoundTrip(t *testing.T) {
	t.Parallel()
	client, c := single(t), new(counter)
	f := mustNew(t, client, largeN, largeP)
	client.AddHook(c)
	for _, call := range []func(context.Context, []bool, [][]byte) ([]bool, error){f.AddBatch, f.ContainsBatch} {
		for _, n := range []int{1, 1000} {
			require.NoError(t, client.ScriptFlush(t.Context()).Err())
			c.trips.Store(0)
			_, err := call(t.Context(), nil, numbered(0, n))
			require.NoError(t, err)
			require.Equal(t, int32(1), c.trips.Load())
		}
	}
}

func testLostReply(t *testing.T, addrs []string) {
	var wire wiretest.Wire
	ctx, client := t.Context(), redistest.ConnectWith(t, redis.UniversalOptions{Addrs: addrs, Dialer: wire.DialContext})
	for _, script := range []string{claimScript, guardScript, finishScript} {
		wire.LoseReply(script, nil)
		local := newLocal(t, 100, 0.01, numbered(0, 100))
		f, err := Upload(ctx, client, script, local)
		require.NoError(t, err, "the client repeats the step")
		require.True(t, wire.Lost())
		requireSameBits(t, local, f)
	}

	f := mustNew(t, client, largeN, largeP)
	for _, keys := range [][][]byte{numbered(0, 1), numbered(1, 20)} {
		wire.LoseReply(setScript, nil)
		_, err := f.AddBatch(ctx, nil, keys)
		require.ErrorIs(t, err, io.EOF, "a second try would call a new key old")
		found, err := f.ContainsBatch(ctx, nil, keys)
		require.NoError(t, err)
		require.Contains(t, found, true)
	}
}

// A command that is not sent twice must still follow a Cluster's redirection.
func TestShardsMove(t *testing.T) {
	t.Parallel()
	ctx, addrs := t.Context(), engine.RedisCluster(t, engine.DurableRedis()...).Addrs
	f := mustNew(t, redistest.Connect(t, addrs...), largeN, largeP)
	local := newLocal(t, largeN, largeP, nil)
	for i, n := range []int{1, 50} {
		for shard := range f.shape.Segments {
			moveKey(t, addrs, f.key(shard))
		}
		keys := numbered(100*i, n)
		got, err := f.AddBatch(ctx, nil, keys)
		require.NoError(t, err)
		require.Equal(t, local.AddBatch(nil, keys), got)
	}
	requireSameBits(t, local, f)
}

// moveKey gives a key, and its slot, to the next node.
func moveKey(t *testing.T, addrs []string, key string) {
	ctx := t.Context()
	at := slices.IndexFunc(addrs, func(addr string) bool { return redistest.Connect(t, addr).Exists(ctx, key).Val() == 1 })
	next := addrs[(at+1)%len(addrs)]
	from, to := redistest.Connect(t, addrs[at]), redistest.Connect(t, next)
	fromID, toID := from.Do(ctx, "cluster", "myid").Val(), to.Do(ctx, "cluster", "myid").Val()
	slot := from.ClusterKeySlot(ctx, key).Val()
	host, port, _ := strings.Cut(next, ":")
	require.NoError(t, errors.Join(
		to.Do(ctx, "cluster", "setslot", slot, "importing", fromID).Err(),
		from.Do(ctx, "cluster", "setslot", slot, "migrating", toID).Err(),
		from.Migrate(ctx, host, port, key, 0, time.Minute).Err(),
		to.Do(ctx, "cluster", "setslot", slot, "node", toID).Err(),
		from.Do(ctx, "cluster", "setslot", slot, "node", toID).Err(),
	))
}

func TestCrashAndRestart(t *testing.T) {
	t.Parallel()
	ctx, server := t.Context(), engine.Redis(t, engine.DurableRedis()...)
	f := mustNew(t, redistest.ConnectWith(t, redis.UniversalOptions{Addrs: []string{server.Addr}, MaxRetries: -1, DialerRetries: 1}), 1000, 1e-6)
	keys := numbered(0, 500)
	_, err := f.AddBatch(ctx, nil, keys)
	require.NoError(t, err)

	server.Kill()
	_, err = f.Contains(ctx, keys[0])
	require.Error(t, err)
	require.NotErrorIs(t, err, ErrLost)

	server.Restart()
	isNew, err := f.AddBatch(ctx, nil, keys)
	require.NoError(t, err)
	require.NotContains(t, isNew, true)
}

func TestEviction(t *testing.T) {
	t.Parallel()
	ctx, client := t.Context(), single(t, "--maxmemory", "6mb", "--maxmemory-policy", "allkeys-random")
	_, err := New(ctx, client, "seen", 1_000_000, 0.01)
	require.ErrorIs(t, err, adapters.ErrNotDurable)
	require.Zero(t, client.DBSize(ctx).Val())
	f, err := New(ctx, client, "seen", 1_000_000, 0.01, adapters.AcceptDataLoss)
	require.NoError(t, err)
	for i := 0; client.Exists(ctx, f.key(0)).Val() == 1; i++ {
		require.NoError(t, client.SetRange(ctx, fmt.Sprint(i), 500_000, "x").Err())
	}
	_, err = f.ContainsString(ctx, "a")
	require.ErrorIs(t, err, ErrLost)
}
