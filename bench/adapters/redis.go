package adaptersbench

import (
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/redisstore"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/internal/testenv/engine"
	"github.com/sysalgo/sysalgo/shortener"
)

func startRedis(s *measure.Session, args ...string) func(name string) table {
	addr := engine.Redis(s, args...).Addr
	client := redis.NewClient(&redis.Options{Addr: addr})
	s.Cleanup(func() { _ = client.Close() })
	usedMemory := func() (float64, error) {
		info := client.InfoMap(ctx, "memory")
		if info.Err() != nil {
			return 0, info.Err()
		}
		return strconv.ParseFloat(info.Item("Memory", "used_memory"), 64)
	}

	return func(name string) table {
		store, err := redisstore.New(client, name+":", adapters.AcceptDataLoss)
		s.Check(err)
		empty, err := usedMemory()
		s.Check(err)
		return table{
			store: store,
			load:  func(links []shortener.Record) error { return loadRedis(addr, name, links) },
			get: func(code string) (string, error) {
				const head, checksum = 44, 4 // bytes around the URL
				value, err := client.Get(ctx, name+":"+code).Result()
				if err != nil {
					return "", err
				}
				return value[head : len(value)-checksum], nil
			},
			create: func(r shortener.Record) error {
				return client.SetNX(ctx, name+":"+r.Code, r.URL, time.Hour).Err()
			},
			size: func() (space, error) {
				used, err := usedMemory()
				return space{total: used - empty}, err
			},
			createNote: "The bare call is a SET NX of the URL alone. Redis saves nothing here, so no wait for the disk hides the difference.",
			indexLost:  "A script of four commands costs more than a SET, which shows when Redis does not wait for a disk.",
			sizeNote:   "Memory: the growth of used_memory, with the key and its expiry.",
		}
	}
}

// startCluster makes tables that only list and create.
func startCluster(s *measure.Session) func(name string) table {
	client := redis.NewClusterClient(&redis.ClusterOptions{Addrs: engine.RedisCluster(s).Addrs})
	s.Cleanup(func() { _ = client.Close() })
	return func(name string) table {
		store, err := redisstore.New(client, name+":", adapters.AcceptDataLoss)
		s.Check(err)
		return table{
			store:     store,
			load:      func(links []shortener.Record) error { return createAll(store, links, 16) },
			indexLost: "The index is on another node, and must be written first so that a crash loses no link: two round trips.",
		}
	}
}

// loadRedis writes through connections of its own, and closes them so that
// their buffers are not counted as links.
func loadRedis(addr, name string, links []shortener.Record) error {
	const writers = 16
	client := redis.NewClient(&redis.Options{Addr: addr, PoolSize: writers})
	defer client.Close()
	store, err := redisstore.New(client, name+":", adapters.AcceptDataLoss)
	if err != nil {
		return err
	}
	return createAll(store, links, writers)
}
