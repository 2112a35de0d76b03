package redisbloom_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/redisbloom"
)

// Every crawler runs this, and each page is fetched by one of them.
func ExampleFilter() {
	ctx := context.Background()
	options, err := redis.ParseURL(os.Getenv("REDIS_URL"))
	if err != nil {
		log.Fatal(err)
	}
	client := redis.NewClient(options)
	defer client.Close()

	seen, err := redisbloom.New(ctx, client, "crawl", 1_000_000, 0.001)
	if err != nil {
		log.Fatal(err)
	}
	for _, page := range []string{"/", "/about", "/"} {
		isNew, err := seen.AddString(ctx, page)
		if err != nil {
			log.Fatal(err)
		}
		if isNew {
			fmt.Println("fetch", page)
		}
	}
	// Output:
	// fetch /
	// fetch /about
}
