package redisstore

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/internal/redisclient"
	"github.com/sysalgo/sysalgo/shortener"
)

// A store may hold links that were written with no entry in an index. A hash
// under progressKey has the cursor of each primary while they are being given
// entries, and doneField once they all have one.
const progressKey, doneField = "#indexed", "done"

// fillLua is indexLua for many entries, of which the last lasts longest. Each is
// removed first, because WAIT waits only for what has changed.
const fillLua = `
for i = 1, #ARGV - 2 do
	redis.call('ZREM', KEYS[1], ARGV[i])
	redis.call('ZADD', KEYS[1], 0, ARGV[i])
end
` + indexLua + "return 1"

// migrate gives every link an entry, unless that has been done. It goes on from
// where the last call stopped, and any number of processes may run it together.
func (s *Store) migrate(ctx context.Context) error {
	key := s.prefix + progressKey
	cursors, err := s.client.HGetAll(ctx, key).Result()
	if err != nil || cursors[doneField] != "" {
		return err
	}
	err = s.scan(ctx, cursors, func(primary string, cursor uint64, codes []string) error {
		if err := s.fillIndexes(ctx, codes); err != nil {
			return err
		}
		return s.writer.Do(ctx, key, "hset", key, primary, cursor).Err()
	})
	if err != nil {
		return err
	}
	return s.writer.Do(ctx, key, "hset", key, doneField, 1).Err()
}

func (s *Store) fillIndexes(ctx context.Context, codes []string) error {
	entries, longest := make(map[string][]any), make(map[string]shortener.Record)
	for i, get := range s.getAll(ctx, codes) {
		r, err := decodeReply(codes[i], get)
		switch {
		case errors.Is(err, shortener.ErrNotFound):
			continue
		case errors.Is(err, shortener.ErrCorrupt): // its place is unknown, so List reports it last
			r.Code, r.Created, r.KeepUntil = codes[i], time.UnixMilli(0), time.UnixMilli(maxMillis)
		case err != nil:
			return err
		}
		index := s.indexKey(r.Owner, r.Code)
		if entries[index] = append(entries[index], entryOf(r)); r.KeepUntil.After(longest[index].KeepUntil) {
			longest[index] = r
		}
	}
	var fills []redisclient.Command
	for index, r := range longest {
		words := append([]any{"eval", fillLua, 1, index}, entries[index]...)
		fills = append(fills, redisclient.Command{Key: index, Cmd: redis.NewCmd(ctx, append(words, entryOf(r), indexExpiry(r))...)})
	}
	return s.writer.Send(ctx, fills...)
}
