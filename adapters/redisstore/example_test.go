package redisstore_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/redisstore"
	"github.com/sysalgo/sysalgo/shortener"
)

// A link is made, and Redis holds it under the prefix and its code.
func ExampleStore() {
	ctx := context.Background()
	options, err := redis.ParseURL(os.Getenv("REDIS_URL"))
	if err != nil {
		log.Fatal(err)
	}
	options.ContextTimeoutEnabled = true
	client := redis.NewClient(options)
	defer client.Close()
	store, err := redisstore.New(client, "links:")
	if err != nil {
		log.Fatal(err)
	}

	links, err := shortener.New(store, shortener.Config{BaseURL: "https://sho.example"})
	if err != nil {
		log.Fatal(err)
	}
	link, err := links.Shorten(ctx, shortener.Request{URL: "https://go.dev/doc/", Alias: "docs"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(links.ShortURL(link.Code), client.Type(ctx, "links:docs").Val())
	// Output: https://sho.example/docs string
}
