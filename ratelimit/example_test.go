package ratelimit_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"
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

// A job that can start within 90 minutes books its turn. Any other is turned away.
func ExampleTokenBucket_Reserve() {
	bucket, err := ratelimit.NewTokenBucket(ratelimit.Limit{Count: 1, Per: time.Hour})
	if err != nil {
		log.Fatal(err)
	}
	for range 3 {
		r, err := bucket.Reserve(1, 90*time.Minute)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.OK(), r.Delay().Round(time.Hour))
	}
	// Output:
	// true 0s
	// true 1h0m0s
	// false 2h0m0s
}

// A retry queue gives each failed item the longer of two delays: its own backoff,
// which doubles with each failure, and its turn in a bucket that all items share.
// So one item that keeps failing backs off, and many that fail together are spread out.
func Example_retryQueue() {
	shared, err := ratelimit.NewTokenBucket(ratelimit.Limit{Count: 1, Per: time.Hour, Burst: 3})
	if err != nil {
		log.Fatal(err)
	}
	failures := map[string]int{} // delete an item when it succeeds
	retryIn := func(item string) time.Duration {
		backoff := 10 * time.Minute << min(failures[item], 8)
		failures[item]++
		turn, err := shared.Reserve(1, ratelimit.Never)
		if err != nil {
			log.Fatal(err)
		}
		return max(backoff, turn.Delay())
	}
	for _, item := range []string{"a", "a", "a", "b", "c"} {
		// A real queue hands this delay to time.AfterFunc, which adds the item again.
		fmt.Println(item, retryIn(item).Round(10*time.Minute))
	}
	// Output:
	// a 10m0s
	// a 20m0s
	// a 40m0s
	// b 1h0m0s
	// c 2h0m0s
}

// Each customer's exports start at most once an hour.
func ExampleKeyed_Reserve() {
	exports, err := ratelimit.NewKeyed(100_000, ratelimit.Limit{Count: 1, Per: time.Hour})
	if err != nil {
		log.Fatal(err)
	}
	for _, customer := range []string{"alice", "alice", "bob"} {
		r, err := exports.Reserve(context.Background(), customer, 1, ratelimit.Never)
		if err != nil || !r.OK() {
			log.Fatal("no turn: ", err)
		}
		fmt.Println(customer, "starts in", r.Delay().Round(time.Hour))
	}
	// Output:
	// alice starts in 0s
	// alice starts in 1h0m0s
	// bob starts in 0s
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

// Only failed sign-ins count. Each try takes its token first, so a hundred at
// once cannot all slip in before the first has failed.
func ExampleKeyed_Adjust() {
	failures, err := ratelimit.NewKeyed(100_000, ratelimit.Limit{Count: 2, Per: time.Hour})
	if err != nil {
		log.Fatal(err)
	}
	signIn := func(ctx context.Context, user, password string) error {
		if d, err := failures.Take(ctx, user, 1); err != nil || !d.OK {
			return errors.New("too many tries")
		}
		if password != "right" {
			return errors.New("wrong password")
		}
		return failures.Adjust(ctx, user, -1)
	}
	for _, password := range []string{"right", "right", "wrong", "wrong", "right"} {
		fmt.Println(signIn(context.Background(), "alice", password))
	}
	// Output:
	// <nil>
	// <nil>
	// wrong password
	// wrong password
	// too many tries
}

// What a client has used survives a restart, and a change of its limit.
func ExampleKeyed_ReadFrom() {
	ctx := context.Background()
	before, err := ratelimit.NewKeyed(100_000, ratelimit.Limit{Count: 1000, Per: 24 * time.Hour})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := before.Take(ctx, "alice", 800); err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if _, err := before.WriteTo(&file); err != nil {
		log.Fatal(err)
	}

	after, err := ratelimit.NewKeyed(100_000, ratelimit.Limit{Count: 900, Per: 24 * time.Hour})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := after.ReadFrom(&file); err != nil {
		log.Fatal(err)
	}
	d, err := after.Peek(ctx, "alice")
	fmt.Println(d.Remaining, err)
	// Output: 100 <nil>
}

// Each customer may have 10,000 words translated in a calendar month.
func ExampleQuota() {
	words, err := ratelimit.NewQuota(100_000, 10_000, ratelimit.Month, time.UTC)
	if err != nil {
		log.Fatal(err)
	}
	for _, n := range []int64{6000, 6000, 4000} {
		d, err := words.Take(context.Background(), "alice", n)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(d.OK, d.Remaining)
	}
	// Output:
	// true 4000
	// false 4000
	// true 0
}

// Each mail domain takes one message a minute, and none may wait over 10 seconds.
func ExampleKeyedLeaky() {
	outbox, err := ratelimit.NewKeyedLeaky(100_000, ratelimit.LeakyConfig{Count: 1, Per: time.Minute, MaxWait: 10 * time.Second})
	if err != nil {
		log.Fatal(err)
	}
	for _, domain := range []string{"a.example", "a.example", "b.example"} {
		fmt.Println(domain, outbox.Wait(context.Background(), domain))
	}
	// Output:
	// a.example <nil>
	// a.example ratelimit: queue is full
	// b.example <nil>
}

// This copies at a megabyte a second.
func ExampleNewReader() {
	limit, err := ratelimit.ParseLimit("1000000/s burst 4096")
	if err != nil {
		log.Fatal(err)
	}
	bucket, err := ratelimit.NewTokenBucket(limit)
	if err != nil {
		log.Fatal(err)
	}
	start, download := time.Now(), strings.NewReader(strings.Repeat("x", 20_000))
	n, err := io.Copy(io.Discard, ratelimit.NewReader(context.Background(), download, bucket))
	fmt.Println(n, err, "at least 15 ms:", time.Since(start) >= 15*time.Millisecond)
	// Output: 20000 <nil> at least 15 ms: true
}
