package adaptersbench

import (
	"fmt"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/redislimit"
	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/ratelimit"
)

// redisLimit runs both limiters through one client, on a Redis that saves nothing.
// The answer is the number of requests admitted, so the limit is low enough to refuse some.
func redisLimit(s *measure.Session) {
	const burst = 50
	client := redis.NewClient(&redis.Options{Addr: engine.Redis(s).Addr})
	s.Cleanup(func() { _ = client.Close() })
	keys := input.Convert(input.Skewed(s.Size(800, 400), 100), func(i int) string { return fmt.Sprint("client:", i) })
	flush := func() { s.Check(client.FlushAll(ctx).Err()) }
	peer := redis_rate.NewLimiter(client)

	for _, c := range []struct {
		name    string
		callers int
		outage  redislimit.Outage
	}{
		{"callers=1", 1, redislimit.Fail},
		{"callers=16", 16, redislimit.Fail},
		{"callers=16/with-outage-policy", 16, redislimit.Refuse},
	} {
		ours := measure.Must(redislimit.New(client, "ours:", c.outage, ratelimit.Limit{Count: 1, Per: time.Hour, Burst: burst}))
		s.Race("redislimit.Take/"+c.name,
			measure.Parallel(measure.Ours, c.callers, keys, func(key string) uint64 {
				d, err := ours.Take(ctx, key, 1)
				return measure.One(err == nil && d.OK)
			}).Before(flush),
			measure.Parallel("redis_rate", c.callers, keys, func(key string) uint64 {
				r, err := peer.Allow(ctx, key, redis_rate.Limit{Rate: 1, Period: time.Hour, Burst: burst})
				return measure.One(err == nil && r.Allowed > 0)
			}).Before(flush))
	}
}
