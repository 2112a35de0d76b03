package redislimit

import (
	"context"
	"fmt"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/ratelimit"
)

const day = 24 * time.Hour

// A deployment is a running Redis, single or clustered.
type deployment struct {
	connect       func() redis.UniversalClient
	kill, restart func()
	client        redis.UniversalClient // for tests that need none of their own
}

func closing(t *testing.T, c redis.UniversalClient) redis.UniversalClient {
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func single(t *testing.T) deployment {
	s := engine.Redis(t)
	return deployment{connect: func() redis.UniversalClient {
		return closing(t, redis.NewClient(&redis.Options{Addr: s.Addr, MaxRetries: -1, DialerRetries: 1}))
	}, kill: s.Kill, restart: s.Restart}
}

func cluster(t *testing.T) deployment {
	c := engine.RedisCluster(t)
	return deployment{connect: func() redis.UniversalClient {
		return closing(t, redis.NewClusterClient(&redis.ClusterOptions{Addrs: c.Addrs, MaxRetries: -1, MaxRedirects: 1, DialerRetries: 1}))
	}, kill: c.Kill, restart: c.Restart}
}

func TestRedis(t *testing.T) {
	for name, start := range map[string]func(*testing.T) deployment{"single": single, "cluster": cluster} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := start(t)
			d.client = d.connect()
			t.Run("same decisions as Keyed", d.testSameAsKeyed)
			t.Run("same decisions as Quota", d.testSameAsQuota)
			t.Run("same waits as KeyedLeaky", d.testSameAsKeyedLeaky)
			t.Run("same turns and changes of limit as Keyed", d.testReserveAndSetLimits)
			t.Run("rolling deploy", d.testRollingDeploy)
			t.Run("deepest debt", d.testDeepestDebt)
			t.Run("quota layout", d.testQuotaLayout)
			t.Run("quota on the server's clock", d.testQuotaOnRealClock)
			t.Run("three balancers, one queue", d.testThreeBalancers)
			t.Run("a cancelled turn", d.testCancelledTurn)
			t.Run("three clients, one limit", d.testThreeClients)
			t.Run("refill on the server's clock", d.testRefill)
			t.Run("released keys", d.testReleasedKeys)
			t.Run("released quotas", d.testReleasedQuotas)
			t.Run("released queues", d.testReleasedQueues)
			t.Run("released key out of reach", d.testUnreachableV1)
			t.Run("layout and expiry", d.testLayout)
			t.Run("sharing", d.testSharing)
			t.Run("clock set back", d.testClockSetBack)
			t.Run("foreign value", d.testForeignValue)
			t.Run("bad requests", d.testBadRequests)
			t.Run("outage", d.testOutage)
		})
	}
}

func newLimiter(t *testing.T, c redis.Scripter, prefix string, limits ...ratelimit.Limit) *Limiter {
	t.Helper()
	l, err := New(c, prefix, Fail, limits...)
	require.NoError(t, err)
	return l
}

func take(t *testing.T, l ratelimit.Limiter, key string, n int64) ratelimit.Decision {
	t.Helper()
	d, err := l.Take(t.Context(), key, n)
	require.NoError(t, err)
	return d
}

func (d deployment) testThreeClients(t *testing.T) {
	race := func(limit ratelimit.Limit) int64 {
		var admitted atomic.Int64
		var wg sync.WaitGroup
		for range 3 {
			l := newLimiter(t, d.connect(), fmt.Sprint("three:", limit.Burst), limit)
			for range 4 {
				wg.Go(func() {
					for range 60 {
						got, err := l.Take(t.Context(), "shared", 1)
						if err != nil {
							t.Error(err)
						} else if got.OK {
							admitted.Add(1)
						}
					}
				})
			}
		}
		wg.Wait()
		return admitted.Load()
	}
	require.EqualValues(t, 500, race(ratelimit.Limit{Count: 1, Per: day, Burst: 500}))

	start := time.Now()
	admitted := race(ratelimit.Limit{Count: 200, Per: time.Second, Burst: 50})
	require.GreaterOrEqual(t, admitted, int64(50))
	require.LessOrEqual(t, float64(admitted), 50+200*time.Since(start).Seconds())
}

func (d deployment) testRefill(t *testing.T) {
	l := newLimiter(t, d.connect(), "refill:", ratelimit.Limit{Count: 1, Per: 20 * time.Millisecond})
	for range 3 {
		got := take(t, l, "k", 1)
		require.True(t, got.OK)
		time.Sleep(got.ResetAfter + time.Millisecond)
	}
}

func (d deployment) testLayout(t *testing.T) {
	c, ctx := d.connect(), t.Context()
	l, _ := d.withSetClock(t, "api:", ratelimit.Limit{Count: 3, Per: time.Second})
	take(t, l, "alice", 1)
	require.Positive(t, c.PTTL(ctx, "api:buckets:alice").Val())

	round, clock := d.withSetClock(t, "api:", ratelimit.Limit{Count: 1, Per: time.Hour})
	clock.now = time.UnixMilli(5e12 - 3_600_001)
	take(t, round, "alice", 1)
	require.EqualValues(t, int64(5e12), c.Do(ctx, "PEXPIRETIME", "api:buckets:alice").Val())

	take(t, l, "reader", 0)
	require.ErrorIs(t, c.Get(ctx, "api:buckets:reader").Err(), redis.Nil)

	quota := newLimiter(t, c, "fixed:", ratelimit.Limit{Burst: 1})
	require.True(t, take(t, quota, "alice", 1).OK)
	require.Equal(t, ratelimit.Decision{Limit: 1, RetryAfter: ratelimit.Never, ResetAfter: ratelimit.Never}, take(t, quota, "alice", 1))
	require.EqualValues(t, -1, c.PTTL(ctx, "fixed:buckets:alice").Val(), "a quota never expires")
}

func (d deployment) testSharing(t *testing.T) {
	c := d.connect()
	daily := ratelimit.Limit{Count: 1, Per: day}
	for _, key := range []string{"", "a", "{a}", "a}{", "\x00\xff", "'); return 1 --\r\n", strings.Repeat("k", 1<<16)} {
		require.True(t, take(t, newLimiter(t, c, "x:", daily), key, 1).OK)
		require.False(t, take(t, newLimiter(t, c, "x:", ratelimit.Limit{Count: 2, Per: 2 * day, Burst: 1}), key, 1).OK, "an equal limit")
		for _, prefix := range []string{"y:", "{y}:", "y{", "y{}"} {
			require.True(t, take(t, newLimiter(t, c, prefix, daily), key, 1).OK, "another prefix")
		}
		require.False(t, take(t, newLimiter(t, c, "x:", daily, daily), key, 1).OK, "other limits")
	}
}

func (d deployment) testClockSetBack(t *testing.T) {
	l, clock := d.withSetClock(t, "back:", ratelimit.Limit{Count: 2, Per: time.Second})
	take(t, l, "k", 2)
	clock.now = clock.now.Add(-time.Minute)
	require.Equal(t, ratelimit.Decision{Limit: 2, RetryAfter: 60500 * time.Millisecond, ResetAfter: 61 * time.Second}, take(t, l, "k", 1))
}

func (d deployment) testDeepestDebt(t *testing.T) {
	for limit, want := range map[ratelimit.Limit]time.Duration{{Count: 3, Per: time.Second}: maxRefill, {Burst: 3}: ratelimit.Never} {
		l, clock := d.withSetClock(t, "deep:", limit)
		for range 3 {
			require.NoError(t, l.Adjust(t.Context(), "k", math.MaxInt64))
		}
		require.Equal(t, ratelimit.Decision{OK: true, Limit: 3, ResetAfter: want}, take(t, l, "k", 0))
		require.NoError(t, l.Adjust(t.Context(), "k", math.MinInt64))
		clock.now = clock.now.Add(time.Hour)
		require.NoError(t, l.Adjust(t.Context(), "k", -1))
		require.Zero(t, d.client.Exists(t.Context(), "deep:buckets:k").Val(), "full buckets need no key")
	}
}

func (d deployment) testForeignValue(t *testing.T) {
	c := d.connect()
	l := newLimiter(t, c, "foreign:", ratelimit.Limit{Count: 1, Per: day})
	for _, value := range []string{"short", "sixteen letters!"} {
		require.NoError(t, c.Set(t.Context(), "foreign:buckets:k", value, 0).Err())
		_, err := l.Take(t.Context(), "k", 1)
		require.ErrorContains(t, err, "token buckets")
		require.Equal(t, value, c.Get(t.Context(), "foreign:buckets:k").Val())
	}
}

// A hangUp is a client whose caller cancels during each call.
type hangUp struct {
	redis.Scripter
	cancel func()
}

func (c hangUp) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *redis.Cmd {
	c.cancel()
	return c.Scripter.EvalSha(ctx, sha, keys, args...)
}

func (d deployment) testBadRequests(t *testing.T) {
	limits := []ratelimit.Limit{{Count: 9, Per: day}, {Count: 5, Per: day}}
	l, err := New(d.connect(), "bad:", Admit, limits...)
	require.NoError(t, err)
	_, err = l.Take(t.Context(), "k", -1)
	require.ErrorContains(t, err, "-1")
	_, err = l.Take(t.Context(), "k", 6)
	require.ErrorIs(t, err, ratelimit.ErrTooLarge)

	expired, cancel := context.WithTimeout(t.Context(), -1)
	defer cancel()
	_, err = l.Take(expired, "k", 1)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	hanging, err := New(hangUp{d.connect(), cancel}, "bad:", Admit, limits...)
	require.NoError(t, err)
	_, err = hanging.Take(ctx, "k", 1)
	require.ErrorIs(t, err, context.Canceled)

	require.EqualValues(t, 5, take(t, l, "k", 0).Remaining)
}

func (d deployment) testOutage(t *testing.T) {
	c, limit := d.connect(), ratelimit.Limit{Count: 5, Per: day}
	with := func(o Outage) *Limiter {
		l, err := New(c, "outage:", o, limit)
		require.NoError(t, err)
		return l
	}
	local, err := ratelimit.NewKeyed(10, ratelimit.Limit{Count: 1, Per: day})
	require.NoError(t, err)
	require.EqualValues(t, 4, take(t, with(Refuse), "k", 1).Remaining)

	d.kill()
	_, err = with(Fail).Take(t.Context(), "k", 1)
	require.ErrorContains(t, err, "redislimit: ")
	require.Equal(t, ratelimit.Decision{OK: true}, take(t, with(Admit), "k", 1))
	require.Equal(t, ratelimit.Decision{RetryAfter: time.Second}, take(t, with(Refuse), "k", 1))
	require.True(t, take(t, with(Fallback(local)), "k", 1).OK)
	require.False(t, take(t, with(Fallback(local)), "k", 1).OK)
	require.False(t, step{call: "Peek", key: "k"}.do(t, with(Fallback(local))).OK)
	require.True(t, step{call: "Peek", key: "other"}.do(t, with(Fallback(local))).OK)
	require.ErrorContains(t, with(Admit).Adjust(t.Context(), "k", -1), "redislimit: ")
	require.ErrorContains(t, with(Admit).Reset(t.Context(), "k"), "redislimit: ")

	d.restart() // without the script
	l := with(Fail)
	require.Eventually(t, func() bool {
		got, err := l.Take(t.Context(), "k", 1)
		return err == nil && got.OK
	}, time.Minute, 10*time.Millisecond)
}

func TestNewRefuses(t *testing.T) {
	var c redis.Scripter = &setClock{} // never called
	ok := ratelimit.Limit{Count: 1, Per: time.Second}
	for want, limit := range map[string]ratelimit.Limit{
		"Count -1":          {Count: -1, Per: time.Second},
		"Burst 36501":       {Count: 1, Per: day, Burst: 36501},
		"5000000000001 per": {Count: 5_000_000_000_001, Per: 7},
		"above 2^52":        {Burst: 1<<52 + 1},
	} {
		_, err := New(c, "", Fail, ok, limit)
		require.ErrorContains(t, err, want)
	}
	_, err := New(nil, "", Fail, ok)
	require.ErrorContains(t, err, "client is nil")
	_, err = New(c, "", Fallback(nil), ok)
	require.ErrorContains(t, err, "outage is nil")
	_, err = New(c, "", Fail)
	require.ErrorContains(t, err, "no limit")
	for _, zero := range []account{new(Limiter), new(Quota)} {
		_, err = zero.Take(t.Context(), "k", 0)
		require.ErrorIs(t, err, errZero)
		_, err = zero.Peek(t.Context(), "k")
		require.ErrorIs(t, err, errZero)
		require.ErrorIs(t, zero.Adjust(t.Context(), "k", 1), errZero)
		require.ErrorIs(t, zero.Reset(t.Context(), "k"), errZero)
	}
	require.ErrorIs(t, new(Waiter).Wait(t.Context(), "k"), errZero)
}
