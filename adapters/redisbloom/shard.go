package redisbloom

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/internal/bloomlayout"
)

// A shard is a Redis string: one segment of the filter's lines, then a trailer.
// The trailer comes last so that a shard which is cut short loses it.
//
//	stamp  8 bytes, big-endian: the filter's ID plus the shard's number
//	shape  40 bytes, as in a saved filter
//	magic  7 bytes, with the version
//	state  1 byte; only shard 0 is ever building
const (
	trailerBytes = 8 + bloomlayout.ShapeBytes + 8
	magic        = "SARBv01"

	building = 'B'
	ready    = 'R'

	// An ID is from 1 to maxID. So a stamp is never 0, which is what a missing
	// string reads as, and Lua's floating-point numbers hold it exactly.
	maxID = 1 << 52
)

func (f *Filter) key(shard uint64) string { return f.name + ":bloom:" + strconv.FormatUint(shard, 10) }

func (f *Filter) stamp(shard uint64) int64 { return int64(f.id + shard) }

// shardBytes returns the size of a shard without its trailer.
func (f *Filter) shardBytes() int { return int(f.shape.SegmentLines()) * bloomlayout.LineBytes }

func (f *Filter) trailer(shard uint64, state byte) string {
	if shard > 0 {
		state = ready
	}
	shape := f.shape.Encode()
	b := binary.BigEndian.AppendUint64(make([]byte, 0, trailerBytes), uint64(f.stamp(shard)))
	return string(append(b, shape[:]...)) + magic + string(rune(state))
}

// parseTrailer sets f's ID and shape from the trailer of shard 0.
func (f *Filter) parseTrailer(trailer []byte) (state byte, err error) {
	if len(trailer) == trailerBytes {
		f.id, state = binary.BigEndian.Uint64(trailer), trailer[trailerBytes-1]
		f.shape, err = bloomlayout.DecodeShape([bloomlayout.ShapeBytes]byte(trailer[8:]))
		if err == nil && f.id > 0 && f.id <= maxID && (state == building || state == ready) && f.trailer(0, state) == string(trailer) {
			return state, nil
		}
	}
	return 0, fmt.Errorf("%w: %q is not a filter that this release can read", ErrMismatch, f.key(0))
}

func (f *Filter) lost(shard uint64) error { return fmt.Errorf("%w: %q", ErrLost, f.key(shard)) }

// checkShards fails unless every shard of the finished filter is in Redis.
func (f *Filter) checkShards(ctx context.Context) error {
	pipe := f.client.Pipeline()
	trailers := make([]*redis.StringCmd, f.shape.Segments)
	for shard := range f.shape.Segments {
		trailers[shard] = pipe.GetRange(ctx, f.key(shard), int64(f.shardBytes()), int64(f.shardBytes()+trailerBytes))
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	}
	for shard := range f.shape.Segments {
		if trailers[shard].Val() != f.trailer(shard, ready) {
			return f.lost(shard)
		}
	}
	return nil
}

const guardScript = `
if redis.call('getrange', KEYS[1], -#ARGV[1], -1) ~= ARGV[1] then return false end
return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))`

// guarded runs a command on a shard, if that still has the trailer of this
// filter in the given state. One that is ready is only read.
func (f *Filter) guarded(ctx context.Context, shard uint64, state byte, command string, args ...any) (cmd *redis.Cmd) {
	words := append([]any{"eval", guardScript, 1, f.key(shard), f.trailer(shard, state), command}, args...)
	if state == ready {
		cmd = f.client.Do(ctx, words...)
	} else {
		cmd = f.writer.Do(ctx, f.key(shard), words...)
	}
	if errors.Is(cmd.Err(), redis.Nil) {
		cmd.SetErr(f.lost(shard))
	}
	return cmd
}
