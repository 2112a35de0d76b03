package redisbitmap_test

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/internal/redistest"
	"github.com/sysalgo/sysalgo/adapters/internal/wiretest"
	"github.com/sysalgo/sysalgo/adapters/redisbitmap"
	"github.com/sysalgo/sysalgo/bitmap"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

const maxID = 10_000_000

func TestCounter(t *testing.T) { redistest.OnBoth(t, testAll) }

func testAll(t *testing.T, g *engine.Group) {
	addrs := g.Addrs
	client := redistest.Connect(t, addrs...)
	bits, err := redisbitmap.New(client, "bits:", maxID)
	require.NoError(t, err)
	sets, err := redisbitmap.NewSparse(client, "sets:")
	require.NoError(t, err)

	for name, c := range map[string]*redisbitmap.Counter{"bits": bits, "sets": sets} {
		t.Run(name+"/model", func(t *testing.T) { testAgainstModel(t, c) })
		t.Run(name+"/merge", func(t *testing.T) { testMerge(t, c) })
		t.Run(name+"/race", func(t *testing.T) { testRace(t, c) })
		t.Run(name+"/failures", func(t *testing.T) {
			require.NoError(t, client.LPush(t.Context(), name+":list", "x").Err())
			requireAllFail(t.Context(), t, c, "list", "WRONGTYPE")
			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			requireAllFail(ctx, t, c, "late", context.Canceled.Error())
		})
	}
	t.Run("plain bits", func(t *testing.T) { testPlainBits(t, client, bits) })
	t.Run("largest ID", func(t *testing.T) { testLargestID(t, client, bits) })
	t.Run("plain sets", func(t *testing.T) { testPlainSets(t, client, sets) })
	t.Run("strings", func(t *testing.T) { testStrings(t, client) })
	t.Run("lost reply", func(t *testing.T) {
		var wire wiretest.Wire
		c := must(redisbitmap.NewSparse(redistest.ConnectWith(t, redis.UniversalOptions{Addrs: addrs, Dialer: wire.DialContext}), "lost:"))
		wire.LoseReply("lost:post", nil)
		_, err := c.Add(t.Context(), "post", 7)
		require.Error(t, err, "a second try would call a new reader old")
		require.True(t, must(c.Contains(t.Context(), "post", 7)))
	})
	t.Run("golden", func(t *testing.T) { testGolden(t, client) })
}

// must fails the test, by a panic, if a call that cannot fail does.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// mixed returns IDs that are dense, gathered and sparse.
func mixed(seed uint64) *bitmap.Bitmap {
	r, b := rand.New(rand.NewPCG(seed, 1)), bitmap.Of(0)
	for _, c := range [][2]uint64{{12000, 70000}, {6000, 400000}, {1500, maxID}} {
		for range c[0] {
			b.Add(r.Uint64N(c[1]))
		}
	}
	return b
}

func testAgainstModel(t *testing.T, c *redisbitmap.Counter) {
	ctx, r := t.Context(), rand.New(rand.NewPCG(1, 1))
	keys := []string{"", "post 1", "{a}", "}{", "пост\r\nFLUSHALL\r\n", "\x00\xff"}
	var model bitmap.Counter[string]
	for range 1500 {
		key, id := keys[r.IntN(len(keys))], r.Uint64N(20)*77
		switch r.IntN(20) {
		case 0:
			if existed := must(c.Delete(ctx, key)); model.Delete(key) {
				require.True(t, existed)
			}
			require.False(t, must(c.Delete(ctx, key)))
		case 1:
			some := keys[:r.IntN(len(keys)+1)]
			require.Equal(t, model.UnionCount(some...), must(c.UnionCount(ctx, some...)))
		case 2:
			require.True(t, model.Get(key).Equal(must(c.Get(ctx, key))))
		case 3, 4, 5:
			require.Equal(t, model.Remove(key, id), must(c.Remove(ctx, key, id)))
		case 6, 7, 8:
			require.Equal(t, model.Contains(key, id), must(c.Contains(ctx, key, id)))
		default:
			require.Equal(t, model.Add(key, id), must(c.Add(ctx, key, id)))
		}
		require.Equal(t, model.Count(key), must(c.Count(ctx, key)))
	}
}

func testMerge(t *testing.T, c *redisbitmap.Counter) {
	ctx := t.Context()
	require.NoError(t, c.Merge(ctx, "merged", nil))
	require.NoError(t, c.Merge(ctx, "merged", bitmap.Of()))
	require.False(t, must(c.Delete(ctx, "merged")))

	want := bitmap.Of()
	for _, b := range []*bitmap.Bitmap{bitmap.Of(9), mixed(1), mixed(2), mixed(1), bitmap.Of(maxID)} {
		require.NoError(t, c.Merge(ctx, "merged", b))
		want.Or(b)
		require.Equal(t, want.Count(), must(c.Count(ctx, "merged")))
	}
	require.True(t, want.Equal(must(c.Get(ctx, "merged"))))
}

// testRace has callers add the same even IDs while a merge adds the odd ones.
func testRace(t *testing.T, c *redisbitmap.Counter) {
	const n = 200
	var told atomic.Int64
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for i := range uint64(n) {
				isNew, err := c.Add(t.Context(), "raced", 2*i)
				if assert.NoError(t, err) && isNew {
					told.Add(1)
				}
			}
		})
	}
	odd := bitmap.Of()
	for i := range uint64(n) {
		odd.Add(2*i + 1)
		assert.NoError(t, c.Merge(t.Context(), "raced", odd))
	}
	wg.Wait()
	require.EqualValues(t, n, told.Load())
	require.EqualValues(t, 2*n, must(c.Count(t.Context(), "raced")))
}

func requireAllFail(ctx context.Context, t *testing.T, c *redisbitmap.Counter, key, cause string) {
	check := func(result any, err error) {
		t.Helper()
		require.ErrorContains(t, err, cause)
		require.ErrorContains(t, err, key)
		require.Zero(t, result)
	}
	check(c.Add(ctx, key, 1))
	check(c.Remove(ctx, key, 1))
	check(c.Contains(ctx, key, 1))
	check(c.Count(ctx, key))
	check(c.UnionCount(ctx, key, "other"))
	check(c.Get(ctx, key))
	check(nil, c.Merge(ctx, key, bitmap.Of(1)))
	check(nil, c.Merge(ctx, key, mixed(1)))
}

func testPlainBits(t *testing.T, client redis.UniversalClient, c *redisbitmap.Counter) {
	ctx := t.Context()
	require.NoError(t, client.Set(ctx, "bits:word", "foobar", 0).Err())
	require.EqualValues(t, 26, must(c.Count(ctx, "word")))
	require.True(t, must(c.Add(ctx, "word", 7)))
	require.True(t, must(c.Remove(ctx, "word", 10)))
	require.NoError(t, c.Merge(ctx, "word", bitmap.Of(50, 55)))
	require.Equal(t, "gOobar!", must(client.Get(ctx, "bits:word").Result()))
}

func testLargestID(t *testing.T, client redis.UniversalClient, c *redisbitmap.Counter) {
	ctx := t.Context()
	for _, id := range []uint64{maxID + 1, math.MaxUint32, math.MaxUint32 + 1, math.MaxUint64} {
		_, err := c.Add(ctx, "big", id)
		require.ErrorContains(t, err, strconv.FormatUint(id, 10))
		b := mixed(1)
		b.Add(id)
		require.ErrorContains(t, c.Merge(ctx, "big", b), strconv.FormatUint(id, 10))
		require.False(t, must(c.Contains(ctx, "big", id)))
		require.False(t, must(c.Remove(ctx, "big", id)))
	}
	require.False(t, must(c.Remove(ctx, "big", maxID)))
	require.Zero(t, must(client.Exists(ctx, "bits:big").Result()), "nothing was allocated")

	require.True(t, must(c.Add(ctx, "big", maxID)))
	require.EqualValues(t, maxID/8+1, must(client.StrLen(ctx, "bits:big").Result()))

	lower := must(redisbitmap.New(client, "bits:", 100))
	require.True(t, must(lower.Contains(ctx, "big", maxID)))
	require.True(t, must(lower.Remove(ctx, "big", maxID)))
}

func testPlainSets(t *testing.T, client redis.UniversalClient, c *redisbitmap.Counter) {
	ctx := t.Context()
	require.True(t, must(c.Add(ctx, "ends", math.MaxUint64)))
	require.NoError(t, c.Merge(ctx, "ends", bitmap.Of(0, 1<<63)))
	require.ElementsMatch(t, []string{"0", "9223372036854775808", "18446744073709551615"}, must(client.SMembers(ctx, "sets:ends").Result()))
	require.True(t, bitmap.Of(0, 1<<63, math.MaxUint64).Equal(must(c.Get(ctx, "ends"))))

	for _, member := range []string{"alice", "-1", "007", "18446744073709551616"} {
		require.NoError(t, client.SAdd(ctx, "sets:"+member, member).Err())
		_, err := c.Get(ctx, member)
		require.ErrorContains(t, err, "member "+strconv.Quote(member))
	}
}

// testStrings holds package bitmap's Redis strings to what the server does.
func testStrings(t *testing.T, client redis.UniversalClient) {
	ctx := t.Context()
	for i, b := range []*bitmap.Bitmap{bitmap.Of(0), bitmap.Of(7, 8), mixed(3)} {
		key := "setbit:" + strconv.Itoa(i)
		must(client.Pipelined(ctx, func(p redis.Pipeliner) error {
			for id := range b.All() {
				p.SetBit(ctx, key, int64(id), 1)
			}
			return nil
		}))
		s := must(client.Get(ctx, key).Bytes())
		require.Equal(t, s, must(b.AppendRedis(nil, maxID)))
		require.True(t, b.Equal(bitmap.FromRedis(s)))
		for _, bytes := range [][2]uint64{{0, 0}, {1, 1}, {100, 9000}, {8191, 700000}} {
			want := must(client.BitCount(ctx, key, &redis.BitCount{Start: int64(bytes[0]), End: int64(bytes[1])}).Uint64())
			require.Equal(t, want, b.CountRange(8*bytes[0], 8*bytes[1]+7))
		}
	}
}

func TestOutageIsAnErrorAndCountsLast(t *testing.T) {
	t.Parallel()
	server := engine.Redis(t, engine.DurableRedis()...)
	client := redistest.ConnectWith(t, redis.UniversalOptions{Addrs: []string{server.Addr}, MaxRetries: -1, DialerRetries: 1, PoolSize: 100})
	counters := []*redisbitmap.Counter{must(redisbitmap.New(client, "bits:", maxID)), must(redisbitmap.NewSparse(client, "sets:"))}
	for _, c := range counters {
		require.NoError(t, c.Merge(t.Context(), "post", bitmap.Of(1, 2)))
	}
	server.Kill()
	for _, c := range counters {
		requireAllFail(t.Context(), t, c, "post", "redisbitmap: ")
	}
	server.Restart()
	for _, c := range counters {
		require.Eventually(t, func() bool {
			return c.Merge(t.Context(), "post", bitmap.Of(3)) == nil // the restart emptied the script cache
		}, time.Minute, 10*time.Millisecond)
		require.EqualValues(t, 3, must(c.Count(t.Context(), "post")))
	}
}

func TestRedisThatEvicts(t *testing.T) {
	t.Parallel()
	ctx, client := t.Context(), redistest.Connect(t, engine.Redis(t, append(engine.DurableRedis(), "--maxmemory-policy", "allkeys-lru")...).Addr)
	_, err := redisbitmap.New(client, "", maxID)
	require.ErrorIs(t, err, adapters.ErrNotDurable)
	_, err = redisbitmap.NewSparse(client, "")
	require.ErrorContains(t, err, "maxmemory-policy noeviction")

	c := must(redisbitmap.New(client, "", maxID, adapters.AcceptDataLoss))
	require.True(t, must(c.Add(ctx, "post", 7)))
	require.NoError(t, client.ConfigSet(ctx, "maxmemory", "1").Err())
	require.Eventually(t, func() bool { return must(c.Count(ctx, "post")) == 0 }, time.Minute, 10*time.Millisecond, "the loss that was accepted")
}

func TestBadArguments(t *testing.T) {
	_, err := redisbitmap.New(nil, "", 1)
	require.ErrorContains(t, err, "nil")
	_, err = redisbitmap.NewSparse(nil, "")
	require.ErrorContains(t, err, "nil")
	client := redistest.Connect(t, engine.Redis(t, engine.DurableRedis()...).Addr)
	for _, id := range []uint64{0, 1 << 32} {
		_, err = redisbitmap.New(client, "", id)
		require.ErrorContains(t, err, "ID "+strconv.FormatUint(id, 10))
	}
}
