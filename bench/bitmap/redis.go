package bitmapbench

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/redisbitmap"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
)

// redisMemory asks a real server what each of redisbitmap's forms takes.
func redisMemory(s *measure.Session) {
	ctx := context.Background()
	client := redis.NewClient(&redis.Options{Addr: engine.Redis(s).Addr})
	s.Cleanup(func() { s.Check(client.Close()) })
	info, err := client.InfoMap(ctx, "server").Result()
	s.Check(err)
	note := "MEMORY USAGE on Redis " + info["Server"]["redis_version"] + " with its default settings."

	sets, err := redisbitmap.NewSparse(client, "set:", adapters.AcceptDataLoss)
	s.Check(err)
	bits, err := redisbitmap.New(client, "bits:", 500_000_000, adapters.AcceptDataLoss)
	s.Check(err)
	// add puts more IDs in both forms of key, and returns the bytes of each.
	add := func(key string, ids []uint64) (inBits, inSet float64) {
		b := buildOurs(ids)
		usage := func(c *redisbitmap.Counter, prefix string) float64 {
			s.Check(c.Merge(ctx, key, b))
			n, err := client.MemoryUsage(ctx, prefix+key, 0).Result() // 0 visits every member
			s.Check(err)
			return float64(n)
		}
		return usage(bits, "bits:"), usage(sets, "set:")
	}

	for _, n := range []int{100, 1000, s.Size(100_000, 2000), s.Size(1_000_000, 3000)} {
		name := fmt.Sprintf("Redis/%s-of-50M", short(n))
		inBits, inSet := add(name, workload{n: n, users: 50_000_000}.ids(1))
		s.Figure(measure.Figure{
			Name: name, Note: "Ours is the bitmap of redisbitmap.New, with the spare room that Redis leaves as a string grows. " + note, Unit: "kB", Ours: inBits / 1000,
			Others: []measure.Value{{Name: "set (NewSparse)", Value: inSet / 1000}},
		})
	}

	for _, users := range []int{1_000_000, s.Size(50_000_000, 2_000_000)} {
		name := "Redis/crossing/" + short(users) + "-users"
		ids, step := workload{n: users / 50, users: users}.ids(1), users/20_000
		n := 0
		for inBits, inSet := 1.0, 0.0; inSet < inBits; n += step {
			if n+step > len(ids) {
				s.Fatalf("%s: the set is still the smaller with %d IDs", name, n)
			}
			inBits, inSet = add(name, ids[n:n+step])
		}
		s.Figure(measure.Figure{
			Name: name, Unit: "readers", Brief: true, Ours: float64(n),
			Note: "The bitmap is smaller than the set from this many readers on, found in steps of 0.005% of the users. " + note,
		})
	}
}

// short writes a round number as 100, 1k or 50M.
func short(n int) string {
	switch {
	case n >= 1e6:
		return fmt.Sprint(n/1e6, "M")
	case n >= 1e3:
		return fmt.Sprint(n/1e3, "k")
	}
	return fmt.Sprint(n)
}
