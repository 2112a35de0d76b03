package redisstore

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/goldentest"
	"github.com/sysalgo/sysalgo/adapters/internal/redistest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener"
)

// plant puts a golden file's keys on a new server. Each line holds a key, its
// expiry or -1, its type, and in hex its value or one of its members.
func plant(t *testing.T, name string) redis.UniversalClient {
	ctx, client := t.Context(), redistest.Connect(t, engine.Redis(t, engine.DurableRedis()...).Addr)
	file, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	for line := range strings.Lines(string(file)) {
		var key, kind, value string
		var expiry int64
		_, err := fmt.Sscanf(line, "%s %d %s %x", &key, &expiry, &kind, &value)
		require.NoError(t, err)
		if kind == "zset" {
			require.NoError(t, client.ZAdd(ctx, key, redis.Z{Member: value}).Err())
		} else {
			require.NoError(t, client.Set(ctx, key, value, 0).Err())
		}
		if expiry >= 0 {
			require.NoError(t, client.Do(ctx, "pexpireat", key, expiry).Err())
		}
	}
	return client
}

func TestGoldenV1(t *testing.T) {
	t.Parallel()
	goldentest.TestV1(t, open(t, plant(t, "v1.keys"), "links:"))
}

func TestGoldenV2(t *testing.T) {
	t.Parallel()
	goldentest.TestHolds(t, open(t, plant(t, "v2.keys"), "links:"), goldentest.V2())
}

// A record with no owner and no edit has the release's bytes and no other key,
// so old and new servers read, list and swap each other's.
func TestWritesWhatIsGolden(t *testing.T) {
	t.Parallel()
	for name, records := range map[string][]shortener.Record{"v1.keys": goldentest.V1(), "v2.keys": goldentest.V2()} {
		ctx, want := t.Context(), plant(t, name)
		got := redistest.Connect(t, engine.Redis(t, engine.DurableRedis()...).Addr)
		goldentest.Fill(t, open(t, got, "links:"), records)
		want.Del(ctx, "links:#counter")
		keys := want.Keys(ctx, "*").Val()
		require.ElementsMatch(t, keys, got.Keys(ctx, "*").Val())
		for _, key := range keys {
			require.Equal(t, want.Dump(ctx, key).Val(), got.Dump(ctx, key).Val(), key)
			require.Equal(t, want.Do(ctx, "pexpiretime", key).Val(), got.Do(ctx, "pexpiretime", key).Val(), key)
		}
	}
}

func TestDamagedRecords(t *testing.T) {
	t.Parallel()
	ctx, client := t.Context(), plant(t, "v1.keys")
	require.NoError(t, client.SetRange(ctx, "links:shared", 30, "x").Err())
	require.NoError(t, errors.Join(client.Del(ctx, "links:revoked").Err(), client.LPush(ctx, "links:revoked", "x").Err()))
	goldentest.TestDamage(t, open(t, client, "links:"))
}
