package redisbloom

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"
)

// A Cluster cannot create keys on several nodes in one step. So the creator
// claims shard 0, marked as building, then writes the others, and then marks
// shard 0 as ready. Until then shard 0 has a time to live, so that a creator
// which crashes does not keep the others waiting for ever. No step overwrites
// another filter's shard, and each is safe for the client to repeat.
const lease = 30 * time.Second

// claimScript creates an empty shard, and says whether the shard is ours. Its
// arguments are the trailer, its offset, and a time to live in milliseconds or 0.
const claimScript = `
if redis.call('exists', KEYS[1]) == 1 then
	return redis.pcall('getrange', KEYS[1], -#ARGV[1], -1) == ARGV[1] and 1 or 0
end
redis.call('setrange', KEYS[1], ARGV[2], ARGV[1])
if ARGV[3] ~= '0' then redis.call('pexpire', KEYS[1], ARGV[3]) end
return 1`

// finishScript marks shard 0 as ready, if it is ours. Its arguments are the old
// trailer, its offset, and the new trailer.
const finishScript = `
if redis.call('getrange', KEYS[1], -#ARGV[1], -1) == ARGV[1] then
	redis.call('setrange', KEYS[1], ARGV[2], ARGV[3])
	redis.call('persist', KEYS[1])
end
return 1`

// create makes f's shards under a new ID. If fill is not nil, it is called to
// write the bits before any other server can open the filter.
func (f *Filter) create(ctx context.Context, fill func() error) error {
	f.id = 1 + rand.Uint64N(maxID)
	tried, err := f.claimShards(ctx)
	if err == nil && fill != nil {
		err = fill()
	}
	if err != nil {
		f.abandon(ctx, tried)
		return err
	}
	// If this fails it may still have been applied, so the shards must stay.
	err = f.writer.Do(ctx, f.key(0), "eval", finishScript, 1, f.key(0), f.trailer(0, building), f.shardBytes(), f.trailer(0, ready)).Err()
	if err != nil {
		return err
	}
	return f.checkShards(ctx)
}

// claimShards creates every shard empty, and returns how many it tried.
func (f *Filter) claimShards(ctx context.Context) (tried uint64, err error) {
	for shard := range f.shape.Segments {
		var ttl time.Duration
		if shard == 0 {
			ttl = lease
		}
		ours, err := f.writer.Do(ctx, f.key(shard), "eval", claimScript, 1, f.key(shard), f.trailer(shard, building), f.shardBytes(), ttl.Milliseconds()).Bool()
		switch {
		case err != nil:
		case ours:
			err = f.renew(ctx)
		case shard == 0:
			err = ErrExists
		default:
			err = fmt.Errorf("%w is left from an earlier filter", f.lost(shard))
		}
		if err != nil {
			return shard + 1, err
		}
	}
	return f.shape.Segments, nil
}

func (f *Filter) renew(ctx context.Context) error {
	return f.guarded(ctx, 0, building, "pexpire", lease.Milliseconds()).Err()
}

// abandon removes those of the first n shards that are ours, if Redis answers.
func (f *Filter) abandon(ctx context.Context, n uint64) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	for ; n > 0 && ctx.Err() == nil; n-- {
		f.guarded(ctx, n-1, building, "del")
	}
}
