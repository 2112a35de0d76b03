// Throttle sends one burst of requests through a token bucket and a leaky
// bucket of the same rate, and draws when each request got through.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit"
)

const (
	maxRequests = 10_000
	maxRate     = 1_000_000
	maxColumns  = 60
	maxHeight   = 10
)

func main() {
	if err := run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "throttle:", err)
		os.Exit(1)
	}
}

func run(args []string, _ io.Reader, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("throttle", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprintln(stderr, "usage: throttle [flags]\nSends one burst through a token and a leaky bucket, and draws both timelines.")
		flags.PrintDefaults()
	}
	requests := flags.Int("n", 12, "requests in the burst")
	rate := flags.Int64("rate", 10, "requests a second, for both buckets")
	burst := flags.Int64("burst", 5, "tokens that the token bucket holds; 0 is one second's worth")
	capacity := flags.Int("capacity", 9, "requests that may wait in the leaky bucket")
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return nil
	case err != nil:
		return err
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; -h lists the flags", flags.Arg(0))
	case *requests < 1 || *requests > maxRequests:
		return fmt.Errorf("-n %d is outside 1 to %d", *requests, maxRequests)
	case *rate < 1 || *rate > maxRate:
		return fmt.Errorf("-rate %d is outside 1 to %d", *rate, maxRate)
	}

	token, err := ratelimit.NewTokenBucket(ratelimit.Limit{Count: *rate, Per: time.Second, Burst: *burst})
	if err != nil {
		return err
	}
	leaky, err := ratelimit.NewLeakyBucket(ratelimit.LeakyConfig{Count: *rate, Per: time.Second, Capacity: *capacity})
	if err != nil {
		return err
	}

	gap := time.Second / time.Duration(*rate)
	longest := gap * time.Duration(*requests)
	fmt.Fprintf(stderr, "Sending %d requests, which takes up to %v.\n", *requests, longest.Round(time.Millisecond))
	var byToken, byLeaky []time.Duration
	var wg sync.WaitGroup
	wg.Go(func() { byToken = send(*requests, func(ctx context.Context) error { return token.Wait(ctx, 1) }) })
	wg.Go(func() { byLeaky = send(*requests, leaky.Wait) })
	wg.Wait()

	column := max(gap/4, longest/maxColumns)
	fmt.Fprintf(stdout, "Each * is a request going through. A column is %v.\n", column)
	draw(stdout, "Token bucket", byToken, *requests, column)
	draw(stdout, "Leaky bucket", byLeaky, *requests, column)
	return nil
}

// send starts n requests together, and returns the delays of those that got
// through, in order. The first request always does.
func send(n int, wait func(context.Context) error) []time.Duration {
	var delays []time.Duration
	var mu sync.Mutex
	var wg sync.WaitGroup
	start := time.Now()
	for range n {
		wg.Go(func() {
			if wait(context.Background()) == nil {
				mu.Lock()
				defer mu.Unlock()
				delays = append(delays, time.Since(start))
			}
		})
	}
	wg.Wait()
	return delays
}

// draw prints a timeline, with requests that went together stacked up.
func draw(w io.Writer, name string, delays []time.Duration, requests int, column time.Duration) {
	last := delays[len(delays)-1]
	counts := make([]int, min(int(last.Round(column)/column), maxColumns)+1)
	for _, d := range delays {
		counts[min(int(d.Round(column)/column), maxColumns)]++
	}
	fmt.Fprintf(w, "\n%s: %d through in %v, %d refused\n", name, len(delays), last.Round(time.Millisecond), requests-len(delays))
	for level := min(slices.Max(counts), maxHeight); level > 0; level-- {
		row := make([]byte, len(counts))
		for i, count := range counts {
			switch {
			case count < level:
				row[i] = ' '
			case count > maxHeight && level == maxHeight:
				row[i] = '^' // taller than is drawn
			default:
				row[i] = '*'
			}
		}
		fmt.Fprintln(w, strings.TrimRight(string(row), " "))
	}
	fmt.Fprintf(w, "%s> time\n", strings.Repeat("-", len(counts)))
}
