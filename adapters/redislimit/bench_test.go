package redislimit

import (
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/ratelimit"
)

// The plain alternative is the INCR of a fixed-window counter.
func BenchmarkTake(b *testing.B) {
	client := redis.NewClient(&redis.Options{Addr: engine.Redis(b).Addr})
	defer client.Close()
	l, err := New(client, "", Fail, ratelimit.Limit{Count: 1000, Per: time.Second, Burst: 1e9})
	require.NoError(b, err)
	b.Run("impl=sysalgo", func(b *testing.B) {
		for b.Loop() {
			if d, err := l.Take(b.Context(), "k", 1); !d.OK {
				b.Fatal(d, err)
			}
		}
	})
	b.Run("impl=incr", func(b *testing.B) {
		for b.Loop() {
			if err := client.Incr(b.Context(), "counter").Err(); err != nil {
				b.Fatal(err)
			}
		}
	})
}
