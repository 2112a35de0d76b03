package redisbitmap

import (
	"context"
	"fmt"
	"math"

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
	client redis.UniversalClient
	writer redisclient.Writer
	prefix string
	maxID  uint64
	sparse bool // a key is a set of decimal IDs, and not a string of bits
}

// New returns a Counter that keeps each key as a string of bits, under prefix and the
// key. The client stays the caller's to close. A redis.Ring, or a client that reads
// from replicas or caches replies, is refused.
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
	return open(&Counter{client: client, prefix: prefix, maxID: maxID}, options)
}

// NewSparse returns a Counter that keeps each key as a set of decimal IDs,
// under prefix and the key. It treats the client as [New] does.
func NewSparse(client redis.UniversalClient, prefix string, options ...adapters.Option) (*Counter, error) {
	return open(&Counter{client: client, prefix: prefix, maxID: math.MaxUint64, sparse: true}, options)
}

func open(c *Counter, options []adapters.Option) (_ *Counter, err error) {
	if c.writer, err = redisclient.NewWriter(context.Background(), c.client, options); err != nil {
		return nil, fmt.Errorf("redisbitmap: %w", err)
	}
	c.writer.Touch, c.writer.Once = true, true
	return c, nil
}

func (c *Counter) check(id uint64) error {
	if id > c.maxID {
		return fmt.Errorf("ID %d is above the largest, %d", id, c.maxID)
	}
	return nil
}

// Add records id under key and reports whether it was absent. Of several callers that
// add the same pair, at most one is told that it is new. It is one SETBIT or SADD.
func (c *Counter) Add(ctx context.Context, key string, id uint64) (isNew bool, err error) {
	key = c.prefix + key
	switch err = c.check(id); {
	case err != nil:
	case c.sparse:
		isNew, err = c.writer.Do(ctx, key, "sadd", key, id).Bool()
	default:
		was := c.writer.Do(ctx, key, "setbit", key, id, 1)
		isNew, err = was.Val() == int64(0), was.Err()
	}
	return isNew && err == nil, wrap("adding to", key, err)
}

// Remove takes id from key and reports whether it was there, in one round
// trip. A string of bits keeps its length.
func (c *Counter) Remove(ctx context.Context, key string, id uint64) (removed bool, err error) {
	if key = c.prefix + key; c.sparse {
		removed, err = c.writer.Do(ctx, key, "srem", key, id).Bool()
	} else if id <= lastBit { // not maxID, since another process may have a higher one
		removed, err = c.writer.Eval(ctx, clearScript, []string{key}, id).Bool()
	}
	return removed, wrap("removing from", key, err)
}

// Contains reports whether key has id. It is one GETBIT or SISMEMBER.
func (c *Counter) Contains(ctx context.Context, key string, id uint64) (found bool, err error) {
	if key = c.prefix + key; c.sparse {
		found, err = c.client.SIsMember(ctx, key, id).Result()
	} else if id <= lastBit {
		bit := c.client.GetBit(ctx, key, int64(id))
		found, err = bit.Val() == 1, bit.Err()
	}
	return found, wrap("reading", key, err)
}

// Count returns the number of distinct IDs of key. It is one BITCOUNT, which
// scans the whole string, or one SCARD, which takes constant time.
func (c *Counter) Count(ctx context.Context, key string) (n uint64, err error) {
	if key = c.prefix + key; c.sparse {
		n, err = c.client.SCard(ctx, key).Uint64()
	} else {
		n, err = c.client.BitCount(ctx, key, nil).Uint64()
	}
	return n, wrap("counting", key, err)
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
func (c *Counter) Get(ctx context.Context, key string) (b *bitmap.Bitmap, err error) {
	if key = c.prefix + key; c.sparse {
		b, err = c.getSet(ctx, key)
	} else {
		b, err = c.getBits(ctx, key)
	}
	return b, wrap("reading", key, err)
}

// Merge adds the IDs of b to those of key. A nil b is empty. It sends them in
// short steps, so Redis goes on serving others and no concurrent Add is lost.
// If an ID is too large, nothing is sent. After any other error some IDs may
// have been added, and calling again finishes the job.
func (c *Counter) Merge(ctx context.Context, key string, b *bitmap.Bitmap) error {
	key = c.prefix + key
	last, ok := b.Max()
	if err := c.check(last); err != nil || !ok {
		return wrap("adding to", key, err)
	}
	if c.sparse {
		return wrap("adding to", key, c.mergeSet(ctx, key, b))
	}
	return wrap("adding to", key, c.mergeBits(ctx, key, b))
}

// Delete forgets key and its IDs, and reports whether Redis had the key. It
// is one UNLINK, so Redis frees a large set in the background.
func (c *Counter) Delete(ctx context.Context, key string) (bool, error) {
	key = c.prefix + key
	found, err := c.writer.Do(ctx, key, "unlink", key).Bool()
	return found, wrap("deleting", key, err)
}

func wrap(doing, key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("redisbitmap: %s %q: %w", doing, key, err)
}
