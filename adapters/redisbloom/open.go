package redisbloom

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/internal/redisclient"
	"github.com/sysalgo/sysalgo/internal/bloomlayout"
)

// New opens the named filter, or creates it if there is none. Its error rate is
// at most p while it holds at most n keys, with the limits of [bloom.New]. Redis
// allocates all of it at once. Several servers may call New together: one
// creates the filter, and the others wait for it.
//
// It fails with [ErrMismatch] if the filter has another n or p, and with
// [ErrLost] if some of its shards are gone, or were left by a creator that
// crashed. If all of them are gone, New cannot tell, and makes an empty filter.
// Use [Open] where that would do harm.
//
// The client stays the caller's to close. A Ring, or a client that reads from
// replicas or caches replies, is refused.
func New(ctx context.Context, client redis.UniversalClient, name string, n uint64, p float64) (*Filter, error) {
	shape, err := bloomlayout.Size(n, p)
	if err != nil {
		return nil, fmt.Errorf("redisbloom: %w", err)
	}
	for {
		f, err := Open(ctx, client, name)
		if errors.Is(err, ErrNotFound) {
			f = &Filter{client: client, name: name, shape: shape}
			if err = f.create(ctx, nil); err != nil {
				err = f.fail(err)
			}
		}
		switch {
		case errors.Is(err, ErrExists): // another server got there first
		case err != nil:
			return nil, err
		case f.shape != shape:
			return nil, f.fail(fmt.Errorf("%w: a filter for %d keys at error rate %v, not %d at %v", ErrMismatch, f.shape.Capacity, f.shape.Rate, n, p))
		default:
			return f, nil
		}
	}
}

// Open opens the named filter with the parameters that Redis holds, and checks
// every shard, in two round trips. If the filter is being created or uploaded,
// Open waits. It fails with [ErrNotFound], [ErrMismatch] or [ErrLost].
func Open(ctx context.Context, client redis.UniversalClient, name string) (*Filter, error) {
	f, err := newHandle(client, name)
	if err != nil {
		return nil, err
	}
	if err := f.awaitTrailer(ctx); err != nil {
		return nil, f.fail(err)
	}
	if err := f.checkShards(ctx); err != nil {
		return nil, f.fail(err)
	}
	return f, nil
}

func newHandle(client redis.UniversalClient, name string) (*Filter, error) {
	if err := redisclient.Check(client); err != nil {
		return nil, fmt.Errorf("redisbloom: %w", err)
	}
	if name == "" {
		return nil, errors.New("redisbloom: the name is empty")
	}
	return &Filter{client: client, name: name}, nil
}

// trailerScript tells a missing string from an empty one, as GETRANGE does not.
const trailerScript = `
if redis.call('exists', KEYS[1]) == 0 then return false end
return redis.call('getrange', KEYS[1], ARGV[1], -1)`

// awaitTrailer reads the trailer of shard 0 until it says that the filter is ready.
func (f *Filter) awaitTrailer(ctx context.Context) error {
	for {
		trailer, err := f.client.Eval(ctx, trailerScript, []string{f.key(0)}, -trailerBytes).Text()
		switch {
		case errors.Is(err, redis.Nil):
			return ErrNotFound
		case redis.HasErrorPrefix(err, "WRONGTYPE"):
			return fmt.Errorf("%w: %q is not a string", ErrMismatch, f.key(0))
		case err != nil:
			return err
		}
		if state, err := f.parseTrailer([]byte(trailer)); err != nil || state == ready {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for it to be created: %w", ctx.Err())
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Delete removes the named filter, or what is left of it. A missing filter is
// not an error. Open handles then fail with [ErrLost].
func Delete(ctx context.Context, client redis.UniversalClient, name string) error {
	f, err := newHandle(client, name)
	if err != nil {
		return err
	}
	keys, err := f.findKeys(ctx)
	if err != nil {
		return f.fail(err)
	}
	// Shard 0 goes last, so that the name stays taken until the rest have gone.
	for _, key := range slices.Backward(keys) {
		if err := client.Unlink(ctx, key).Err(); err != nil {
			return f.fail(err)
		}
	}
	return nil
}

// findKeys returns the keys of the shards that exist. The trailer that counts
// them may be lost, so it looks until a long run of numbers has none.
func (f *Filter) findKeys(ctx context.Context) ([]string, error) {
	const run = 1024
	var keys []string
	for first := uint64(0); ; first += run {
		pipe := f.client.Pipeline()
		var exists [run]*redis.IntCmd
		for i := range uint64(run) {
			exists[i] = pipe.Exists(ctx, f.key(first+i))
		}
		if _, err := pipe.Exec(ctx); err != nil {
			return nil, err
		}
		before := len(keys)
		for i := range uint64(run) {
			if exists[i].Val() > 0 {
				keys = append(keys, f.key(first+i))
			}
		}
		if len(keys) == before {
			return keys, nil
		}
	}
}
