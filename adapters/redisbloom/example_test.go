package redisbloom_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/redisbloom"
)

// Every crawler runs this, and each page is fetched by one of them. The example
// needs a server, so it is compiled but not run.
func ExampleFilter() {
	ctx := context.Background()
	options, err := redis.ParseURL(os.Getenv("REDIS_URL"))
	if err != nil {
		log.Fatal(err)
	}
	client := redis.NewClient(options)

	seen, err := redisbloom.New(ctx, client, "crawl", 100_000_000, 0.001)
	if err != nil {
		log.Fatal(err)
	}
	isNew, err := seen.AddString(ctx, "https://example.com/")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(isNew)
}
