package redisbitmap

import (
	"context"
	"errors"
	"math"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/internal/redisclient"
	"github.com/sysalgo/sysalgo/bitmap"
)

// lastBit is the greatest offset that SETBIT accepts.
const lastBit uint64 = math.MaxUint32

// Merge sends the bytes that have a bit set, as patches.
const (
	maxPatch     = 1024     // bytes; Lua can pass only a few thousand values at once
	maxGap       = 16       // zero bytes that cost less to send than a new patch
	maxStepBytes = 32 << 10 // in one call of the script
	maxStepArgs  = 2000
)

// clearScript looks before it writes. A bare SETBIT of 0 would create the key,
// or lengthen it, to hold that 0.
var clearScript = redisclient.NewScript(`
if redis.call('GETBIT', KEYS[1], ARGV[1]) == 0 then return 0 end
return redis.call('SETBIT', KEYS[1], ARGV[1], 0)`)

// patchScript takes pairs of a byte offset and the bytes to OR in there.
// Unlike BITOP it needs no second key.
var patchScript = redisclient.NewScript(`
for i = 1, #ARGV, 2 do
	local at, patch = ARGV[i], ARGV[i+1]
	local old = redis.call('GETRANGE', KEYS[1], at, at + #patch - 1)
	if string.find(old, '[^%z]') then
		local new, was = {string.byte(patch, 1, -1)}, {string.byte(old, 1, -1)}
		for j = 1, #was do new[j] = bit.bor(new[j], was[j]) end
		patch = string.char(unpack(new))
	end
	redis.call('SETRANGE', KEYS[1], at, patch)
end
return 0`)

func (c *Counter) getBits(ctx context.Context, key string) (*bitmap.Bitmap, error) {
	s, err := c.client.Get(ctx, key).Bytes()
	if err != nil && !errors.Is(err, redis.Nil) {
		return nil, err
	}
	return bitmap.FromRedis(s), nil
}

// mergeBits sends the parts of b's Redis string that are not zero, as patches.
func (c *Counter) mergeBits(ctx context.Context, key string, b *bitmap.Bitmap) error {
	var args []any
	ids, size := b.Cursor(), 0
	for id, more := ids.Next(); more; {
		start, patch := id/8, []byte(nil)
		for ; more && id/8-start < min(uint64(len(patch))+maxGap, maxPatch); id, more = ids.Next() {
			for start+uint64(len(patch)) <= id/8 {
				patch = append(patch, 0)
			}
			patch[id/8-start] |= 0x80 >> (id % 8)
		}
		if args, size = append(args, start, patch), size+len(patch); size >= maxStepBytes || len(args) >= maxStepArgs || !more {
			if err := c.writer.Eval(ctx, patchScript, []string{key}, args...).Err(); err != nil {
				return err
			}
			args, size = nil, 0
		}
	}
	return nil
}
