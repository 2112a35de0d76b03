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

// A charge is a request to buckets.lua, which describes the modes.
type charge struct {
	mode   string
	tokens int64
	depth  func(*rate) span // the deepest debt that it may leave
	turn   uint64           // to cancel, in Unix microseconds
}

func toSize(r *rate) span    { return r.size }
func toMaxDebt(r *rate) span { return r.maxDebt }

// apply makes every charge, refund and reading. It returns the clock of Redis, in
// Unix microseconds, and the debt that each bucket had before.
func (b *buckets) apply(ctx context.Context, key string, c charge) (now uint64, debts []span, err error) {
	if len(b.rates) == 0 {
		return 0, nil, nil
	}
	const bytesPerLimit = 56
	request := make([]byte, 0, bytesPerLimit*len(b.rates))
	for i := range b.rates {
		request = b.rates[i].appendRequest(request, c.tokens, c.depth(&b.rates[i]))
	}
	run := func(v1 string, keys ...string) (string, error) {
		return b.backend.run(ctx, bucketsScript, keys, request, c.mode, c.turn, v1)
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
		return 0, nil, err
	}
	return readDebts(b.rates, reply)
}

// take takes n tokens from key, if it holds need tokens.
func (b *buckets) take(ctx context.Context, key string, need, n int64) (ratelimit.Decision, error) {
	_, debts, err := b.apply(ctx, key, charge{mode: "take", tokens: n, depth: toSize})
	return decide(b.rates, debts, need, n), err
}

// A turn is the answer to a request to book tokens.
type turn struct {
	booked bool
	wait   time.Duration
	debts  []span // before the request
	at     uint64 // in Unix microseconds
}

// reserve books n tokens, if that overdraws no bucket by more than longest says.
func (b *buckets) reserve(ctx context.Context, key string, n int64, longest func(*rate) span) (turn, error) {
	depth := func(r *rate) span {
		if !r.refills() {
			return r.size
		}
		return shorter(r.plus(r.size, longest(r)), r.maxDebt)
	}
	now, debts, err := b.apply(ctx, key, charge{mode: "take", tokens: n, depth: depth})
	if err != nil {
		return turn{}, err
	}
	t := turn{booked: true, debts: debts, at: now}
	for i, debt := range debts {
		r := &b.rates[i]
		debt = r.plus(debt, r.cost(n))
		overdraft := r.minus(debt, r.size)
		t.booked = t.booked && !depth(r).less(debt)
		t.wait, t.at = max(t.wait, r.duration(overdraft)), max(t.at, now+overdraft.micros)
	}
	return t, nil
}

// cancel gives back the n tokens of t, if that is still the key's last turn.
func (b *buckets) cancel(ctx context.Context, key string, n int64, t turn) {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), 2*replyTimeout)
	defer stop()
	// If this fails the turn goes unused, which exceeds no limit.
	_, _, _ = b.apply(ctx, key, charge{mode: "cancel", tokens: -n, depth: toSize, turn: t.at})
}
