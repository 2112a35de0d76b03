package redislimit

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/engine"
	"github.com/sysalgo/sysalgo/ratelimit"
)

const day = 24 * time.Hour

// A deployment is a running Redis, single or clustered.
type deployment struct {
	connect       func() redis.UniversalClient
	kill, restart func()
}

func closing(t *testing.T, c redis.UniversalClient) redis.UniversalClient {
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func single(t *testing.T) deployment {
	s := engine.Redis(t)
	return deployment{func() redis.UniversalClient {
		return closing(t, redis.NewClient(&redis.Options{Addr: s.Addr, MaxRetries: -1, DialerRetries: 1}))
	}, s.Kill, s.Restart}
}

func cluster(t *testing.T) deployment {
	c := engine.RedisCluster(t)
	return deployment{func() redis.UniversalClient {
		return closing(t, redis.NewClusterClient(&redis.ClusterOptions{Addrs: c.Addrs, MaxRetries: -1, MaxRedirects: 1, DialerRetries: 1}))
	}, c.Kill, c.Restart}
}

func TestRedis(t *testing.T) {
	for name, start := range map[string]func(*testing.T) deployment{"single": single, "cluster": cluster} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := start(t)
			t.Run("same decisions as Keyed", d.testSameAsKeyed)
			t.Run("three clients, one limit", d.testThreeClients)
			t.Run("refill on the server's clock", d.testRefill)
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

func take(t *testing.T, l *Limiter, key string, n int64) ratelimit.Decision {
	t.Helper()
	d, err := l.Take(t.Context(), key, n)
	require.NoError(t, err)
	return d
}

// A setClock is a client whose script reads the time from two more arguments.
type setClock struct {
	redis.Scripter
	now time.Time
}

func (c *setClock) args(args []any) []any {
	return append(args, c.now.Unix(), c.now.Nanosecond()/1000)
}

func (c *setClock) Eval(ctx context.Context, script string, keys []string, args ...any) *redis.Cmd {
	return c.Scripter.Eval(ctx, script, keys, c.args(args)...)
}

func (c *setClock) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *redis.Cmd {
	return c.Scripter.EvalSha(ctx, sha, keys, c.args(args)...)
}

// withSetClock returns a limiter whose clock starts in the year 2100, so that
// no key expires during a test.
func (d deployment) withSetClock(t *testing.T, prefix string, limits ...ratelimit.Limit) (*Limiter, *setClock) {
	const clock = "redis.call('TIME')"
	require.Equal(t, 1, strings.Count(takeSource, clock))
	c := &setClock{d.connect(), time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)}
	l := newLimiter(t, c, prefix, limits...)
	l.script = redis.NewScript(strings.Replace(takeSource, clock, "{ARGV[2], ARGV[3]}", 1))
	return l, c
}

type step struct {
	pause time.Duration
	key   string
	n     int64
	want  ratelimit.Decision
}

// keyedSteps returns random requests with the answers of a Keyed.
func keyedSteps(t *testing.T, seed uint64, limits []ratelimit.Limit, burst int64, pause time.Duration) []step {
	var steps []step
	synctest.Test(t, func(t *testing.T) {
		k, err := ratelimit.NewKeyed(10, limits...)
		require.NoError(t, err)
		rng := rand.New(rand.NewPCG(seed, 1))
		for range 200 {
			s := step{key: fmt.Sprint(rng.IntN(2)), n: []int64{0, 1, 1, burst, rng.Int64N(burst) + 1}[rng.IntN(5)]}
			switch rng.IntN(4) {
			case 0:
				s.pause = time.Duration(rng.Int64N(int64(pause)))
			case 1: // the last request again, on either side of its RetryAfter
				if len(steps) > 0 && steps[len(steps)-1].want.RetryAfter < 30*day {
					s = steps[len(steps)-1]
					s.pause = s.want.RetryAfter + time.Duration(rng.IntN(2))*(time.Microsecond-1)
				}
			}
			s.pause = s.pause.Truncate(time.Microsecond)
			time.Sleep(s.pause)
			s.want, err = k.Take(t.Context(), s.key, s.n)
			require.NoError(t, err)
			steps = append(steps, s)
		}
	})
	return steps
}

func (d deployment) testSameAsKeyed(t *testing.T) {
	type limits = []ratelimit.Limit
	for i, c := range []struct {
		limits limits
		burst  int64
		pause  time.Duration
	}{
		{limits{{Count: 3, Per: time.Second}}, 3, time.Second},
		{limits{{Count: 1, Per: day}}, 1, 2 * day},
		{limits{{Count: 7, Per: 1001, Burst: 100}}, 100, 20 * time.Microsecond},
		{limits{{Count: 600e6, Per: time.Second}}, 600e6, time.Second},
		{limits{{Count: 12_500_000_001, Per: time.Second}}, 12_500_000_001, time.Second},
		{limits{{Count: 3_999_999_999_997, Per: day + 1}}, 3_999_999_999_997, day},
		{limits{{Count: 1, Per: day, Burst: 36500}}, 36500, 30 * day},
		{limits{{Burst: 40}}, 3, day},
		{limits{{Count: 10, Per: time.Second}, {Count: 70, Per: time.Hour}}, 10, 2 * time.Second},
		{limits{{Count: 7, Per: time.Minute}, {Burst: 90}, {Count: 3, Per: time.Second, Burst: 5}}, 5, time.Minute},
	} {
		l, clock := d.withSetClock(t, "same:", c.limits...)
		admitted, refused := 0, 0
		for j, s := range keyedSteps(t, uint64(i), c.limits, c.burst, c.pause) {
			clock.now = clock.now.Add(s.pause)
			require.Equal(t, s.want, take(t, l, s.key, s.n), "%v, step %d: %+v", c.limits, j, s)
			if !s.want.OK {
				refused++
			} else if s.n > 0 {
				admitted++
			}
		}
		require.Positive(t, min(admitted, refused), "%v: the steps must reach both answers", c.limits)
	}
}

func (d deployment) testThreeClients(t *testing.T) {
	race := func(limit ratelimit.Limit) int64 {
		var admitted atomic.Int64
		var wg sync.WaitGroup
		for range 3 {
			l := newLimiter(t, d.connect(), "three:", limit)
			for range 4 {
				wg.Go(func() {
					for range 100 {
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
	const key = "api:832fd337:alice"
	require.Equal(t, key, l.prefix+"alice")
	value, err := c.Get(ctx, key).Bytes()
	require.NoError(t, err)
	// 4,102,444,800,333,333 microseconds, and one part of three.
	require.Equal(t, "432d264dba11ac2a3ff0000000000000", fmt.Sprintf("%x", value))
	expires, err := c.Do(ctx, "PEXPIRETIME", key).Int64()
	require.NoError(t, err)
	require.EqualValues(t, int64(4_102_444_800_334), expires)

	take(t, l, "reader", 0)
	require.ErrorIs(t, c.Get(ctx, l.prefix+"reader").Err(), redis.Nil)

	quota := newLimiter(t, c, "api:", ratelimit.Limit{Burst: 1})
	require.True(t, take(t, quota, "alice", 1).OK)
	require.Equal(t, ratelimit.Decision{Limit: 1, RetryAfter: ratelimit.Never, ResetAfter: ratelimit.Never}, take(t, quota, "alice", 1))
	require.EqualValues(t, -1, c.PTTL(ctx, quota.prefix+"alice").Val(), "a quota never expires")
}

func (d deployment) testSharing(t *testing.T) {
	c := d.connect()
	daily := ratelimit.Limit{Count: 1, Per: day}
	for _, key := range []string{"", "a", "{a}", "a}{", "\x00\xff", "'); return 1 --\r\n", strings.Repeat("k", 1<<16)} {
		require.True(t, take(t, newLimiter(t, c, "x:", daily), key, 1).OK)
		require.False(t, take(t, newLimiter(t, c, "x:", ratelimit.Limit{Count: 2, Per: 2 * day, Burst: 1}), key, 1).OK, "an equal limit")
		require.True(t, take(t, newLimiter(t, c, "y:", daily), key, 1).OK, "another prefix")
		require.True(t, take(t, newLimiter(t, c, "x:", daily, daily), key, 1).OK, "other limits")
	}
}

func (d deployment) testClockSetBack(t *testing.T) {
	l, clock := d.withSetClock(t, "back:", ratelimit.Limit{Count: 2, Per: time.Second})
	take(t, l, "k", 2)
	clock.now = clock.now.Add(-time.Minute)
	require.Equal(t, ratelimit.Decision{Limit: 2, RetryAfter: 60500 * time.Millisecond, ResetAfter: 61 * time.Second}, take(t, l, "k", 1))
}

func (d deployment) testForeignValue(t *testing.T) {
	c := d.connect()
	l := newLimiter(t, c, "foreign:", ratelimit.Limit{Count: 1, Per: day})
	for _, value := range []string{"short", "sixteen letters!"} {
		require.NoError(t, c.Set(t.Context(), l.prefix+"k", value, 0).Err())
		_, err := l.Take(t.Context(), "k", 1)
		require.ErrorContains(t, err, "these limits")
		require.Equal(t, value, c.Get(t.Context(), l.prefix+"k").Val())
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
}
