package redisstore

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters/internal/redistest"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

func BenchmarkGet(b *testing.B) {
	ctx, client := b.Context(), redistest.Connect(b, engine.Redis(b, engine.DurableRedis()...).Addr)
	s := open(b, client, "links:")
	require.NoError(b, s.Create(ctx, record("aB3")))
	b.Run("impl=sysalgo", func(b *testing.B) {
		for b.Loop() {
			_, err := s.Get(ctx, "aB3")
			require.NoError(b, err)
		}
	})
	b.Run("impl=driver", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, client.Get(ctx, "links:aB3").Err())
		}
	})
}
