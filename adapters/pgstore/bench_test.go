package pgstore

import (
	"crypto/rand"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters"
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
			require.NoError(b, s.primary.pool.QueryRow(ctx, "SELECT url FROM links WHERE code = $1", "aB3").Scan(&url))
		}
	})
}

// BenchmarkCreate shows what the checks in a write cost, and the wait for a standby.
func BenchmarkCreate(b *testing.B) {
	alone := engine.Postgres(b).URL
	unchecked, err := New(b.Context(), connect(b, alone), "links", adapters.AcceptDataLoss)
	require.NoError(b, err)
	create := func(s *Store) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, s.Create(b.Context(), record(rand.Text())))
			}
		}
	}
	b.Run("standbys=0/checks=off", create(unchecked))
	b.Run("standbys=0/checks=on", create(open(b, alone, "links")))
	b.Run("standbys=1/checks=on", create(open(b, engine.PostgresGroup(b).Nodes[0].URL, "links")))
}
