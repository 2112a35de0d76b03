package bloombench

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/redisbloom"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/engine"
)

// onRedis times the adapter beside the cheapest command that reads a bit.
func onRedis(s *measure.Session) {
	ctx := context.Background()
	client := redis.NewClient(&redis.Options{Addr: engine.Redis(s).Addr})
	s.Cleanup(func() { _ = client.Close() })
	f, err := redisbloom.New(ctx, client, "bench", 1_000_000, rate)
	s.Check(err)
	trips := s.Size(200, 5)
	floor := measure.Entrant{Name: "one GETBIT", Role: measure.Floor, Ops: trips, Run: func() (digest uint64) {
		for i := range trips {
			bit, err := client.GetBit(ctx, "bench:bloom:0", int64(i)).Result()
			s.Check(err)
			digest += uint64(bit)
		}
		return digest
	}}

	var next uint64 // every run has keys of its own, so that adds change bits
	var answers []bool
	for _, op := range []struct {
		name string
		call func(context.Context, []bool, [][]byte) ([]bool, error)
	}{{"RedisAdd", f.AddBatch}, {"RedisContains", f.ContainsBatch}} {
		for _, c := range []struct{ batch, calls int }{{1, trips}, {1000, 2}} {
			keys := newKeys(c.batch, 16)
			s.Race(measure.Race{
				Name: fmt.Sprintf("%s/batch=%d", op.name, c.batch), Note: "The time for each key, over loopback.", Ops: c.batch * c.calls,
				Ours: measure.Entrant{Run: func() (digest uint64) {
					for range c.calls {
						answers, err = op.call(ctx, answers[:0], number(keys, next))
						s.Check(err)
						next += uint64(c.batch)
						digest += count(answers)
					}
					return digest
				}},
				Others: []measure.Entrant{floor},
			})
		}
	}
}
