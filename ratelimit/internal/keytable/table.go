// Package keytable holds the token buckets of a bounded number of keys.
//
// A key is held as its 64-bit SipHash, called its id, and only while it is in
// debt: a key without an entry has full buckets. The low bits of the id choose
// one of 64 shards, each with a lock. A shard is a hash table with linear
// probing, in one slice of words without pointers. An id lies beside the moment
// at which each of its buckets is full, so a lookup costs about one cache miss:
//
//	| id | full₀.Hi | full₀.Lo | full₁.Hi | full₁.Lo | id | ...
//
// A heap in each shard finds the keys that have refilled, so that new keys can
// have their places. For each key that will ever refill, the heap holds at least
// one time that is not too late. A charge does not touch the heap, and a refund
// adds an earlier time. A time that has become too early, or whose key has gone,
// is put right when it comes due.
//
// A large shard also has a timer, which drops the keys that have refilled, and
// gives back its memory once most have gone.
package keytable

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

const shardCount = 64

// A Table holds the buckets of at most maxKeys keys. Goroutines may share it,
// but SetLimits must not overlap itself, Encode, Decode or Succeed.
type Table struct {
	seed    seed
	start   time.Time // of the clock that the buckets go by
	maxKeys int64
	limits  *Limits // those of every shard, between changes
	shards  [shardCount]shard

	keptOut atomic.Uint64
	entries atomic.Int64 // in all shards; at most maxKeys
	// earliest repeats the first deadline of each shard, to be read without a lock.
	earliest [shardCount]atomic.Int64
}

type shard struct {
	_     [32]byte    // keeps the locks of neighbours on separate cache lines
	timer *time.Timer // see shrinkLater; nil until the shard is large
	mu    sync.Mutex
	now   time.Duration // the latest time that a caller has brought
	hashTable
}

// advance moves the shard's clock on. Callers read the time before they lock,
// so they can arrive out of order.
func (s *shard) advance(now time.Duration) time.Duration {
	s.now = max(s.now, now)
	return s.now
}

// New returns an empty table, whose clock counts from start.
func New(start time.Time, maxKeys int64, l *Limits) *Table {
	t := &Table{seed: newSeed(), start: start, maxKeys: maxKeys, limits: l}
	for i := range t.shards {
		t.rebuild(i, l, batch{})
	}
	return t
}

// ID returns the hash of key. It is never 0, which marks an empty slot.
func (t *Table) ID(key string) uint64 { return max(t.seed.hash(key), 1) }

// Now reads the table's clock.
func (t *Table) Now() time.Duration { return time.Since(t.start) }

// Clock returns what the table's clock reads at a moment.
func (t *Table) Clock(at time.Time) time.Duration { return at.Sub(t.start) }

// Apply carries out q for the key with this id, and fills in d, which must be
// zero. If the key needs a place and there is none, q is refused. If q is
// given a later turn, d.RetryAfter is the wait for it, and the Booking is not nil.
func (t *Table) Apply(d *rate.Decision, id uint64, now time.Duration, q rate.Request) (booking *Booking, _ error) {
	i := int(id % shardCount)
	s := &t.shards[i]
	for {
		s.mu.Lock()
		now = s.advance(now)
		l := s.limits
		if err := rate.CheckTokens(q.Need, l.burst); err != nil {
			s.mu.Unlock()
			return nil, err
		}
		e := s.find(id)
		isNew := e == nil && q.Charge > 0 && !l.unlimited
		if isNew {
			e = t.add(i, id)
		}
		if e != nil {
			if q.MaxWait > 0 || len(s.backlogs) > 0 {
				booking = s.applyInOrder(d, e, now, q)
			} else {
				l.apply(d, e, now, q, 0)
			}
			if isNew || q.Charge < 0 {
				s.schedule(e)
				t.publish(i)
			}
			s.mu.Unlock()
			return booking, nil
		}
		s.mu.Unlock()

		if !isNew && (q.Need == 0 || l.unlimited || t.entries.Load() < t.maxKeys) {
			*d = rate.Decision{OK: true, Limit: l.burst, Remaining: l.burst}
			return nil, nil
		}
		if wait := t.makeRoom(now, l); wait > 0 {
			*d = rate.Decision{Limit: l.burst, RetryAfter: wait, ResetAfter: wait}
			if isNew {
				t.keptOut.Add(1)
			}
			return nil, nil
		}
	}
}

// Len drops the keys that have refilled, and returns the number that are left.
func (t *Table) Len() int {
	now := t.Now()
	for i := range t.shards {
		t.release(i, now, math.MaxInt)
	}
	return int(t.entries.Load())
}

// KeptOut returns how many charges have found no place for their key.
func (t *Table) KeptOut() uint64 { return t.keptOut.Load() }

// add gives a new key a place in shard i, which is locked. It returns nil if
// there is no place without the help of another shard.
func (t *Table) add(i int, id uint64) entry {
	s := &t.shards[i]
	// Reuse a place rather than grow the table.
	if s.crowded() && s.dropRefilled(s.now) || Claim(&t.entries, t.maxKeys) || s.dropRefilled(s.now) {
		if s.crowded() {
			defer t.shrinkLater(i) // once it has grown
		}
		return s.insert(id)
	}
	t.publish(i)
	return nil
}

// Claim adds one to the count of places in use, unless it is at the most.
func Claim(places *atomic.Int64, most int64) bool {
	for {
		n := places.Load()
		if n >= most {
			return false
		}
		if places.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

// makeRoom frees a place in any shard. It returns 0 if there may now be one,
// and otherwise the least time until there could be.
func (t *Table) makeRoom(now time.Duration, l *Limits) time.Duration {
	soonest := rate.Never
	for i := range t.earliest {
		at := time.Duration(t.earliest[i].Load())
		if at <= now {
			t.release(i, now, 1)
			return 0
		}
		soonest = min(soonest, at)
	}
	switch {
	case t.entries.Load() < t.maxKeys:
		return 0
	case soonest == rate.Never:
		// The keys may have only just claimed their places, and not yet have
		// published their times. Each owes at least one token.
		return l.oneToken
	}
	return soonest - now
}

// rebuild replaces the hash table of shard i, which is locked, with one that holds
// these keys. It reports false if two of them have one id.
func (t *Table) rebuild(i int, l *Limits, keys batch) bool {
	h := hashTable{limits: l, backlogs: keys.backlogs}
	if n := len(keys.words) / l.width; n > 0 {
		h.resize((n/3 + 1) * 4) // enough that it need not grow
	}
	for e := range entries(keys.words, l.width) {
		if h.find(e.id()) != nil {
			return false
		}
		copy(h.insert(e.id()), e)
		h.schedule(e)
	}
	s := &t.shards[i]
	t.entries.Add(int64(h.keys - s.keys))
	s.hashTable = h
	t.shrinkLater(i)
	t.publish(i)
	return true
}

// Clear forgets every key.
func (t *Table) Clear() {
	for i := range t.shards {
		s := &t.shards[i]
		s.mu.Lock()
		t.rebuild(i, s.limits, batch{})
		s.mu.Unlock()
	}
}

// SetLimits moves the keys to other limits, one shard at a time.
func (t *Table) SetLimits(l *Limits) {
	c := newChange(t.limits, l)
	for i := range t.shards {
		t.shards[i].mu.Lock()
		t.convert(i, c)
		t.shards[i].mu.Unlock()
	}
	t.limits = l
}

// convert rebuilds shard i, which is locked, with only the keys that are in debt.
func (t *Table) convert(i int, c change) {
	s := &t.shards[i]
	now := s.advance(t.Now())
	keys := batch{words: make([]uint64, 0, s.keys*c.to.width)}
	for e := range entries(s.words, s.width()) {
		c.carry(&keys, e, s.backlogs[e.id()], now, now)
	}
	t.rebuild(i, c.to, keys)
}

// publish updates earliest for shard i, which is locked.
func (t *Table) publish(i int) {
	if at := int64(t.shards[i].refills.Earliest()); at != t.earliest[i].Load() {
		t.earliest[i].Store(at)
	}
}
