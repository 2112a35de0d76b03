package bloombench

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/redisbloom"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

// onRedis times the adapter beside the cheapest command that reads a bit, and
// beside itself on a filter of ten times the size.
func onRedis(s *measure.Session) {
	ctx := context.Background()
	client := redis.NewClient(&redis.Options{Addr: engine.Redis(s).Addr})
	s.Cleanup(func() { _ = client.Close() })
	n := uint64(s.Size(1_000_000, 10_000))
	usual, err := redisbloom.New(ctx, client, "usual", n, rate, adapters.AcceptDataLoss)
	s.Check(err)
	large, err := redisbloom.New(ctx, client, "large", 10*n, rate, adapters.AcceptDataLoss)
	s.Check(err)

	type batchCall func(*redisbloom.Filter, context.Context, []bool, [][]byte) ([]bool, error)
	var next uint64 // every run has keys of its own, so that adds change bits
	run := func(call batchCall, f *redisbloom.Filter, batch, calls int) func() uint64 {
		keys := newKeys(batch, 16)
		var answers []bool
		return func() (digest uint64) {
			for range calls {
				answers, err = call(f, ctx, answers[:0], number(keys, next))
				s.Check(err)
				next += uint64(batch)
				digest += count(answers)
			}
			return digest
		}
	}
	getBits := func(batch, calls int) func() uint64 {
		return func() (digest uint64) {
			for range calls {
				pipe := client.Pipeline()
				for i := range batch {
					pipe.GetBit(ctx, "usual:bloom:0", int64(i))
				}
				replies, err := pipe.Exec(ctx)
				s.Check(err)
				digest += uint64(len(replies))
			}
			return digest
		}
	}

	const note = "The time for each key, over loopback. A batch is one round trip, for the floor too."
	for _, op := range []struct {
		name string
		call batchCall
	}{{"RedisAdd", (*redisbloom.Filter).AddBatch}, {"RedisContains", (*redisbloom.Filter).ContainsBatch}} {
		for _, c := range []struct{ batch, calls int }{{1, s.Size(200, 5)}, {1000, 2}} {
			s.Race(measure.Race{
				Name: fmt.Sprintf("%s/batch=%d", op.name, c.batch), Note: note, Ops: c.batch * c.calls,
				Ours:   measure.Entrant{Run: run(op.call, usual, c.batch, c.calls)},
				Others: []measure.Entrant{{Name: "one GETBIT", Role: measure.Floor, Run: getBits(c.batch, c.calls)}},
			})
		}
		s.Race(measure.Race{
			Name: op.name + "/batch=1000/n=10M", Note: note, Ops: 2000,
			Ours:   measure.Entrant{Run: run(op.call, large, 1000, 2)},
			Others: []measure.Entrant{{Name: "n=1M", Role: measure.Self, Run: run(op.call, usual, 1000, 2)}},
		})
	}
}
