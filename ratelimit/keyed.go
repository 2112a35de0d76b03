package ratelimit

import (
	"context"
	"fmt"
	"hash/maphash"
	"math"
	"sync"
	"sync/atomic"
	"time"
)

const shardCount = 64

// A Keyed is a [Limiter] in memory. Each key has one token bucket for each
// limit, and a request is charged to all of them or to none.
//
// A key whose buckets are full needs no entry, and gives up its place when
// another key wants it. A key in debt is never forgotten. So when maxKeys keys
// are all in debt, any other key is refused until one of them has refilled:
// a flood of new keys cannot forgive a throttled one, but it can keep
// newcomers out. Set maxKeys well above the number of clients active at once.
//
// Keys are held as 64-bit hashes under a secret seed, so a long key takes no
// more memory than a short one. A new key shares the buckets of another with a
// chance of Len in 2^64. Memory follows the most keys ever in debt at once.
//
// Use [NewKeyed] to make one: the zero Keyed refuses everything.
// Goroutines may share it. It starts none.
type Keyed struct {
	rates    []rate
	burst    int64         // the smallest of any rate
	oneToken time.Duration // the longest that any rate takes to gain a token
	maxKeys  int64
	seed     maphash.Seed
	start    time.Time
	shards   [shardCount]shard

	entries atomic.Int64 // in all shards; at most maxKeys
	// earliest repeats each shard's table.earliest, to be read without a lock.
	earliest [shardCount]atomic.Int64
}

type shard struct {
	_   [32]byte // keeps the locks of neighbours on separate cache lines
	mu  sync.Mutex
	now time.Duration // the latest time that a caller has brought
	table
}

// advance moves the shard's clock on. Callers read the time before they lock,
// so they can arrive out of order.
func (s *shard) advance(now time.Duration) time.Duration {
	s.now = max(s.now, now)
	return s.now
}

// NewKeyed returns a limiter that applies all the limits to each key, and
// holds at most maxKeys keys. Every key starts with full buckets.
func NewKeyed(maxKeys int, limits ...Limit) (*Keyed, error) {
	if maxKeys <= 0 {
		return nil, fmt.Errorf("ratelimit: maxKeys %d is not positive", maxKeys)
	}
	if len(limits) == 0 {
		return nil, errNoLimits
	}
	k := &Keyed{burst: math.MaxInt64, maxKeys: int64(maxKeys), seed: maphash.MakeSeed(), start: time.Now()}
	for _, l := range limits {
		r, err := newRate(l)
		if err != nil {
			return nil, err
		}
		k.rates = append(k.rates, r)
		k.burst = min(k.burst, r.burst)
		k.oneToken = max(k.oneToken, r.duration(r.cost(1)))
	}
	for i := range k.shards {
		k.shards[i].rates = k.rates
		k.earliest[i].Store(int64(Never))
	}
	return k, nil
}

// Take takes n tokens from every bucket of key, if each has that many. An n of
// 0 reads the buckets and changes nothing. It is an error if n is negative, or
// above any Burst ([ErrTooLarge]). Take never waits, so it does not use ctx.
//
// A key that is refused for want of a place has a Remaining of 0, and a
// RetryAfter of the soonest that a place could come free.
//
// Take costs O(1) for a key that is held, and amortised O(log maxKeys) for a
// new one. It allocates only to grow the table.
func (k *Keyed) Take(_ context.Context, key string, n int64) (d Decision, err error) {
	if len(k.rates) == 0 {
		return Decision{}, errZero
	}
	if err := checkTokens(n, k.burst); err != nil {
		return Decision{}, err
	}
	now := time.Since(k.start)
	id := max(maphash.String(k.seed, key), 1) // 0 marks an empty slot
	i := int(id % shardCount)
	s := &k.shards[i]
	for {
		s.mu.Lock()
		now = s.advance(now)
		switch e := s.find(id); {
		case e != nil && len(k.rates) == 1:
			debt, delay := k.chargeOne(e, now, n)
			s.mu.Unlock()
			k.rates[0].describe(&d, debt, delay)
			return d, nil
		case e != nil:
			k.charge(&d, e, now, n)
			s.mu.Unlock()
			return d, nil
		case n == 0:
			s.mu.Unlock()
			return Decision{OK: true, Limit: k.burst, Remaining: k.burst}, nil
		}
		placed := k.add(&d, i, id, now, n)
		s.mu.Unlock()
		if placed {
			return d, nil
		}
		if wait := k.makeRoom(now); wait > 0 {
			return Decision{Limit: k.burst, RetryAfter: wait, ResetAfter: wait}, nil
		}
	}
}

// Len returns the number of keys in debt. It first drops the keys that have
// refilled, at O(log maxKeys) each.
func (k *Keyed) Len() int {
	now := time.Since(k.start)
	for i := range k.shards {
		k.release(i, now, math.MaxInt)
	}
	return int(k.entries.Load())
}

// charge takes n tokens from all the buckets of e, or from none, and fills in d.
func (k *Keyed) charge(d *Decision, e entry, now time.Duration, n int64) {
	var delay time.Duration
	for i := range k.rates {
		r := &k.rates[i]
		delay = max(delay, r.delay(e.full(i).minus(r.at(now)), n))
	}
	d.OK, d.RetryAfter = delay == 0, delay
	for i := range k.rates {
		r := &k.rates[i]
		at := r.at(now)
		debt := e.full(i).minus(at)
		if delay == 0 && n > 0 {
			debt = debt.plus(r.cost(n))
			e.setFull(i, at.plus(debt))
		}
		if left := r.remaining(debt); i == 0 || left < d.Remaining {
			d.Limit, d.Remaining = r.burst, left
		}
		d.ResetAfter = max(d.ResetAfter, r.duration(debt))
	}
}

// chargeOne is charge for a single limit. It leaves the Decision to the caller,
// who can make its divisions without holding up a hot key.
func (k *Keyed) chargeOne(e entry, now time.Duration, n int64) (debt ticks, delay time.Duration) {
	r := &k.rates[0]
	at := r.at(now)
	debt = e.full(0).minus(at)
	if delay = r.delay(debt, n); delay == 0 && n > 0 {
		debt = debt.plus(r.cost(n))
		e.setFull(0, at.plus(debt))
	}
	return debt, delay
}

// add gives a new key a place in shard i, which is locked, and charges it.
// It reports false if there is no place without the help of another shard.
func (k *Keyed) add(d *Decision, i int, id uint64, now time.Duration, n int64) bool {
	s := &k.shards[i]
	// Reuse a place rather than grow the table.
	placed := s.crowded() && s.dropRefilled(now) || k.claim() || s.dropRefilled(now)
	if placed {
		e := s.insert(id)
		k.charge(d, e, now, n)
		s.schedule(e)
	}
	k.publish(i)
	return placed
}

// claim counts one more entry, unless there are maxKeys already.
func (k *Keyed) claim() bool {
	for {
		n := k.entries.Load()
		if n >= k.maxKeys {
			return false
		}
		if k.entries.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

// makeRoom frees a place in any shard. It returns 0 if there may now be one,
// and otherwise the least time until there could be.
func (k *Keyed) makeRoom(now time.Duration) time.Duration {
	soonest := Never
	for i := range k.earliest {
		at := time.Duration(k.earliest[i].Load())
		if at <= now {
			k.release(i, now, 1)
			return 0
		}
		soonest = min(soonest, at)
	}
	switch {
	case k.entries.Load() < k.maxKeys:
		return 0
	case soonest == Never:
		// The keys may have only just claimed their places, and not yet have
		// published their times. Each owes at least one token.
		return k.oneToken
	}
	return soonest - now
}

// release drops up to limit refilled keys from shard i.
func (k *Keyed) release(i int, now time.Duration, limit int) {
	s := &k.shards[i]
	s.mu.Lock()
	defer s.mu.Unlock()
	now = s.advance(now)
	for ; limit > 0 && s.dropRefilled(now); limit-- {
		k.entries.Add(-1)
	}
	k.publish(i)
}

// publish updates earliest for shard i, which is locked.
func (k *Keyed) publish(i int) {
	if at := int64(k.shards[i].earliest()); at != k.earliest[i].Load() {
		k.earliest[i].Store(at)
	}
}
