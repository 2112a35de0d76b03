package redislimit

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// testReleasedKeys checks both ways that this release can share a server with
// the first, which wrote the golden file.
func (d deployment) testReleasedKeys(t *testing.T) {
	var golden []struct {
		Limits     []ratelimit.Limit
		Client     string
		Taken      int64
		Key, Value string
		Expires    int64
		Next       ratelimit.Decision // on one more token, 100 ms later
	}
	text, err := os.ReadFile("testdata/v1.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &golden))
	require.NotEmpty(t, golden)

	c, ctx := d.connect(), t.Context()
	for _, g := range golden {
		value, err := hex.DecodeString(g.Value)
		require.NoError(t, err)
		l, clock := d.withSetClock(t, "api:", g.Limits...)
		require.True(t, take(t, l, g.Client, g.Taken).OK)
		require.Equal(t, string(value), c.Get(ctx, g.Key).Val(), g.Key)
		require.Equal(t, g.Expires, c.Do(ctx, "PEXPIRETIME", g.Key).Val(), g.Key)

		require.NoError(t, c.Set(ctx, g.Key, value, 0).Err())
		clock.now = clock.now.Add(100 * time.Millisecond)
		require.Equal(t, g.Next, take(t, l, g.Client, 1), g.Key)
		require.NoError(t, c.Del(ctx, g.Key).Err())
	}
}
