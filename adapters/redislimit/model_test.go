package redislimit

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
)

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
