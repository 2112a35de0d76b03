package ratelimitbench

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/redislimit"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/ratelimit"
)

// shared runs both limiters through one client, on one Redis over loopback.
func shared(s *measure.Session) {
	ctx, ops := context.Background(), s.Size(800, 200)
	client := redis.NewClient(&redis.Options{Addr: engine.Redis(s).Addr})
	s.Cleanup(func() { _ = client.Close() })
	keys := skewed(100, ops)

	for _, c := range []struct {
		answer  string
		limit   ratelimit.Limit
		callers int
		outage  redislimit.Outage
	}{
		{"admit", slow, 1, redislimit.Fail},
		{"refuse", scarce, 1, redislimit.Fail},
		{"admit", slow, 16, redislimit.Fail},
		{"admit, ready to fall back", slow, 16, redislimit.Refuse},
	} {
		s.Check(client.FlushAll(ctx).Err())
		ours, err := redislimit.New(client, "rate:", c.outage, c.limit)
		s.Check(err)
		peer := redis_rate.NewLimiter(client)
		limit := redis_rate.Limit{Rate: int(c.limit.Count), Period: c.limit.Per, Burst: int(c.limit.Burst)}
		peerTaking := func(from, to int) (n uint64) {
			for _, key := range keys[from:to] {
				r, err := peer.Allow(ctx, key, limit)
				n += one(err == nil && r.Allowed > 0)
			}
			return n
		}
		// The first request of each key is admitted under either limit.
		if taking(ours, keys)(0, ops) == 0 || peerTaking(0, ops) == 0 {
			s.Fatalf("Redis admitted nothing")
		}
		lost := ""
		if strings.Contains(c.answer, "fall back") {
			lost = "So that it can give up on a hung server, each call runs in a goroutine of its own; the peer would wait."
		}
		s.Race(measure.Race{
			Name: fmt.Sprintf("redislimit.Take/%s/callers=%d", c.answer, c.callers), Ops: ops, Brief: c.answer == "admit" && c.callers > 1,
			Lost: lost,
			Ours: measure.Entrant{Run: split(c.callers, ops, taking(ours, keys))},
			Others: []measure.Entrant{
				{Name: "redis_rate", Target: 1, Run: split(c.callers, ops, peerTaking)},
				{Name: "PING", Role: measure.Floor, Run: split(c.callers, ops, func(from, to int) (n uint64) {
					for range to - from {
						n += one(client.Ping(ctx).Err() == nil)
					}
					return n
				})},
			},
		})
	}
}
