package ratelimit_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// Three attempts at once, and then one a minute.
func ExampleTokenBucket() {
	bucket, err := ratelimit.NewTokenBucket(ratelimit.Limit{Count: 1, Per: time.Minute, Burst: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(bucket.Allow(), bucket.Allow(), bucket.Allow(), bucket.Allow())
	// Output: true true true false
}

// A token can stand for a byte. This copies at 10 MB a second.
func ExampleTokenBucket_Wait() {
	const chunk = 32 << 10
	bucket, err := ratelimit.NewTokenBucket(ratelimit.Limit{Count: 10e6, Per: time.Second, Burst: chunk})
	if err != nil {
		log.Fatal(err)
	}
	start := time.Now()
	for range 5 {
		if err := bucket.Wait(context.Background(), chunk); err != nil {
			log.Fatal(err)
		}
		// Write one chunk here.
	}
	fmt.Println("at least 13 ms:", time.Since(start) >= 13*time.Millisecond)
	// Output: at least 13 ms: true
}

// A mail server takes one message a minute, and no message may wait over 10 seconds.
func ExampleLeakyBucket() {
	outbox, err := ratelimit.NewLeakyBucket(ratelimit.LeakyConfig{
		Count: 1, Per: time.Minute, Capacity: 100, MaxWait: 10 * time.Second,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, message := range []string{"receipt", "newsletter"} {
		switch err := outbox.Wait(context.Background()); {
		case errors.Is(err, ratelimit.ErrFull):
			fmt.Println("no room for the", message)
		case err == nil:
			fmt.Println("sent the", message)
		}
	}
	// Output:
	// sent the receipt
	// no room for the newsletter
}

// Two jobs an hour run at once, and one more a day runs when there is time.
func ExampleTiered() {
	tiers, err := ratelimit.NewTiered(
		ratelimit.Limit{Count: 2, Per: time.Hour},
		ratelimit.Limit{Count: 1, Per: 24 * time.Hour},
	)
	if err != nil {
		log.Fatal(err)
	}
	for range 4 {
		tier, d, err := tiers.Take(1)
		if err != nil {
			log.Fatal(err)
		}
		if d.OK {
			fmt.Println([]string{"urgent", "background"}[tier])
		} else {
			fmt.Println("retry in", d.RetryAfter.Round(time.Minute))
		}
	}
	// Output:
	// urgent
	// urgent
	// background
	// retry in 30m0s
}

// Each user may try to sign in twice in ten minutes, and 20 times a day.
func ExampleKeyed() {
	logins, err := ratelimit.NewKeyed(100_000,
		ratelimit.Limit{Count: 2, Per: 10 * time.Minute},
		ratelimit.Limit{Count: 20, Per: 24 * time.Hour},
	)
	if err != nil {
		log.Fatal(err)
	}
	for _, user := range []string{"alice", "alice", "alice", "bob"} {
		d, err := logins.Take(context.Background(), user, 1)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(user, d.OK, d.Remaining, d.RetryAfter.Round(time.Minute))
	}
	// Output:
	// alice true 1 0s
	// alice true 0 0s
	// alice false 0 5m0s
	// bob true 1 0s
}
