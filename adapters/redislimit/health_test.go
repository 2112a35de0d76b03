package redislimit

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// A twoNodes is a Cluster that holds the keys which end in "a" on one node, and
// the rest on another. The first is hung, and the second admits everything.
type twoNodes struct {
	redis.Scripter
	a, b      *redis.Client // never dialled
	hungCalls atomic.Int64
}

func (c *twoNodes) MasterForKey(_ context.Context, key string) (*redis.Client, error) {
	if key != "" && key[len(key)-1] == 'a' {
		return c.a, nil
	}
	return c.b, nil
}

func (c *twoNodes) EvalSha(ctx context.Context, _ string, keys []string, _ ...any) *redis.Cmd {
	if node, _ := c.MasterForKey(ctx, keys[0]); node == c.a {
		c.hungCalls.Add(1)
		time.Sleep(time.Hour)
	}
	return redis.NewCmdResult(string(make([]byte, 24)), nil)
}

func TestAHungNodeHoldsUpOnlyItsKeys(t *testing.T) {
	c := &twoNodes{a: redis.NewClient(&redis.Options{Addr: "127.0.0.1:0"}), b: redis.NewClient(&redis.Options{Addr: "127.0.0.2:0"})}
	closing(t, c.a)
	closing(t, c.b)
	synctest.Test(t, func(t *testing.T) {
		l, err := New(c, "", Refuse, ratelimit.Limit{Count: 1, Per: day})
		require.NoError(t, err)
		for i := range 50 {
			require.True(t, take(t, l, fmt.Sprint(i, "b"), 1).OK)
			require.False(t, take(t, l, fmt.Sprint(i, "a"), 1).OK)
		}
		require.EqualValues(t, 1, c.hungCalls.Load(), "the other node's replies do not make it count as well")
		time.Sleep(day)
	})
}

// A withoutV1 is a Cluster whose node with the keys of version 1 can be away.
type withoutV1 struct {
	*setClock
	away bool
}

func (c *withoutV1) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *redis.Cmd {
	if c.away && sha == getScript.Hash() {
		return redis.NewCmdResult(nil, redis.ErrClosed)
	}
	return c.setClock.EvalSha(ctx, sha, keys, args...)
}

func (d deployment) testUnreachableV1(t *testing.T) {
	c := &withoutV1{d.newSetClock(), true}
	l := newLimiter(t, c, "away:", ratelimit.Limit{Burst: 40})
	require.NoError(t, d.client.Set(t.Context(), "away:03a59898:k", pack(nil, 40, 0), 0).Err())
	require.True(t, take(t, l, "k", 1).OK)
	c.away = false
	require.False(t, take(t, l, "k", 1).OK, "the debt is taken over when its node is back")
}
