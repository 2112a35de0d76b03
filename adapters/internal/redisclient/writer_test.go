package redisclient

import (
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

func connect(t *testing.T, addr string) (*redis.Client, Writer) {
	client := redis.NewClient(&redis.Options{Addr: addr, ReadTimeout: time.Minute})
	t.Cleanup(func() { _ = client.Close() })
	w, err := NewWriter(t.Context(), client, nil)
	require.NoError(t, err)
	return client, w
}

func TestSettingChangesUnderAnOpenConnection(t *testing.T) {
	defer func(old time.Duration) { CheckInterval = old }(CheckInterval)
	CheckInterval = 0
	ctx := t.Context()
	client, w := connect(t, engine.Redis(t, engine.DurableRedis()...).Addr)
	require.NoError(t, w.Do(ctx, "n", "incr", "n").Err())
	require.NoError(t, client.ConfigSet(ctx, "appendfsync", "no").Err())
	require.ErrorIs(t, w.Do(ctx, "n", "incr", "n").Err(), adapters.ErrNotDurable)
	require.Equal(t, "1", client.Get(ctx, "n").Val())
}

func TestWriteThatChangesNothingWaits(t *testing.T) {
	ctx, primary := t.Context(), engine.Redis(t, engine.DurableRedis()...)
	host, port, _ := strings.Cut(primary.Addr, ":")
	replica := engine.Redis(t, "--replicaof", host, port)
	client, w := connect(t, primary.Addr)
	require.Eventually(t, func() bool { return parseReplication(client.Info(ctx).Val()).followed }, time.Minute, 10*time.Millisecond)
	w.Touch, w.Timeout = true, 50*time.Second
	require.NoError(t, w.Do(ctx, "kept", "sadd", "kept", 1).Err())
	require.NoError(t, w.Do(ctx, "brief", "sadd", "brief", 1).Err())
	require.NoError(t, client.Expire(ctx, "brief", time.Hour).Err())

	replica.Freeze()
	w.Timeout = time.Millisecond
	for _, key := range []string{"kept", "brief", "absent"} {
		before := client.Info(ctx, "persistence").Val()
		require.ErrorContains(t, w.Do(ctx, key, "srem", key, 2).Err(), "0 of 1 replicas")
		require.NotEqual(t, Field(before, "aof_current_size"), Field(client.Info(ctx, "persistence").Val(), "aof_current_size"))
	}
	require.EqualValues(t, -1, client.TTL(ctx, "kept").Val())
	require.InDelta(t, time.Hour, client.TTL(ctx, "brief").Val(), float64(10*time.Minute))
	require.Zero(t, client.Exists(ctx, "absent").Val())
}
