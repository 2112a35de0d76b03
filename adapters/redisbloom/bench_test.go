package redisbloom

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func BenchmarkContains(b *testing.B) {
	ctx, client := b.Context(), single(b)
	f, err := New(ctx, client, "crawl", 1_000_000, 0.01)
	require.NoError(b, err)
	b.Run("impl=sysalgo", func(b *testing.B) {
		for b.Loop() {
			_, err := f.ContainsString(ctx, "https://go.dev/")
			require.NoError(b, err)
		}
	})
	b.Run("impl=driver", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, client.GetBit(ctx, "crawl:bloom:0", 7).Err())
		}
	})
}
