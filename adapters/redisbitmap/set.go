package redisbitmap

import (
	"context"
	"fmt"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/bitmap"
)

// stepIDs is how many members one command sends or asks for.
const stepIDs = 4096

// setForm keeps an ID as a member of a set, in decimal. Redis packs a small
// set of such members into an array of integers.
type setForm struct{ client redis.UniversalClient }

func (f setForm) add(ctx context.Context, key string, id uint64) (bool, error) {
	n, err := f.client.SAdd(ctx, key, id).Result()
	return n > 0, err
}

func (f setForm) remove(ctx context.Context, key string, id uint64) (bool, error) {
	n, err := f.client.SRem(ctx, key, id).Result()
	return n > 0, err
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
	var members []any
	for id := range b.All() {
		if len(members) == stepIDs {
			if err := f.client.SAdd(ctx, key, members...).Err(); err != nil {
				return err
			}
			members = members[:0]
		}
		members = append(members, id)
	}
	return f.client.SAdd(ctx, key, members...).Err()
}
