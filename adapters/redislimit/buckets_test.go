package redislimit

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
)

type changeable interface {
	account
	ratelimit.Reserver
	SetLimits(limits ...ratelimit.Limit) error
}

// An offClock calls Redis from outside a synctest bubble, at the bubble's time.
type offClock struct {
	*setClock
	calls, done chan func()
}

func (c offClock) Eval(_ context.Context, script string, keys []string, args ...any) (cmd *redis.Cmd) {
	c.now = time.Now()
	c.calls <- func() { cmd = c.setClock.Eval(context.Background(), script, keys, args...) }
	<-c.done
	return cmd
}

func (d deployment) testReserveAndSetLimits(t *testing.T) {
	type limits = []ratelimit.Limit
	clock := offClock{d.newSetClock(), make(chan func()), make(chan func())}
	defer close(clock.calls)
	go func() {
		for call := range clock.calls {
			call()
			clock.done <- nil
		}
	}()
	// Where the limits change and tokens are refunded, every token is a whole number of
	// microseconds and the clock moves by whole tokens, so that the two round alike.
	for i, choices := range [][]limits{
		{{{Count: 3, Per: time.Second, Burst: 4}}},
		{{{Count: 7, Per: time.Minute}, ratelimit.Unlimited, {Count: 3, Per: time.Second, Burst: 5}, {Burst: 200}}},
		{{{Count: 10, Per: 10 * time.Second}}, {{Count: 5, Per: 10 * time.Second}}, {{Count: 4, Per: time.Second}}, {{Burst: 9}}},
		{{{Count: 4, Per: time.Second}, {Count: 30, Per: time.Minute}}, {{Count: 15, Per: time.Minute}, {Count: 900, Per: time.Hour}}},
	} {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(time.Until(clock.now))
			k, err := ratelimit.NewKeyed(10, choices[0]...)
			require.NoError(t, err)
			play := func(l changeable) (log []string) {
				rng, ctx, key := rand.New(rand.NewPCG(uint64(i), 3)), t.Context(), fmt.Sprint(i)
				var held []*ratelimit.Reservation
				for range 200 {
					switch n := rng.Int64N(4); rng.IntN(8 + i/2) {
					case 0:
						time.Sleep(time.Duration(n) * 4 * time.Second)
					case 1:
						require.NoError(t, l.SetLimits(choices[rng.IntN(len(choices))]...))
						log = append(log, fmt.Sprint(take(t, l, key, 1)))
					case 2, 3:
						if at := len(held) - 1 - int(n)/2; at >= 0 {
							held[at].Cancel()
						}
					case 8:
						require.NoError(t, l.Adjust(ctx, key, 1-n))
					default:
						r, err := l.Reserve(ctx, key, n, []time.Duration{0, time.Second, 20 * time.Second}[rng.IntN(3)])
						require.NoError(t, err)
						held, log = append(held, &r), append(log, fmt.Sprint(r.OK(), r.Delay()))
					}
					log = append(log, fmt.Sprint(take(t, l, key, 0)))
				}
				return log
			}
			require.Equal(t, play(k), play(newLimiter(t, clock, "turns:", choices[0]...)), choices)
		})
	}
}

func (d deployment) testRollingDeploy(t *testing.T) {
	hourly := func(n int64) ratelimit.Limit { return ratelimit.Limit{Count: n, Per: time.Hour} }
	clock := d.newSetClock()
	before, after := newLimiter(t, clock, "roll:", hourly(100)), newLimiter(t, clock, "roll:", hourly(50))
	passed := map[*Limiter]int{}
	for range 100 {
		for _, l := range []*Limiter{before, after} {
			if take(t, l, "k", 1).OK {
				passed[l]++
			}
		}
	}
	require.Equal(t, map[*Limiter]int{before: 75, after: 25}, passed)

	daily := newLimiter(t, clock, "roll:", hourly(100), ratelimit.Limit{Count: 5, Per: day})
	require.True(t, take(t, daily, "added", 5).OK)
	require.True(t, take(t, before, "added", 1).OK)
	require.False(t, take(t, daily, "added", 1).OK, "a server that lacks a limit does not forgive it")
	require.NoError(t, before.Reset(t.Context(), "added"))
	require.True(t, take(t, daily, "added", 5).OK)

	require.NoError(t, before.SetLimits(ratelimit.Unlimited))
	clock.calls = 0
	require.Equal(t, ratelimit.Decision{OK: true, Limit: math.MaxInt64, Remaining: math.MaxInt64}, take(t, before, "k", math.MaxInt64))
	r, err := before.Reserve(t.Context(), "k", math.MaxInt64, 0)
	require.NoError(t, err)
	require.True(t, r.OK())
	require.Zero(t, clock.calls)
	require.NoError(t, before.SetLimits(hourly(101)))
	require.EqualValues(t, 1, take(t, before, "k", 0).Remaining)

	require.NoError(t, newLimiter(t, clock, "roll:", ratelimit.Unlimited).Reset(t.Context(), "k"))
	require.EqualValues(t, 101, take(t, before, "k", 0).Remaining)
}
