package redisbloom

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters"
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
// The client stays the caller's to close. A redis.Ring, or a client that reads from
// replicas or caches replies, is refused. So is a Redis that is set to lose data, with
// [adapters.ErrNotDurable].
func New(ctx context.Context, client redis.UniversalClient, name string, n uint64, p float64, options ...adapters.Option) (*Filter, error) {
	shape, err := bloomlayout.Size(n, p)
	if err != nil {
		return nil, fmt.Errorf("redisbloom: %w", err)
	}
	f, err := newHandle(ctx, client, name, options)
	if err != nil {
		return nil, err
	}
	for {
		err := f.open(ctx)
		if errors.Is(err, ErrNotFound) {
			f.shape = shape
			err = f.create(ctx, nil)
		}
		switch {
		case errors.Is(err, ErrExists): // another server got there first
		case err != nil:
			return nil, f.fail(err)
		case f.shape != shape:
			return nil, f.fail(fmt.Errorf("%w: a filter for %d keys at error rate %v, not %d at %v", ErrMismatch, f.shape.Capacity, f.shape.Rate, n, p))
		default:
			return f, nil
		}
	}
}

// Open opens the named filter with the parameters that Redis holds, and checks
// every shard. If the filter is being created or uploaded, Open waits. It treats
// the client as [New] does, and fails with [ErrNotFound], [ErrMismatch] or [ErrLost].
func Open(ctx context.Context, client redis.UniversalClient, name string, options ...adapters.Option) (*Filter, error) {
	f, err := newHandle(ctx, client, name, options)
	if err != nil {
		return nil, err
	}
	if err := f.open(ctx); err != nil {
		return nil, f.fail(err)
	}
	return f, nil
}

func newHandle(ctx context.Context, client redis.UniversalClient, name string, options []adapters.Option) (*Filter, error) {
	if name == "" {
		return nil, errors.New("redisbloom: the name is empty")
	}
	writer, err := redisclient.NewWriter(ctx, client, options)
	if err != nil {
		return nil, fmt.Errorf("redisbloom: %w", err)
	}
	writer.Touch = true
	return &Filter{client: client, writer: writer, name: name}, nil
}

// trailerScript tells a missing string from an empty one, as GETRANGE does not.
const trailerScript = `
if redis.call('exists', KEYS[1]) == 0 then return false end
return redis.call('getrange', KEYS[1], ARGV[1], -1)`

// open reads the trailer of shard 0 until it says that the filter is ready, and
// then checks the other shards.
func (f *Filter) open(ctx context.Context) error {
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
		if state, err := f.parseTrailer([]byte(trailer)); err != nil {
			return err
		} else if state == ready {
			return f.checkShards(ctx)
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
func Delete(ctx context.Context, client redis.UniversalClient, name string, options ...adapters.Option) error {
	f, err := newHandle(ctx, client, name, options)
	if err != nil {
		return err
	}
	keys, err := f.findKeys(ctx)
	if err != nil {
		return f.fail(err)
	}
	// Shard 0 goes last, so that the name stays taken until the rest have gone.
	for _, key := range slices.Backward(keys) {
		if err := f.writer.Do(ctx, key, "unlink", key).Err(); err != nil {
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
