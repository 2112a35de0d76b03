package redisstore

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/linktest"
	"github.com/sysalgo/sysalgo/adapters/internal/redistest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

// plant puts a golden file's keys on a new server. Each line holds a key, its
// expiry or -1, its type, and in hex its value or one of its members or fields.
func plant(t *testing.T, name string) redis.UniversalClient {
	ctx, client := t.Context(), redistest.Connect(t, engine.Redis(t, engine.DurableRedis()...).Addr)
	file, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	for line := range strings.Lines(string(file)) {
		var key, kind, value string
		var expiry int64
		_, err := fmt.Sscanf(line, "%s %d %s %x", &key, &expiry, &kind, &value)
		require.NoError(t, err)
		switch kind {
		case "zset":
			require.NoError(t, client.ZAdd(ctx, key, redis.Z{Member: value}).Err())
		case "hash":
			require.NoError(t, client.HSet(ctx, key, value, 1).Err())
		default:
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
	linktest.TestV1(t, open(t, plant(t, "v1.keys"), "links:"))
}

func TestGoldenV2(t *testing.T) {
	t.Parallel()
	linktest.TestHolds(t, open(t, plant(t, "v2.keys"), "links:"), linktest.V2())
}

// The third file holds the records of the other two, all indexed.
func TestGoldenV3(t *testing.T) {
	t.Parallel()
	records := append(linktest.V2(), linktest.V1()...)
	ctx, want := t.Context(), plant(t, "v3.keys")
	got := redistest.Connect(t, engine.Redis(t, engine.DurableRedis()...).Addr)
	s := open(t, got, "links:")
	for _, r := range records {
		require.NoError(t, s.Create(ctx, r))
	}
	keys := want.Keys(ctx, "*").Val()
	require.ElementsMatch(t, keys, got.Keys(ctx, "*").Val())
	for _, key := range keys {
		if key != "links:#indexed" { // which names the server
			require.Equal(t, want.Dump(ctx, key).Val(), got.Dump(ctx, key).Val(), key)
		}
		require.Equal(t, want.Do(ctx, "pexpiretime", key).Val(), got.Do(ctx, "pexpiretime", key).Val(), key)
	}
	linktest.TestHolds(t, open(t, want, "links:"), records)
}

func TestDamagedRecords(t *testing.T) {
	t.Parallel()
	ctx, client := t.Context(), plant(t, "v1.keys")
	require.NoError(t, client.SetRange(ctx, "links:shared", 30, "x").Err())
	require.NoError(t, errors.Join(client.Del(ctx, "links:revoked").Err(), client.LPush(ctx, "links:revoked", "x").Err()))
	linktest.TestDamage(t, open(t, client, "links:"))
}
