package redisbitmap_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/redisbitmap"
	"github.com/sysalgo/sysalgo/bitmap"
)

// testGolden reads the keys and values that the first release wrote, and then
// writes the same ones.
func testGolden(t *testing.T, client redis.UniversalClient) {
	var golden struct {
		Strings map[string][]byte
		Sets    map[string][]string
	}
	require.NoError(t, json.Unmarshal(must(os.ReadFile("testdata/v1.json")), &golden))
	ctx := t.Context()
	for key, value := range golden.Strings {
		must(client.Set(ctx, key, value, 0).Result())
	}
	for key, members := range golden.Sets {
		must(client.SAdd(ctx, key, members).Result())
	}

	ids := []uint64{0, 7, 9, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 500, math.MaxUint64}
	for c, want := range map[*redisbitmap.Counter][]uint64{
		must(redisbitmap.New(client, "golden-bits:", 1000)): ids[:len(ids)-1],
		must(redisbitmap.NewSparse(client, "golden-sets:")): ids,
	} {
		require.Equal(t, want, slices.Collect(must(c.Get(ctx, "post")).All()))
		require.True(t, must(c.Delete(ctx, "post")))
		must(c.Add(ctx, "post", want[0]))
		require.NoError(t, c.Merge(ctx, "post", bitmap.Of(want[1:]...)))
	}
	for key, value := range golden.Strings {
		require.Equal(t, value, must(client.Get(ctx, key).Bytes()))
	}
	for key, members := range golden.Sets {
		require.ElementsMatch(t, members, must(client.SMembers(ctx, key).Result()))
	}
}
