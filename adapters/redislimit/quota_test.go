package redislimit

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
)

func newQuota(t *testing.T, c redis.Scripter, prefix string, count int64) *Quota {
	q, err := NewQuota(c, prefix, Fail, count, ratelimit.Day, time.UTC)
	require.NoError(t, err)
	return q
}

func (d deployment) testQuotaLayout(t *testing.T) {
	const key = "api:day:alice"
	clock, ctx := d.newSetClock(), t.Context()
	q := newQuota(t, clock, "api:", 1000)
	take(t, q, "alice", 950)
	require.Equal(t, 2, clock.calls, "the first call learns that the clock is years ahead")
	// 4,102,531,200 seconds, and 950 tokens.
	require.Equal(t, "41ee90f510000000408db00000000000", fmt.Sprintf("%x", d.client.Get(ctx, key).Val()))
	require.EqualValues(t, int64(4_102_531_200), d.client.Do(ctx, "EXPIRETIME", key).Val())
	take(t, q, "bob", 1)
	require.Equal(t, 3, clock.calls)

	require.Equal(t, ratelimit.Decision{Limit: 900, RetryAfter: day, ResetAfter: day}, take(t, newQuota(t, clock, "api:", 900), "alice", 1))
	clock.now = clock.now.Add(-time.Minute)
	require.Equal(t, day+time.Minute, take(t, q, "alice", 51).RetryAfter, "a clock set back forgives nothing")

	for range 3 {
		require.NoError(t, q.Adjust(ctx, "alice", math.MaxInt64))
	}
	require.False(t, take(t, q, "alice", 1).OK)
	require.NoError(t, q.Adjust(ctx, "alice", math.MinInt64))
	require.Zero(t, d.client.Exists(ctx, key).Val())

	for _, value := range []string{"short", "sixteen letters!"} {
		require.NoError(t, d.client.Set(ctx, key, value, 0).Err())
		_, err := q.Take(ctx, "alice", 1)
		require.ErrorContains(t, err, "state of a quota")
		require.Equal(t, value, d.client.GetDel(ctx, key).Val())
	}
}

func (d deployment) testQuotaOnRealClock(t *testing.T) {
	before := time.Now().UTC()
	got := take(t, newQuota(t, d.client, "real:", 5), "k", 2)
	after := time.Now().UTC()
	require.EqualValues(t, 3, got.Remaining)
	if before.Day() == after.Day() {
		require.WithinRange(t, before.Truncate(day).Add(day-got.ResetAfter), before.Truncate(time.Microsecond), after)
	}
}

func TestNewQuotaRefuses(t *testing.T) {
	refused := func(count int64, p ratelimit.Period, zone *time.Location) error {
		_, err := NewQuota(new(setClock), "", Fail, count, p, zone)
		return err
	}
	require.ErrorContains(t, refused(-1, ratelimit.Day, time.UTC), "count -1")
	require.ErrorContains(t, refused(1<<52+1, ratelimit.Day, time.UTC), "above 2^52")
	require.ErrorContains(t, refused(1, 9, time.UTC), "period 9")
	require.ErrorContains(t, refused(1, ratelimit.Day, nil), "zone is nil")
}

// FuzzReadQuota checks that no reply gives an impossible decision.
func FuzzReadQuota(f *testing.F) {
	f.Add(string(pack(nil, 1e15, 2e9, 7)))
	f.Add("twenty-four letters here")
	f.Fuzz(func(t *testing.T, reply string) {
		if now, end, used, err := readQuota(reply); err == nil && end.After(now) {
			d := (&Quota{count: 9}).decide(used, 3, 3, end.Sub(now))
			require.True(t, d.Remaining >= 0 && d.Remaining <= 6 && d.ResetAfter > 0 && d.OK == (d.RetryAfter == 0), d)
		}
	})
}
