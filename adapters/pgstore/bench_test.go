package pgstore

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

func BenchmarkGet(b *testing.B) {
	ctx, s := b.Context(), open(b, engine.Postgres(b).URL, "links")
	require.NoError(b, s.Create(ctx, record("aB3")))
	b.Run("impl=sysalgo", func(b *testing.B) {
		for b.Loop() {
			_, err := s.Get(ctx, "aB3")
			require.NoError(b, err)
		}
	})
	b.Run("impl=driver", func(b *testing.B) {
		for b.Loop() {
			var url string
			require.NoError(b, s.pool.QueryRow(ctx, "SELECT url FROM links WHERE code = $1", "aB3").Scan(&url))
		}
	})
}
