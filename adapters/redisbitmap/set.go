package redisbitmap

import (
	"context"
	"fmt"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/internal/redisclient"
	"github.com/sysalgo/sysalgo/bitmap"
)

// stepIDs is how many members one command sends or asks for.
const stepIDs = 4096

// setForm keeps an ID as a member of a set, in decimal. Redis packs a small
// set of such members into an array of integers.
type setForm struct {
	client redis.UniversalClient
	writer *redisclient.Writer
}

func (f setForm) add(ctx context.Context, key string, id uint64) (bool, error) {
	return f.writer.Do(ctx, key, "sadd", key, id).Bool()
}

func (f setForm) remove(ctx context.Context, key string, id uint64) (bool, error) {
	return f.writer.Do(ctx, key, "srem", key, id).Bool()
}

func (f setForm) contains(ctx context.Context, key string, id uint64) (bool, error) {
	return f.client.SIsMember(ctx, key, id).Result()
}

func (f setForm) count(ctx context.Context, key string) (uint64, error) {
	return f.client.SCard(ctx, key).Uint64()
}

func (f setForm) get(ctx context.Context, key string) (*bitmap.Bitmap, error) {
	b := new(bitmap.Bitmap)
	members := f.client.SScan(ctx, key, 0, "", stepIDs).Iterator()
	for member := range members.Vals(ctx) {
		id, err := strconv.ParseUint(member, 10, 64)
		// To Redis, 007 and 7 are two members.
		if err != nil || len(member) > 1 && member[0] == '0' {
			return nil, fmt.Errorf("member %.40q is not an ID in plain decimal", member)
		}
		b.Add(id)
	}
	if err := members.Err(); err != nil {
		return nil, err
	}
	b.Compact()
	return b, nil
}

func (f setForm) merge(ctx context.Context, key string, b *bitmap.Bitmap) error {
	words := []any{"sadd", key}
	for id := range b.All() {
		if len(words) == 2+stepIDs {
			if err := f.writer.Do(ctx, key, words...).Err(); err != nil {
				return err
			}
			words = words[:2]
		}
		words = append(words, id)
	}
	return f.writer.Do(ctx, key, words...).Err()
}
