// Cluster is the example URL shortener on engines that several servers share.
//
//	go run ./examples/cluster -addr 127.0.0.1:8080 -store redis://127.0.0.1
//	go run ./examples/cluster -addr 127.0.0.1:8081 -store redis://127.0.0.1
//
// A link made on one redirects on the other at once. docs/adapters.md
// describes the flags.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/redislimit"
	"github.com/sysalgo/sysalgo/examples/shortener/site"
	"github.com/sysalgo/sysalgo/ratelimit"
	"github.com/sysalgo/sysalgo/shortener"
)

const (
	keyVariable = "SHORTENER_KEY"
	maxClients  = 100_000
	membersCode = ".members" // the record that marks a store as a shard
)

func main() { site.Main(run) }

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("cluster", flag.ContinueOnError)
	flags.SetOutput(stderr)
	var stores, drains []string
	flags.Func("store", "`URL` of the links: redis://, postgres:// or mongodb://; repeat it to shard, and end it with #NAME to name the shard", appendTo(&stores))
	flags.Func("drain", "`URL` of a store for -rebalance to empty; may be repeated", appendTo(&drains))
	rebalance := flags.Bool("rebalance", false, "move links to suit the -store flags, and exit; stop the servers first")
	leaser := flags.String("leaser", "", "`URL` of a counter to make codes from, under the key $"+keyVariable+": zk://, redis:// or postgres://")
	acceptLoss := flags.Bool("accept-data-loss", false, "use engines that may lose links in a crash, in a failover or when memory runs short")
	e := engines{stderr: stderr}
	flags.IntVar(&e.replicas, "replicas", 0, "`number` of replicas that must confirm each write to Redis (default: one, if it has any)")
	var config shortener.Config
	flags.IntVar(&config.CacheSize, "cache", 0, "`links` to keep in memory; a revocation elsewhere then lags by up to 10 seconds")
	var options site.Options
	switch err := options.Parse(flags, args); {
	case err != nil:
		return err
	case len(stores) == 0:
		return errors.New("-store is needed; -h lists the flags")
	case len(drains) > 0 && !*rebalance:
		return errors.New("-drain needs -rebalance")
	}

	if *acceptLoss {
		e.options = []adapters.Option{adapters.AcceptDataLoss}
	}
	defer e.close()
	shards, err := openShards(ctx, &e, "-store", stores)
	if err != nil {
		return err
	}
	if *rebalance {
		leaving, err := openShards(ctx, &e, "-drain", drains)
		if err != nil {
			return err
		}
		fmt.Fprintln(stderr, "Reading every link. It is safe to interrupt this and run it again.")
		moved, err := shortener.Rebalance(ctx, shards, leaving...)
		fmt.Fprintln(stdout, "Links moved:", moved)
		return err
	}

	store, err := join(ctx, shards)
	if err != nil {
		return err
	}
	if *leaser != "" {
		if config.Strategy, err = counterCodes(ctx, &e, *leaser); err != nil {
			return err
		}
	}
	if e.redis != nil && options.Rate > 0 {
		if config.CreateLimiter, err = sharedLimit(e.redis, options.Rate); err != nil {
			return fmt.Errorf("-rate: %w", err)
		}
		options.Rate = 0 // or the server would put a limiter of its own in its place
	}
	return site.Run(ctx, options, store, config, stdout, stderr)
}

func appendTo(list *[]string) func(string) error {
	return func(s string) error {
		*list = append(*list, s)
		return nil
	}
}

// openShards goes in order of name, so that servers agree on the first Redis.
func openShards(ctx context.Context, e *engines, flagName string, urls []string) ([]shortener.Shard, error) {
	addresses := make([]address, len(urls))
	for i, url := range urls {
		var err error
		if addresses[i], err = parseAddress(url); err != nil {
			return nil, fmt.Errorf("%s: %w", flagName, err)
		}
	}
	slices.SortFunc(addresses, func(a, b address) int { return cmp.Compare(a.shard, b.shard) })
	var shards []shortener.Shard
	for _, a := range addresses {
		store, err := e.openStore(ctx, a)
		if err != nil {
			return nil, openError(flagName, a, err)
		}
		shards = append(shards, shortener.Shard{Name: a.shard, Store: store})
	}
	return shards, nil
}

// openError says which engine could not be opened, and leaves out its password.
func openError(flagName string, a address, err error) error {
	if errors.Is(err, adapters.ErrNotDurable) {
		err = fmt.Errorf("%w\nTo use the engine as it is, add -accept-data-loss", err)
	}
	return fmt.Errorf("%s %v: %w", flagName, a, err)
}

// join returns one store over the shards. A lone store is used as it is,
// unless it has been a shard and so may lack some of the links.
func join(ctx context.Context, shards []shortener.Shard) (shortener.Store, error) {
	if len(shards) == 1 {
		if _, err := shards[0].Store.Get(ctx, membersCode); errors.Is(err, shortener.ErrNotFound) {
			return shards[0].Store, nil
		}
	}
	store, err := shortener.OpenSharded(ctx, shards...)
	if errors.Is(err, shortener.ErrMembers) {
		err = fmt.Errorf("%w\nCheck the -store flags. To change the stores, run once with -rebalance", err)
	}
	return store, err
}

func counterCodes(ctx context.Context, e *engines, url string) (shortener.Strategy, error) {
	a, err := parseAddress(url)
	if err != nil {
		return shortener.Strategy{}, fmt.Errorf("-leaser: %w", err)
	}
	leaser, err := e.openLeaser(ctx, a)
	if err != nil {
		return shortener.Strategy{}, openError("-leaser", a, err)
	}
	key := os.Getenv(keyVariable)
	if key == "" {
		fmt.Fprintln(e.stderr, keyVariable, "is not set, so this run has a key of its own. Its codes may be taken, as random ones may, and are then drawn again.")
		key = rand.Text()
	}
	return shortener.CounterCodes(leaser, []byte(key)), nil
}

// sharedLimit returns one limit for all servers. While Redis is away, each
// server applies it alone.
func sharedLimit(client redis.UniversalClient, perMinute int64) (ratelimit.Limiter, error) {
	limit := ratelimit.Limit{Count: perMinute, Per: time.Minute}
	local, err := ratelimit.NewKeyed(maxClients, limit)
	if err != nil {
		return nil, err
	}
	return redislimit.New(client, "limits:", redislimit.Fallback(local), limit)
}
