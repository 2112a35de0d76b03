package redisbitmap

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/adapters/internal/redisclient"
	"github.com/sysalgo/sysalgo/bitmap"
)

// A Counter counts the distinct IDs of each key, such as the readers of each
// post. Make one with [New] or [NewSparse]: the zero Counter does not work.
// Goroutines may share it, and any number of processes may use the same
// constructor and prefix.
//
// If the reply to a write is lost, the call fails and the change may have been
// made. Every write can safely be repeated.
type Counter struct {
	writer *redisclient.Writer
	prefix string
	form   form
}

// A form is one way to keep a set of IDs under a Redis key.
type form interface {
	add(ctx context.Context, key string, id uint64) (isNew bool, err error)
	remove(ctx context.Context, key string, id uint64) (removed bool, err error)
	contains(ctx context.Context, key string, id uint64) (bool, error)
	count(ctx context.Context, key string) (uint64, error)
	get(ctx context.Context, key string) (*bitmap.Bitmap, error)
	merge(ctx context.Context, key string, b *bitmap.Bitmap) error
}

// New returns a Counter that keeps each key as a string of bits, under prefix
// and the key. The client stays the caller's to close. A Ring, or a client that
// reads from replicas or caches replies, is refused.
//
// A Redis that is set to lose data is refused with [adapters.ErrNotDurable]. New
// waits up to five seconds for Redis. If it is down, New succeeds and the first
// write makes the check.
//
// An ID above maxID is refused, because setting one bit makes Redis allocate
// all the bytes before it. So no string passes maxID/8 + 1 bytes. maxID runs
// from 1 to 2^32 - 1, and can be raised later.
func New(client redis.UniversalClient, prefix string, maxID uint64, options ...adapters.Option) (*Counter, error) {
	if maxID == 0 || maxID > lastBit {
		return nil, fmt.Errorf("redisbitmap: the largest ID %d is outside 1 to %d; NewSparse takes any ID", maxID, lastBit)
	}
	writer, err := newWriter(client, options)
	if err != nil {
		return nil, err
	}
	return &Counter{writer, prefix, bitsForm{client, writer, maxID}}, nil
}

// NewSparse returns a Counter that keeps each key as a set of decimal IDs,
// under prefix and the key. It treats the client as [New] does.
func NewSparse(client redis.UniversalClient, prefix string, options ...adapters.Option) (*Counter, error) {
	writer, err := newWriter(client, options)
	if err != nil {
		return nil, err
	}
	return &Counter{writer, prefix, setForm{client, writer}}, nil
}

func newWriter(client redis.UniversalClient, options []adapters.Option) (*redisclient.Writer, error) {
	ctx, cancel := context.WithTimeout(context.Background(), redisclient.StartTimeout)
	defer cancel()
	writer, err := redisclient.NewWriter(client, options)
	if err == nil {
		err = writer.Refusal(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("redisbitmap: %w", err)
	}
	writer.Touch, writer.Once = true, true
	return &writer, nil
}

// Add records id under key and reports whether it was absent. Of several
// callers that add the same pair, at most one is told so. It is one SETBIT or
// SADD.
func (c *Counter) Add(ctx context.Context, key string, id uint64) (isNew bool, err error) {
	isNew, err = c.form.add(ctx, c.prefix+key, id)
	return isNew, c.wrap("adding to", key, err)
}

// Remove takes id from key and reports whether it was there, in one round
// trip. A string of bits keeps its length.
func (c *Counter) Remove(ctx context.Context, key string, id uint64) (removed bool, err error) {
	removed, err = c.form.remove(ctx, c.prefix+key, id)
	return removed, c.wrap("removing from", key, err)
}

// Contains reports whether key has id. It is one GETBIT or SISMEMBER.
func (c *Counter) Contains(ctx context.Context, key string, id uint64) (bool, error) {
	found, err := c.form.contains(ctx, c.prefix+key, id)
	return found, c.wrap("reading", key, err)
}

// Count returns the number of distinct IDs of key. It is one BITCOUNT, which
// scans the whole string, or one SCARD, which takes constant time.
func (c *Counter) Count(ctx context.Context, key string) (uint64, error) {
	n, err := c.form.count(ctx, c.prefix+key)
	return n, c.wrap("counting", key, err)
}

// UnionCount returns the number of IDs that are under at least one of the
// keys. It calls Get for each and joins them here, so it writes nothing and
// the keys may lie on different nodes of a Cluster.
func (c *Counter) UnionCount(ctx context.Context, keys ...string) (uint64, error) {
	if len(keys) == 1 {
		return c.Count(ctx, keys[0])
	}
	var union bitmap.Bitmap
	for _, key := range keys {
		b, err := c.Get(ctx, key)
		if err != nil {
			return 0, err
		}
		union.Or(b)
	}
	return union.Count(), nil
}

// Get downloads the IDs of key. A string of bits comes whole, in one GET.
// A set comes in SSCAN steps, so an ID that is added or removed meanwhile may
// or may not be in the result.
func (c *Counter) Get(ctx context.Context, key string) (*bitmap.Bitmap, error) {
	b, err := c.form.get(ctx, c.prefix+key)
	return b, c.wrap("reading", key, err)
}

// Merge adds the IDs of b to those of key. A nil b is empty. It sends them in
// short steps, so Redis goes on serving others and no concurrent Add is lost.
// If an ID is too large, nothing is sent. After any other error some IDs may
// have been added, and calling again finishes the job.
func (c *Counter) Merge(ctx context.Context, key string, b *bitmap.Bitmap) error {
	if b.Count() == 0 {
		return nil
	}
	return c.wrap("adding to", key, c.form.merge(ctx, c.prefix+key, b))
}

// Delete forgets key and its IDs, and reports whether Redis had the key. It
// is one UNLINK, so Redis frees a large set in the background.
func (c *Counter) Delete(ctx context.Context, key string) (bool, error) {
	found, err := c.writer.Do(ctx, c.prefix+key, "unlink", c.prefix+key).Bool()
	return found, c.wrap("deleting", key, err)
}

func (c *Counter) wrap(doing, key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("redisbitmap: %s %q: %w", doing, c.prefix+key, err)
}
