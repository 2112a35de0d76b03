package redislimit

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// A buckets is the token buckets of every key, under one set of limits.
type buckets struct {
	backend          *backend
	prefix, v1Prefix string
	rates            []rate // without those that are Unlimited
	burst            int64  // the smallest of any rate
}

// newBuckets returns buckets whose keys start with prefix. Those of version 1
// start with v1Prefix, and then a checksum of the limits.
func newBuckets(backend *backend, prefix, v1Prefix string, limits ...ratelimit.Limit) (*buckets, error) {
	if len(limits) == 0 {
		return nil, errors.New("redislimit: no limit is given")
	}
	b := &buckets{backend: backend, prefix: prefix, burst: math.MaxInt64}
	var v1 []byte
	for _, limit := range limits {
		if limit == ratelimit.Unlimited {
			continue
		}
		r, err := newRate(limit)
		if err != nil {
			return nil, err
		}
		b.rates, b.burst, v1 = append(b.rates, r), min(b.burst, r.burst), r.appendV1(v1)
	}
	b.v1Prefix = fmt.Sprintf("%s%08x:", v1Prefix, crc32.ChecksumIEEE(v1))
	return b, nil
}

// apply makes every charge, refund and reading, in a mode of buckets.lua. A charge
// may overdraw each bucket by as much as overdraft says. It returns what it found.
func (b *buckets) apply(ctx context.Context, key, mode string, n int64, overdraft func(*rate) span) (_ state, err error) {
	var longest span
	if len(b.rates) > 0 {
		longest = overdraft(&b.rates[0])
	} else if mode != "reset" { // which must also clear what earlier limits left
		return state{}, nil
	}
	const bytesPerLimit = 72
	request := make([]byte, 0, bytesPerLimit*len(b.rates))
	for i := range b.rates {
		r, depth := &b.rates[i], b.rates[i].size
		if r.refills() || mode != "take" {
			depth = shorter(r.plus(depth, overdraft(r)), r.maxDebt)
		}
		request = r.appendRequest(request, n, depth)
	}
	tokensAndWait := pack(make([]byte, 0, 16), float64(n), float64(longest.micros))
	run := func(v1 string, keys ...string) (string, error) {
		return b.backend.run(ctx, bucketsScript, keys, request, mode, tokensAndWait, v1)
	}

	var reply string
	key, v1Key := b.prefix+key, b.v1Prefix+key
	if !b.backend.sharded.Load() {
		reply, err = run("", key, v1Key)
	}
	if redis.HasErrorPrefix(err, "CROSSSLOT") { // a Cluster behind one address
		b.backend.sharded.Store(true)
		err = nil
	}
	if reply == "" && err == nil {
		reply, err = run("unread", key)
	}
	if reply == "" && err == nil {
		// The key of version 1 may be on a hung node, which must not hold up this one.
		v1 := "unreachable"
		if value, err := b.backend.runBriefly(ctx, getScript, []string{v1Key}); err == nil {
			v1 = "=" + value
		}
		reply, err = run(v1, key)
	}
	if err != nil {
		return state{}, err
	}
	return readState(b.rates, reply)
}

// take takes n tokens from key, if it holds need tokens.
func (b *buckets) take(ctx context.Context, key string, need, n int64) (ratelimit.Decision, error) {
	s, err := b.apply(ctx, key, "take", n, func(*rate) span { return span{} })
	return s.decide(b.rates, need, n), err
}

// adjust charges or refunds n tokens, whatever key holds.
func (b *buckets) adjust(ctx context.Context, key, mode string, n int64) error {
	_, err := b.apply(ctx, key, mode, n, func(r *rate) span { return r.maxDebt })
	return err
}

// A turn is the answer to a request to book tokens.
type turn struct {
	state
	booked bool
	wait   time.Duration
}

// reserve books n tokens, if that overdraws no bucket by more than longest says.
func (b *buckets) reserve(ctx context.Context, key string, n int64, longest func(*rate) span) (turn, error) {
	s, err := b.apply(ctx, key, "take", n, longest)
	wait := s.delay(b.rates, n)
	return turn{s, err == nil && (wait == 0 || s.undo != ""), wait}, err
}

// cancel gives back the n tokens of t, if that is still the key's last turn.
// If it fails the turn goes unused, which exceeds no limit.
func (b *buckets) cancel(ctx context.Context, key string, n int64, t turn) {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), 2*replyTimeout)
	defer stop()
	if t.wait == 0 {
		_ = b.adjust(ctx, key, "adjust", -n)
	} else {
		_, _ = b.backend.run(ctx, cancelScript, []string{b.prefix + key}, t.undo)
	}
}
