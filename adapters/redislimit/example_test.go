package redislimit_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/redislimit"
	"github.com/sysalgo/sysalgo/ratelimit"
)

// Three servers share 300 requests a minute for each client. While Redis is
// away, each keeps to a third of that on its own.
func ExampleLimiter() {
	options, err := redis.ParseURL(os.Getenv("REDIS_URL"))
	if err != nil {
		log.Fatal(err)
	}
	client := redis.NewClient(options)
	defer client.Close()

	local, err := ratelimit.NewKeyed(100_000, ratelimit.Limit{Count: 100, Per: time.Minute})
	if err != nil {
		log.Fatal(err)
	}
	shared, err := redislimit.New(client, "api:", redislimit.Fallback(local),
		ratelimit.Limit{Count: 300, Per: time.Minute})
	if err != nil {
		log.Fatal(err)
	}
	d, err := shared.Take(context.Background(), "alice", 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(d.OK, d.Remaining)
	// Output: true 299
}

// An Outage of your own can report the error, and then hand over to another.
func ExampleOutage() {
	var outage redislimit.Outage = func(ctx context.Context, key string, n int64, err error) (ratelimit.Decision, error) {
		fmt.Println("admitting unchecked:", err)
		return redislimit.Admit(ctx, key, n, err)
	}
	client := redis.NewClient(&redis.Options{Addr: "127.0.0.1:0"})
	client.Close() // stands in for a server that is away

	limiter, err := redislimit.New(client, "api:", outage, ratelimit.Limit{Count: 10, Per: time.Second})
	if err != nil {
		log.Fatal(err)
	}
	d, err := limiter.Take(context.Background(), "alice", 1)
	fmt.Println(d.OK, err)
	// Output:
	// admitting unchecked: redislimit: redis: client is closed
	// true <nil>
}

// All the servers share 1,000 requests a day for each client.
func ExampleQuota() {
	options, err := redis.ParseURL(os.Getenv("REDIS_URL"))
	if err != nil {
		log.Fatal(err)
	}
	client := redis.NewClient(options)
	defer client.Close()

	daily, err := redislimit.NewQuota(client, "api:", redislimit.Fail, 1000, ratelimit.Day, time.UTC)
	if err != nil {
		log.Fatal(err)
	}
	d, err := daily.Take(context.Background(), "alice", 1)
	fmt.Println(d.OK, d.Remaining, err)
	// Output: true 999 <nil>
}

// Between them, the servers call each webhook 100 times a second at most.
func ExampleWaiter() {
	options, err := redis.ParseURL(os.Getenv("REDIS_URL"))
	if err != nil {
		log.Fatal(err)
	}
	client := redis.NewClient(options)
	defer client.Close()

	hooks, err := redislimit.NewWaiter(client, "hooks:", redislimit.Fail,
		ratelimit.LeakyConfig{Count: 100, Per: time.Second, Capacity: 500})
	if err != nil {
		log.Fatal(err)
	}
	start := time.Now()
	for range 3 {
		if err := hooks.Wait(context.Background(), "shop.example"); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println("at least 19 ms:", time.Since(start) >= 19*time.Millisecond)
	// Output: at least 19 ms: true
}
