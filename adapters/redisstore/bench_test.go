package redisstore

import (
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters"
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

func BenchmarkListUnowned(b *testing.B) {
	client := redistest.Connect(b, engine.Redis(b, engine.DurableRedis()...).Addr)
	for _, n := range []int{2_000, 200_000} {
		b.Run(fmt.Sprint("links=", n), func(b *testing.B) {
			s := open(b, client, b.Name()+":")
			middle, start := storeUnindexed(b, s, n)[n/2].Link, time.Now()
			require.NoError(b, s.migrate(b.Context()))
			migration := time.Since(start)
			for b.Loop() {
				_, err := s.List(b.Context(), "", middle, 50)
				require.NoError(b, err)
			}
			b.ReportMetric(migration.Seconds(), "s/migration")
		})
	}
}

func BenchmarkCreate(b *testing.B) {
	for replicas := range 3 {
		primary, _ := replicated(b, replicas)
		for name, options := range map[string][]adapters.Option{"default": nil, "AcceptDataLoss": {adapters.AcceptDataLoss}} {
			b.Run(fmt.Sprintf("replicas=%d/options=%s", replicas, name), func(b *testing.B) {
				s := patient(open(b, primary, "links:", options...))
				for b.Loop() {
					require.NoError(b, s.Create(b.Context(), record(rand.Text())))
				}
			})
		}
	}
}
