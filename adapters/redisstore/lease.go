package redisstore

import (
	"context"
	"fmt"
	"math"

	"github.com/redis/go-redis/v9"
)

// Lease reserves the n numbers from start. It takes one round trip. If the driver sends
// it twice, the first range is never used.
func (s *Store) Lease(ctx context.Context, n uint64) (start uint64, err error) {
	if n == 0 || n > math.MaxInt64 {
		return 0, fmt.Errorf("redisstore: cannot lease %d numbers", n)
	}
	// The driver does not notice a cancellation while it waits for a reply.
	// Its ReadTimeout ends a call that is left behind.
	reply := make(chan *redis.Cmd, 1)
	go func() { reply <- s.writer.Do(ctx, s.counter, "incrby", s.counter, n) }()

	var end int64
	select {
	case cmd := <-reply:
		end, err = cmd.Int64() // Redis itself refuses to pass MaxInt64
	case <-ctx.Done():
		err = ctx.Err()
	}
	switch {
	case err != nil:
		return 0, fmt.Errorf("redisstore: leasing %d numbers: %w", n, err)
	case end < int64(n):
		return 0, fmt.Errorf("redisstore: the counter %q was negative", s.counter)
	}
	return uint64(end) - n, nil
}
