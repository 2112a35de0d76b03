package zklease

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

func BenchmarkLease(b *testing.B) {
	l := open(b, engine.ZooKeeper(b).Addr)
	require.NoError(b, l.create(l.node))
	b.Run("impl=sysalgo", func(b *testing.B) {
		for b.Loop() {
			_, err := l.Lease(b.Context(), 1)
			require.NoError(b, err)
		}
	})
	b.Run("impl=driver", func(b *testing.B) {
		for b.Loop() {
			data, stat, err := l.conn.Get(l.node)
			require.NoError(b, err)
			_, err = l.conn.Set(l.node, data, stat.Version)
			require.NoError(b, err)
		}
	})
}
