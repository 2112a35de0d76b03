package redisbitmap_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/redistest"
	"github.com/sysalgo/sysalgo/adapters/redisbitmap"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

func BenchmarkAdd(b *testing.B) {
	ctx, client := b.Context(), redistest.Connect(b, engine.Redis(b, engine.DurableRedis()...).Addr)
	c := must(redisbitmap.New(client, "readers:", maxID))
	b.Run("impl=sysalgo", func(b *testing.B) {
		for b.Loop() {
			_, err := c.Add(ctx, "42", 1001)
			require.NoError(b, err)
		}
	})
	b.Run("impl=driver", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, client.SetBit(ctx, "readers:42", 1001, 1).Err())
		}
	})
}
