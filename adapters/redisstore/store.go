package redisstore

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/internal/redisclient"
	"github.com/sysalgo/sysalgo/shortener"
)

// A Store is a [shortener.Store] and a [shortener.Leaser]. Make one with [New]:
// the zero Store does not work. Goroutines may share it, and any number of
// processes may use the same prefix.
type Store struct {
	client   redis.UniversalClient
	writer   redisclient.Writer
	prefix   string // of every link's key
	counter  string // the counter's key
	sentinel bool   // Sentinel chooses the client's server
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
// replicas or caches replies is refused. Set the client's ContextTimeoutEnabled,
// or the driver ignores a context's deadline while it waits for a reply.
//
// A Redis that is set to lose data is refused with [adapters.ErrNotDurable]. New
// spends up to five seconds on that check, and on indexing links that are in no
// index. If Redis is down, New succeeds and the first write makes the check.
func New(client redis.UniversalClient, prefix string, options ...adapters.Option) (*Store, error) {
	if !strings.HasSuffix(prefix, ":") {
		return nil, fmt.Errorf("redisstore: the prefix %q does not end in a colon", prefix)
	}
	ctx, cancel := context.WithTimeout(context.Background(), redisclient.StartTimeout)
	defer cancel()
	writer, err := redisclient.NewWriter(ctx, client, options)
	if err != nil {
		return nil, fmt.Errorf("redisstore: %w", err)
	}
	s := &Store{client: client, writer: writer, prefix: prefix, counter: prefix + "#counter"}
	switch c := client.(type) {
	case *redis.Client:
		s.sentinel = c.Options().Addr == "FailoverClient"
	case *redis.ClusterClient:
	default: // All must reach every primary
		return nil, fmt.Errorf("redisstore: the client is a %T, not a *redis.Client or a *redis.ClusterClient", client)
	}
	_ = s.migrate(ctx) // List finishes it, and reports what is in the way
	return s, nil
}

// WithReplicas returns a store of the same links whose writes and leases wait for n
// replicas, in place of one. With all of them, it does not matter which is promoted,
// but writes fail while any is down. If too few have answered within timeout, the write
// is an error, though it may have taken effect. Keep timeout below the client's
// ReadTimeout.
func (s *Store) WithReplicas(n int, timeout time.Duration) (*Store, error) {
	if n < 1 || timeout < time.Millisecond {
		return nil, fmt.Errorf("redisstore: cannot wait %v for %d replicas: the least is 1ms for 1", timeout, n)
	}
	waiting := *s
	waiting.writer.Replicas, waiting.writer.Timeout = n, timeout
	return &waiting, nil
}

// Get returns the record with the code, or [shortener.ErrNotFound].
// It takes one round trip, and under Sentinel a miss takes two.
func (s *Store) Get(ctx context.Context, code string) (shortener.Record, error) {
	get := s.client.Get(ctx, s.prefix+code)
	if errors.Is(get.Err(), redis.Nil) && s.sentinel {
		// The server may have been demoted. A replica refuses GETEX, as a write.
		get = redis.NewStringResult(s.client.Do(ctx, "getex", s.prefix+code).Text())
	}
	return decodeReply(code, get)
}

// getAll sends a GET for each of the codes, in one round trip.
func (s *Store) getAll(ctx context.Context, codes []string) []*redis.StringCmd {
	pipe := s.client.Pipeline()
	gets := make([]*redis.StringCmd, len(codes))
	for i, code := range codes {
		gets[i] = pipe.Get(ctx, s.prefix+code)
	}
	_, _ = pipe.Exec(ctx) // each command holds its own error
	return gets
}

func decodeReply(code string, get *redis.StringCmd) (shortener.Record, error) {
	switch value, err := get.Result(); {
	case err == nil:
		return decode(code, value)
	case errors.Is(err, redis.Nil):
		return shortener.Record{}, shortener.ErrNotFound
	case redis.HasErrorPrefix(err, "WRONGTYPE"):
		return damaged(code, "is not a string")
	default:
		return shortener.Record{}, fmt.Errorf("redisstore: reading %q: %w", code, err)
	}
}

// These write the first key, given its value and expiry, or else return nil as
// SET NX does. swapLua also takes the old revision, which stays bytes, since
// Lua's numbers are floats.
const (
	createLua = `
if not redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PXAT', ARGV[2]) then
	return nil
end
`
	swapLua = `
local head = redis.call('GETRANGE', KEYS[1], 0, 8)
if head ~= '\1' .. ARGV[3] and head ~= '\2' .. ARGV[3] then
	return nil
end
redis.call('SET', KEYS[1], ARGV[1], 'PXAT', ARGV[2])
`
)

var (
	swapScript = redisclient.NewScript(swapLua + "return 1")

	createScripts = indexing{
		joined: redisclient.NewScript(createLua + indexLua + "return 1"),
		ahead:  redisclient.NewScript(outlastLua + indexLua + "return entry"),
	}
	swapScripts = indexing{
		joined: redisclient.NewScript(swapLua + indexLua + dropSoonerLua + dropLaterLua + "return 1"),
		ahead:  redisclient.NewScript(outlastLua + indexLua + dropSoonerLua + "return entry"),
	}
)

// Create adds r, or returns [shortener.ErrExists]. It takes one round trip, or
// in a Cluster two.
//
// The driver sends a write again when its reply is lost, so the record that
// exists may be r itself. A Shortener sees this from the revision.
func (s *Store) Create(ctx context.Context, r shortener.Record) error {
	value, err := encode(r)
	if err != nil {
		return err
	}
	key := s.prefix + r.Code
	set := func() *redis.Cmd { return s.writer.Do(ctx, key, "set", key, value, "nx", "pxat", expiry(r)) }
	switch ahead, err := s.writeIndexed(ctx, r, set, createScripts, value, expiry(r)); {
	case errors.Is(err, redis.Nil):
		s.withdraw(ctx, r, ahead)
		return shortener.ErrExists
	case err != nil:
		return fmt.Errorf("redisstore: creating %q: %w", r.Code, err)
	}
	return nil
}

// Swap replaces the record with r.Code if its revision is rev, or returns
// [shortener.ErrConflict]. It takes as many round trips as Create, once Redis
// has its script.
func (s *Store) Swap(ctx context.Context, rev uint64, r shortener.Record) error {
	value, err := encode(r)
	if err != nil {
		return err
	}
	args := []any{value, expiry(r), binary.BigEndian.AppendUint64(nil, rev)}
	swap := func() *redis.Cmd { return s.writer.Eval(ctx, swapScript, []string{s.prefix + r.Code}, args...) }
	switch _, err := s.writeIndexed(ctx, r, swap, swapScripts, args...); {
	case errors.Is(err, redis.Nil):
		return shortener.ErrConflict
	case err != nil:
		return fmt.Errorf("redisstore: swapping %q: %w", r.Code, err)
	}
	return nil
}

// expiry returns the argument of PXAT, which refuses zero.
func expiry(r shortener.Record) int64 { return max(r.KeepUntil.UnixMilli(), 1) }
