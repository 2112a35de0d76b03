package switching

import (
	"testing"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/redislimit"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/ratelimit"
)

func TestRedisRate(t *testing.T) {
	client, ctx := redis.NewClient(&redis.Options{Addr: engine.Redis(t).Addr}), t.Context()
	defer client.Close()
	theirs := redis_rate.NewLimiter(client)
	ours, err := redislimit.New(client, "ours:", redislimit.Fail, ratelimit.Limit{Count: 1, Per: time.Hour, Burst: 10})
	require.NoError(t, err)
	for range 2 {
		for _, n := range []int{1, 4, 6, 3, 3, 1} {
			want, err := theirs.AllowN(ctx, "k", redis_rate.Limit{Rate: 1, Period: time.Hour, Burst: 10}, n)
			require.NoError(t, err)
			got, err := ours.Take(ctx, "k", int64(n))
			require.NoError(t, err)
			require.Equal(t, want.Allowed > 0, got.OK)
			require.Equal(t, want.ResetAfter.Round(time.Hour), got.ResetAfter.Round(time.Hour))
		}
		require.NoError(t, theirs.Reset(ctx, "k"))
		require.NoError(t, ours.Reset(ctx, "k"))
	}
	want, err := theirs.AllowN(ctx, "k", redis_rate.Limit{Rate: 1, Period: time.Hour, Burst: 10}, 11)
	require.NoError(t, err)
	require.Zero(t, want.Allowed)
	_, err = ours.Take(ctx, "k", 11)
	require.ErrorIs(t, err, ratelimit.ErrTooLarge)
}
