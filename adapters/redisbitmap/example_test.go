package redisbitmap_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/redisbitmap"
)

// This example needs a server, so it is compiled but not run.
func ExampleCounter() {
	ctx := context.Background()
	options, err := redis.ParseURL(os.Getenv("REDIS_URL"))
	if err != nil {
		log.Fatal(err)
	}
	client := redis.NewClient(options)

	// redis-cli bitcount readers:42 gives the same count.
	readers, err := redisbitmap.New(client, "readers:", 50_000_000)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := readers.Add(ctx, "42", 1001); err != nil {
		log.Fatal(err)
	}
	fmt.Println(readers.Count(ctx, "42"))
}
