package redisstore

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/internal/redisclient"
	"github.com/sysalgo/sysalgo/shortener"
)

// A Store is a [shortener.Store] and a [shortener.Leaser]. Make one with [New]:
// the zero Store does not work. Goroutines may share it, and any number of
// processes may use the same prefix.
type Store struct {
	client  redis.UniversalClient
	prefix  string // of every link's key
	counter string // the counter's key

	replicas int           // how many must confirm a write
	timeout  time.Duration // and how long they have
}

var (
	_ shortener.Store  = (*Store)(nil)
	_ shortener.Leaser = (*Store)(nil)
)

// New returns the store whose keys start with prefix, such as "links:". It must
// end in a colon, so that stores with different prefixes share no key. The
// client stays the caller's to close.
//
// The client is a [redis.Client] or a [redis.ClusterClient]. One that reads from
// replicas or caches replies is refused. New sends nothing to Redis, except to
// ask where a Sentinel client leads. Set the client's ContextTimeoutEnabled, or
// the driver ignores a context's deadline while it waits for a reply.
func New(client redis.UniversalClient, prefix string) (*Store, error) {
	if err := redisclient.Check(client); err != nil {
		return nil, fmt.Errorf("redisstore: %w", err)
	}
	switch client.(type) {
	case *redis.Client, *redis.ClusterClient:
	default: // All must reach every primary
		return nil, fmt.Errorf("redisstore: the client is a %T, not a *redis.Client or a *redis.ClusterClient", client)
	}
	if !strings.HasSuffix(prefix, ":") {
		return nil, fmt.Errorf("redisstore: the prefix %q does not end in a colon", prefix)
	}
	return &Store{client: client, prefix: prefix, counter: prefix + "#counter"}, nil
}

// Get returns the record with the code, or [shortener.ErrNotFound].
// It takes one round trip, and under Sentinel a miss takes two.
func (s *Store) Get(ctx context.Context, code string) (shortener.Record, error) {
	value, err := s.client.Get(ctx, s.prefix+code).Result()
	if errors.Is(err, redis.Nil) && redisclient.UsesSentinel(s.client) {
		// The server may have been demoted. A replica refuses GETEX, as a write.
		value, err = s.client.Do(ctx, "getex", s.prefix+code).Text()
	}
	switch {
	case errors.Is(err, redis.Nil):
		return shortener.Record{}, shortener.ErrNotFound
	case err != nil:
		return shortener.Record{}, fmt.Errorf("redisstore: reading %q: %w", code, err)
	}
	return decode(code, value)
}

// Create adds r, or returns [shortener.ErrExists]. It takes one round trip.
//
// The driver sends a write again when its reply is lost, so the record that
// exists may be r itself. A Shortener sees this from the revision.
func (s *Store) Create(ctx context.Context, r shortener.Record) error {
	value, err := encode(r)
	if err != nil {
		return err
	}
	key := s.prefix + r.Code
	switch err := s.write(ctx, key, "set", key, value, "nx", "pxat", expiry(r)).Err(); {
	case errors.Is(err, redis.Nil):
		return shortener.ErrExists
	case err != nil:
		return fmt.Errorf("redisstore: creating %q: %w", r.Code, err)
	}
	return nil
}

// swapScript takes the head that the old value must have, the new value and
// its expiry. The revision stays bytes, since Lua's numbers are floats.
var swapScript = newScript(`
if redis.call('GETRANGE', KEYS[1], 0, #ARGV[1] - 1) ~= ARGV[1] then
	return 0
end
redis.call('SET', KEYS[1], ARGV[2], 'PXAT', ARGV[3])
return 1
`)

// Swap replaces the record with r.Code if its revision is rev, or returns
// [shortener.ErrConflict]. It takes one round trip once Redis has its script.
func (s *Store) Swap(ctx context.Context, rev uint64, r shortener.Record) error {
	value, err := encode(r)
	if err != nil {
		return err
	}
	head := binary.BigEndian.AppendUint64([]byte{version}, rev)
	swapped, err := s.eval(ctx, swapScript, []string{s.prefix + r.Code}, head, value, expiry(r)).Bool()
	switch {
	case err != nil:
		return fmt.Errorf("redisstore: swapping %q: %w", r.Code, err)
	case !swapped:
		return shortener.ErrConflict
	}
	return nil
}

// expiry returns the argument of PXAT, which refuses zero.
func expiry(r shortener.Record) int64 { return max(r.KeepUntil.UnixMilli(), 1) }
