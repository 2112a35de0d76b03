package redislimit

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// A releasedKey is what released code left in Redis after a client took tokens.
type releasedKey struct {
	Client     string
	Taken      int64
	Key, Value string
	Expires    int64 // in Unix milliseconds, or -1
}

func readGolden[T any](t *testing.T, name string) (rows []T) {
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &rows))
	require.NotEmpty(t, rows)
	return rows
}

// plant stores a released value, and moves the clock on by 100 ms.
func (d deployment) plant(t *testing.T, k releasedKey, clock *setClock) {
	value, err := hex.DecodeString(k.Value)
	require.NoError(t, err)
	require.NoError(t, d.client.Set(t.Context(), k.Key, value, 0).Err())
	clock.now = clock.now.Add(100 * time.Millisecond)
}

// replant checks that today's code has written the same key, and then plants it.
func (d deployment) replant(t *testing.T, k releasedKey, clock *setClock) {
	c, ctx := d.client, t.Context()
	require.Equal(t, k.Value, hex.EncodeToString([]byte(c.Get(ctx, k.Key).Val())), k.Key)
	require.Equal(t, k.Expires, c.Do(ctx, "PEXPIRETIME", k.Key).Val(), k.Key)
	d.plant(t, k, clock)
}

func (d deployment) testReleasedKeys(t *testing.T) {
	type row struct {
		releasedKey
		Limits []ratelimit.Limit
		Next   ratelimit.Decision // on one more token
	}
	for _, g := range readGolden[row](t, "v1.json") {
		l, clock := d.withSetClock(t, "api:", g.Limits...)
		d.plant(t, g.releasedKey, clock)
		require.Equal(t, g.Next, take(t, l, g.Client, 1), g.Key)
		require.NoError(t, l.Reset(t.Context(), g.Client))
		require.Zero(t, take(t, l, g.Client, 0).ResetAfter, "the old debt is taken over only once")
		require.NoError(t, d.client.Del(t.Context(), g.Key).Err())
		require.NoError(t, d.client.Del(t.Context(), "api:buckets:"+g.Client).Err())
	}
	for _, g := range readGolden[row](t, "v2.json") {
		l, clock := d.withSetClock(t, "api:", g.Limits...)
		if _, single := d.client.(*redis.Client); single { // a Cluster keeps a new key for longer
			require.True(t, take(t, l, g.Client, g.Taken).OK)
			d.replant(t, g.releasedKey, clock)
		} else {
			d.plant(t, g.releasedKey, clock)
		}
		require.Equal(t, g.Next, take(t, l, g.Client, 1), g.Key)
		require.NoError(t, d.client.Del(t.Context(), g.Key).Err())
	}
}

func (d deployment) testReleasedQuotas(t *testing.T) {
	type row struct {
		releasedKey
		Count  int64
		Period ratelimit.Period
		Zone   string
		Next   ratelimit.Decision // on one more token
	}
	for _, g := range readGolden[row](t, "v1-quota.json") {
		zone, err := time.LoadLocation(g.Zone)
		require.NoError(t, err)
		clock := d.newSetClock()
		q, err := NewQuota(clock, "api:", Fail, g.Count, g.Period, zone)
		require.NoError(t, err)
		require.True(t, take(t, q, g.Client, g.Taken).OK)
		d.replant(t, g.releasedKey, clock)
		require.Equal(t, g.Next, take(t, q, g.Client, 1), g.Key)
		require.NoError(t, d.client.Del(t.Context(), g.Key).Err())
	}
}

func (d deployment) testReleasedQueues(t *testing.T) {
	type row struct {
		releasedKey
		Config ratelimit.LeakyConfig
		Wait   time.Duration // for one more turn
	}
	for _, g := range readGolden[row](t, "v1-queue.json") {
		clock := d.newSetClock()
		w, err := NewWaiter(clock, "api:", Fail, g.Config)
		require.NoError(t, err)
		d.plant(t, g.releasedKey, clock)
		turn, err := w.reserve(t.Context(), g.Client, ratelimit.Never)
		require.NoError(t, err)
		require.True(t, turn.booked)
		require.Equal(t, g.Wait, turn.wait, g.Key)
		require.NoError(t, d.client.Del(t.Context(), g.Key).Err())
	}
}
