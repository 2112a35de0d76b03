package redisbloom

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/internal/redisclient"
	"github.com/sysalgo/sysalgo/internal/bloomlayout"
	"github.com/sysalgo/sysalgo/internal/murmur"
)

var (
	// ErrNotFound means that Redis has no filter of that name.
	ErrNotFound = errors.New("no such filter")
	// ErrExists means that the name is taken.
	ErrExists = errors.New("the filter already exists")
	// ErrMismatch means that the name holds a filter with other parameters, or
	// something that is not a filter.
	ErrMismatch = errors.New("the name holds something else")
	// ErrLost means that part of the filter is gone from Redis. If another
	// server has replaced the filter, open it again. Otherwise call [Delete]
	// and rebuild it.
	ErrLost = errors.New("a shard is missing or belongs to another filter")

	errZero = errors.New("redisbloom: the zero Filter has no client; make one with New, Open or Upload")
)

const (
	keysPerTrip    = 10_000 // keeps a pipeline well within the client's read timeout
	bitsPerCommand = 1024   // four arguments each, and Lua unpacks fewer than 8,000
)

// A Filter is a handle on a Bloom filter in Redis. Make one with [New], [Open]
// or [Upload]: the methods of the zero Filter fail. Goroutines may share it,
// and any number of processes may use the same name.
type Filter struct {
	client redis.UniversalClient
	writer redisclient.Writer
	name   string
	id     uint64 // random, so that a later filter of the same name is told apart
	shape  bloomlayout.Shape
}

// Add adds key, and reports whether it was absent before. Of all the servers
// that add one key, at most one is told that it is new. It takes one round trip.
//
// If the reply is lost, Add fails and the key may have been added. The client
// does not send it again, as the second answer would hide that the key was new.
func (f *Filter) Add(ctx context.Context, key []byte) (isNew bool, err error) {
	answers, err := f.AddBatch(ctx, nil, [][]byte{key})
	return err == nil && answers[0], err
}

// AddString is [Filter.Add] for a string.
func (f *Filter) AddString(ctx context.Context, key string) (isNew bool, err error) {
	return f.Add(ctx, murmur.Bytes(key))
}

// Contains reports whether key was probably added. It takes one round trip.
func (f *Filter) Contains(ctx context.Context, key []byte) (bool, error) {
	answers, err := f.ContainsBatch(ctx, nil, [][]byte{key})
	return err == nil && answers[0], err
}

// ContainsString is [Filter.Contains] for a string.
func (f *Filter) ContainsString(ctx context.Context, key string) (bool, error) {
	return f.Contains(ctx, murmur.Bytes(key))
}

// AddBatch adds the keys in order, and appends to dst whether each was new. It
// takes one round trip for each 10,000 keys, to all of a Cluster's nodes at
// once. Each key is added in one step, but the batch is not: after an error,
// any of the keys may have been added, and dst is returned as it was.
func (f *Filter) AddBatch(ctx context.Context, dst []bool, keys [][]byte) ([]bool, error) {
	return f.batch(ctx, dst, keys, true)
}

// ContainsBatch appends to dst what [Filter.Contains] reports for each key, in
// as many round trips as [Filter.AddBatch]. After an error, dst is returned as
// it was.
func (f *Filter) ContainsBatch(ctx context.Context, dst []bool, keys [][]byte) ([]bool, error) {
	return f.batch(ctx, dst, keys, false)
}

// A request is the keys of one shard that one command serves.
type request struct {
	shard   uint64
	keys    []int              // places in the batch
	offsets []uint64           // the bits of each key in turn
	reply   *redis.IntSliceCmd // the shard's stamp, and then the value that each bit had
}

// batch appends to dst whether each key was present or, if it adds them, new.
func (f *Filter) batch(ctx context.Context, dst []bool, keys [][]byte, add bool) ([]bool, error) {
	if f.client == nil {
		return dst, errZero
	}
	answers := append(dst, make([]bool, len(keys))...)
	for start := 0; start < len(keys); start += keysPerTrip {
		requests := f.group(keys[start:min(start+keysPerTrip, len(keys))])
		if err := f.send(ctx, requests, add); err != nil {
			return dst, f.fail(err)
		}
		for _, r := range requests {
			reply := r.reply.Val()
			if len(reply) != 1+len(r.offsets) || reply[0] != f.stamp(r.shard) {
				return dst, f.fail(f.lost(r.shard))
			}
			for i, place := range r.keys {
				absent := slices.Contains(reply[1+i*f.bitsPerKey():][:f.bitsPerKey()], 0)
				answers[len(dst)+start+place] = absent == add
			}
		}
	}
	return answers, nil
}

// group sorts keys into requests. The keys of a shard keep their order.
func (f *Filter) group(keys [][]byte) []*request {
	var requests []*request
	filling := map[uint64]*request{}
	for i, key := range keys {
		p := f.shape.First(murmur.Sum(key))
		shard := p.Line / f.shape.SegmentLines()
		r := filling[shard]
		if r == nil || len(r.offsets)+f.bitsPerKey() > bitsPerCommand {
			r = &request{shard: shard, offsets: make([]uint64, 0, f.bitsPerKey())}
			requests, filling[shard] = append(requests, r), r
		}
		r.keys = append(r.keys, i)
		for range f.shape.Probes {
			start := (p.Line - shard*f.shape.SegmentLines()) * bloomlayout.LineBytes * 8
			for word := range bloomlayout.LineWords {
				// Words are little-endian, but Redis counts from the top bit of a byte.
				r.offsets = append(r.offsets, start+64*uint64(word)+(bloomlayout.Bit(p.Bits, word)^7))
			}
			p = f.shape.Next(p)
		}
	}
	return requests
}

// setScript checks the stamp before it writes, because a write would bring a
// lost shard back empty. Its arguments are the stamp's offset, the stamp, and
// the offsets of the bits. It is short, so it is sent whole: that is one round
// trip even after a restart has emptied the script cache.
const setScript = `
local stamp = redis.call('bitfield_ro', KEYS[1], 'get', 'i64', ARGV[1])
if stamp[1] ~= tonumber(ARGV[2]) then return stamp end
local args = {'get', 'i64', ARGV[1]}
for i = 3, #ARGV do
	local n = 4*i - 8
	args[n], args[n+1], args[n+2], args[n+3] = 'set', 'u1', ARGV[i], '1'
end
return redis.call('bitfield', KEYS[1], unpack(args))`

// send sends a command for each request, in one round trip, and sets its reply.
func (f *Filter) send(ctx context.Context, requests []*request, add bool) error {
	commands := make([]redisclient.Command, len(requests))
	for i, r := range requests {
		key := f.key(r.shard)
		if add {
			r.reply = redis.NewIntSliceCmd(ctx, r.words([]any{"eval", setScript, 1, key, 8 * f.shardBytes(), f.stamp(r.shard)})...)
			r.reply.SetFirstKeyPos(3)
			commands[i] = redisclient.Command{Key: key, Cmd: redisclient.Once{Cmder: r.reply}}
		} else {
			r.reply = redis.NewIntSliceCmd(ctx, r.words([]any{"bitfield_ro", key, "get", "i64", 8 * f.shardBytes()}, "get", "u1")...)
			commands[i] = redisclient.Command{Key: key, Cmd: r.reply}
		}
	}
	if add {
		return f.writer.Send(ctx, commands...)
	}
	return redisclient.Plain(ctx, f.client, commands...)
}

// words returns the start of a command, followed by the offsets. The words in each
// go before every offset.
func (r *request) words(start []any, each ...any) []any {
	words := append(make([]any, 0, len(start)+(len(each)+1)*len(r.offsets)), start...)
	for _, offset := range r.offsets {
		words = append(append(words, each...), offset)
	}
	return words
}

func (f *Filter) bitsPerKey() int { return int(f.shape.Probes) * bloomlayout.LineWords }

// fail gives err the package's name and the filter's.
func (f *Filter) fail(err error) error { return fmt.Errorf("redisbloom: %q: %w", f.name, err) }
