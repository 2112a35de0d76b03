package redisstore

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/goldentest"
	"github.com/sysalgo/sysalgo/adapters/internal/redistest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

// plant puts a golden file's keys on a new server. Each line holds a key, its
// expiry or -1, its type, and in hex its value or one of its members.
func plant(t *testing.T, name string) redis.UniversalClient {
	ctx, client := t.Context(), redistest.Connect(t, engine.Redis(t).Addr)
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
