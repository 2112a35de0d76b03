package bitmapbench

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/redisbitmap"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/bitmap"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

// redisMemory asks a real server how many readers it takes for redisbitmap's
// bitmap to be smaller than its set. It adds them in steps of 0.005% of the users.
func redisMemory(s *measure.Session) {
	ctx := context.Background()
	client := redis.NewClient(&redis.Options{Addr: engine.Redis(s).Addr})
	s.Cleanup(func() { _ = client.Close() })
	sets := measure.Must(redisbitmap.NewSparse(client, "set:", adapters.AcceptDataLoss))
	bits := measure.Must(redisbitmap.New(client, "bits:", 500_000_000, adapters.AcceptDataLoss))

	for _, millions := range []int{1, s.Size(50, 2)} {
		key, users := fmt.Sprintf("users=%dM", millions), millions*1_000_000
		ids, step := shuffled(ascending(users/50, uint64(users), 1)), users/20_000
		readers := 0
		sizeAfterStep := func(c *redisbitmap.Counter, prefix string) int64 {
			s.Check(c.Merge(ctx, key, bitmap.Of(ids[readers:readers+step]...)))
			return measure.Must(client.MemoryUsage(ctx, prefix+key, 0).Result()) // 0 visits every member
		}
		for sizeAfterStep(sets, "set:") < sizeAfterStep(bits, "bits:") {
			readers += step
		}
		s.Figure("Redis/bitmap-smaller-from/"+key, "readers", float64(readers+step), nil)
	}
}
