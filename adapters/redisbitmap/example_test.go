package redisbitmap_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/redisbitmap"
)

// Three visits to one post come from two readers.
func ExampleCounter() {
	ctx := context.Background()
	options, err := redis.ParseURL(os.Getenv("REDIS_URL"))
	if err != nil {
		log.Fatal(err)
	}
	client := redis.NewClient(options)
	defer client.Close()

	// redis-cli bitcount readers:42 gives the same count.
	readers, err := redisbitmap.New(client, "readers:", 50_000_000)
	if err != nil {
		log.Fatal(err)
	}
	for _, user := range []uint64{1001, 7, 1001} {
		if _, err := readers.Add(ctx, "42", user); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(readers.Count(ctx, "42"))
	// Output: 2 <nil>
}
