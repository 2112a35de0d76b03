package redislimit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata" // so that the tests do not depend on the system's zones

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// A setClock is a client whose scripts read the time from two more arguments.
type setClock struct {
	redis.Scripter
	now   time.Time
	calls int
}

// newSetClock returns a client whose clock starts in the year 2100, so that no
// key expires during a test.
func (d deployment) newSetClock() *setClock {
	return &setClock{Scripter: d.client, now: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)}
}

func (c *setClock) Eval(ctx context.Context, script string, keys []string, args ...any) *redis.Cmd {
	c.calls++
	script = strings.Replace(script, "redis.call('TIME')", "{ARGV[#ARGV - 1], ARGV[#ARGV]}", 1)
	return c.Scripter.Eval(ctx, script, keys, append(args, c.now.Unix(), c.now.Nanosecond()/1000)...)
}

func (c *setClock) EvalSha(context.Context, string, []string, ...any) *redis.Cmd {
	return redis.NewCmdResult(nil, redis.ErrNoScript)
}

func (d deployment) withSetClock(t *testing.T, prefix string, limits ...ratelimit.Limit) (*Limiter, *setClock) {
	c := d.newSetClock()
	l := newLimiter(t, c, prefix, limits...)
	_, single := d.client.(*redis.Client)
	l.backend.sharded.Store(!single)
	return l, c
}

// An account is what the limiters and quotas have in common, in memory and here.
type account interface {
	ratelimit.Limiter
	Peek(ctx context.Context, key string) (ratelimit.Decision, error)
	Adjust(ctx context.Context, key string, n int64) error
	Reset(ctx context.Context, key string) error
}

type step struct {
	pause     time.Duration
	call, key string
	n         int64
	want      ratelimit.Decision
}

func (s step) do(t *testing.T, a account) (d ratelimit.Decision) {
	var err error
	switch ctx := context.Background(); s.call {
	case "Take":
		d, err = a.Take(ctx, s.key, s.n)
	case "Peek":
		d, err = a.Peek(ctx, s.key)
	case "Adjust":
		err = a.Adjust(ctx, s.key, s.n)
	case "Reset":
		err = a.Reset(ctx, s.key)
	}
	if err != nil {
		t.Fatalf("%+v: %v", s, err)
	}
	return d
}

// A script is random calls on a limiter: of up to burst tokens, and with pauses
// of up to pause between them.
type script struct {
	seed  uint64
	burst int64
	pause time.Duration
}

// compare runs the script on a limiter in memory, and then on one in Redis from
// the same moment. Each call must get the same answer.
func (sc script) compare(t *testing.T, clock *setClock, inRedis account, inMemory func() (account, error)) {
	var steps []step
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(clock.now))
		a, err := inMemory()
		require.NoError(t, err)
		rng := rand.New(rand.NewPCG(sc.seed, 1))
		for range 150 {
			s := step{
				call: []string{"Take", "Take", "Take", "Take", "Take", "Peek", "Peek", "Adjust", "Adjust", "Reset"}[rng.IntN(10)],
				key:  fmt.Sprint(sc.seed, rng.IntN(2)),
				n:    []int64{0, 1, 1, sc.burst, rng.Int64N(sc.burst) + 1}[rng.IntN(5)],
			}
			if s.call == "Adjust" {
				s.n *= []int64{1, 2, -1, -2}[rng.IntN(4)]
			}
			switch rng.IntN(4) {
			case 0:
				s.pause = time.Duration(rng.Int64N(int64(sc.pause)))
			case 1: // the last request again, on either side of its RetryAfter
				if len(steps) > 0 && steps[len(steps)-1].want.RetryAfter < 32*day {
					s = steps[len(steps)-1]
					s.pause = s.want.RetryAfter + time.Duration(rng.IntN(2))*(time.Microsecond-1)
				}
			}
			s.pause = s.pause.Truncate(time.Microsecond)
			time.Sleep(s.pause)
			s.want = s.do(t, a)
			steps = append(steps, s)
		}
	})
	admitted, refused := 0, 0
	for i, s := range steps {
		clock.now, clock.calls = clock.now.Add(s.pause), 0
		if got := s.do(t, inRedis); got != s.want {
			t.Fatalf("%+v, step %d: %+v gave %+v", sc, i, s, got)
		}
		// A quota expects the two clocks to keep pace, which these do not. In a Cluster,
		// a new key costs two more.
		_, single := clock.Scripter.(*redis.Client)
		if _, isQuota := inRedis.(*Quota); clock.calls != 1 && (!isQuota || clock.calls != 2) && (single || clock.calls != 3) {
			t.Fatalf("%+v, step %d: %d round trips", sc, i, clock.calls)
		}
		if s.call == "Take" && !s.want.OK {
			refused++
		} else if s.call == "Take" && s.n > 0 {
			admitted++
		}
	}
	require.Positive(t, min(admitted, refused), "%+v: the steps must reach both answers", sc)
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
		{limits{{Count: 1, Per: day, Burst: 3650}}, 3650, 30 * day},
		{limits{{Burst: 7}}, 3, day},
		{limits{{Count: 10, Per: time.Second}, {Count: 70, Per: time.Hour}}, 10, 2 * time.Second},
		{limits{{Count: 7, Per: time.Minute}, {Burst: 90}, {Count: 3, Per: time.Second, Burst: 5}}, 5, time.Minute},
	} {
		l, clock := d.withSetClock(t, "same:", c.limits...)
		script{uint64(i), c.burst, c.pause}.compare(t, clock, l, func() (account, error) { return ratelimit.NewKeyed(10, c.limits...) })
	}
}

func (d deployment) testSameAsQuota(t *testing.T) {
	for i, c := range []struct {
		count  int64
		period ratelimit.Period
		zone   string
		pause  time.Duration
	}{
		{5, ratelimit.Hour, "Asia/Kathmandu", time.Hour},
		{1000, ratelimit.Day, "America/Santiago", 12 * day}, // it has days without a midnight
		{1, ratelimit.Week, "Europe/Berlin", 9 * day},
		{1 << 48, ratelimit.Month, "UTC", 20 * day},
	} {
		zone, err := time.LoadLocation(c.zone)
		require.NoError(t, err)
		clock := d.newSetClock()
		q, err := NewQuota(clock, "same:", Fail, c.count, c.period, zone)
		require.NoError(t, err)
		script{uint64(i), c.count, c.pause}.compare(t, clock, q, func() (account, error) { return ratelimit.NewQuota(10, c.count, c.period, zone) })
	}
}

// Requests arrive at random. Each must be given the same wait or the same error.
func (d deployment) testSameAsKeyedLeaky(t *testing.T) {
	type arrival struct {
		pause, deadline, waited time.Duration
		key                     string
		err                     error
	}
	for i, c := range []ratelimit.LeakyConfig{
		{Count: 3, Per: time.Second},
		{Count: 3, Per: time.Second, Capacity: 4},
		{Count: 7, Per: time.Second, MaxWait: time.Second},
		{Count: 2, Per: time.Second, MaxWait: 1500*time.Millisecond - 1, Capacity: math.MaxInt},
		{Count: 2, Per: time.Second, MaxWait: ratelimit.Never, Capacity: 2},
	} {
		arrivals := make([]arrival, 120)
		synctest.Test(t, func(t *testing.T) {
			k, err := ratelimit.NewKeyedLeaky(10, c)
			require.NoError(t, err)
			rng := rand.New(rand.NewPCG(uint64(i), 2))
			var wg sync.WaitGroup
			for j := range arrivals {
				a := &arrivals[j]
				a.key, a.deadline = fmt.Sprint(i, rng.IntN(2)), []time.Duration{day, day, 700*time.Millisecond + 1}[rng.IntN(3)]
				a.pause = time.Duration(rng.IntN(20)/18*rng.IntN(8)) * time.Second / 4
				time.Sleep(a.pause)
				wg.Go(func() {
					ctx, cancel := context.WithTimeout(t.Context(), a.deadline)
					defer cancel()
					start := time.Now()
					a.err = k.Wait(ctx, a.key)
					a.waited = time.Since(start)
				})
				synctest.Wait()
			}
			wg.Wait()
		})
		clock := d.newSetClock()
		w, err := NewWaiter(clock, "same:", Fail, c)
		require.NoError(t, err)
		full := 0
		for j, a := range arrivals {
			clock.now = clock.now.Add(a.pause)
			got, err := w.reserve(t.Context(), a.key, a.deadline)
			require.NoError(t, err)
			if got.booked != (a.err == nil) || got.booked && got.wait != a.waited || !got.booked && errors.Is(w.refusal(got), ratelimit.ErrFull) != errors.Is(a.err, ratelimit.ErrFull) {
				t.Fatalf("%+v, arrival %d: %+v got %+v", c, j, a, got)
			}
			if errors.Is(a.err, ratelimit.ErrFull) {
				full++
			}
		}
		require.Positive(t, full, "%+v", c)
		require.Equal(t, len(arrivals)+2*2, clock.calls, "one each, and two more for each new key")
	}
}
