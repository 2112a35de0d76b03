package redisbitmap

import (
	"context"
	"fmt"
	"strconv"

	"github.com/sysalgo/sysalgo/bitmap"
)

// stepIDs is how many members one command sends or asks for.
const stepIDs = 4096

func (c *Counter) getSet(ctx context.Context, key string) (*bitmap.Bitmap, error) {
	b := new(bitmap.Bitmap)
	members := c.client.SScan(ctx, key, 0, "", stepIDs).Iterator()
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

func (c *Counter) mergeSet(ctx context.Context, key string, b *bitmap.Bitmap) error {
	words := []any{"sadd", key}
	for id := range b.All() {
		if len(words) == 2+stepIDs {
			if err := c.writer.Do(ctx, key, words...).Err(); err != nil {
				return err
			}
			words = words[:2]
		}
		words = append(words, id)
	}
	return c.writer.Do(ctx, key, words...).Err()
}
