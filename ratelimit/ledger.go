package ratelimit

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const shardCount = 64

var errNoPlace = fmt.Errorf("%w: the limiter holds maxKeys other keys", ErrFull)

// A ledger holds the buckets of at most maxKeys keys, in tables that each have
// a lock. A key without an entry has full buckets.
type ledger struct {
	seed    seed
	maxKeys int64
	plan    *plan // that of every table, between changes; Keyed.mu guards it
	shards  [shardCount]shard

	keptOut atomic.Uint64
	entries atomic.Int64 // in all shards; at most maxKeys
	// earliest repeats each shard's table.earliest, to be read without a lock.
	earliest [shardCount]atomic.Int64
}

type shard struct {
	_   [40]byte // keeps the locks of neighbours on separate cache lines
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

func newLedger(s seed, maxKeys int64, p *plan) *ledger {
	l := &ledger{seed: s, maxKeys: maxKeys, plan: p}
	for i := range l.shards {
		l.rebuild(i, p, nil)
	}
	return l
}

// id returns the hash of key. It is never 0, which marks an empty slot.
func (l *ledger) id(key string) uint64 { return max(l.seed.hash(key), 1) }

// apply carries out q for the key with this id, and fills in d, which must be zero.
func (l *ledger) apply(d *Decision, id uint64, now time.Duration, q request) error {
	i := int(id % shardCount)
	s := &l.shards[i]
	for {
		s.mu.Lock()
		now = s.advance(now)
		p := s.plan
		if err := checkTokens(q.need, p.burst); err != nil {
			s.mu.Unlock()
			return err
		}
		e := s.find(id)
		isNew := e == nil && q.charge > 0
		if isNew {
			e = l.add(i, id)
		}
		if e != nil {
			p.apply(d, e, now, q)
			if isNew || q.charge < 0 {
				s.schedule(e)
				l.publish(i)
			}
			s.mu.Unlock()
			return nil
		}
		s.mu.Unlock()

		if !isNew && (q.need == 0 || l.entries.Load() < l.maxKeys) {
			*d = Decision{OK: true, Limit: p.burst, Remaining: p.burst}
			return nil
		}
		if wait := l.makeRoom(now, p); wait > 0 {
			*d = Decision{Limit: p.burst, RetryAfter: wait, ResetAfter: wait}
			return l.keepOut(q)
		}
	}
}

// keepOut counts a request that found no place. That is an error if the request
// is a charge for work already done, which a Decision cannot refuse.
func (l *ledger) keepOut(q request) error {
	if q.charge > 0 {
		l.keptOut.Add(1)
	}
	if q.need == 0 {
		return errNoPlace
	}
	return nil
}

// add gives a new key a place in shard i, which is locked. It returns nil if
// there is no place without the help of another shard.
func (l *ledger) add(i int, id uint64) entry {
	s := &l.shards[i]
	// Reuse a place rather than grow the table.
	if s.crowded() && s.dropRefilled(s.now) || claim(&l.entries, l.maxKeys) || s.dropRefilled(s.now) {
		return s.insert(id)
	}
	l.publish(i)
	return nil
}

// claim adds one to the count of places in use, unless it is at the most.
func claim(places *atomic.Int64, most int64) bool {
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
func (l *ledger) makeRoom(now time.Duration, p *plan) time.Duration {
	soonest := Never
	for i := range l.earliest {
		at := time.Duration(l.earliest[i].Load())
		if at <= now {
			l.release(i, now, 1)
			return 0
		}
		soonest = min(soonest, at)
	}
	switch {
	case l.entries.Load() < l.maxKeys:
		return 0
	case soonest == Never:
		// The keys may have only just claimed their places, and not yet have
		// published their times. Each owes at least one token.
		return p.oneToken
	}
	return soonest - now
}

// release drops up to limit refilled keys from shard i.
func (l *ledger) release(i int, now time.Duration, limit int) {
	s := &l.shards[i]
	s.mu.Lock()
	defer s.mu.Unlock()
	now = s.advance(now)
	for ; limit > 0 && s.dropRefilled(now); limit-- {
		l.entries.Add(-1)
	}
	l.publish(i)
}

// rebuild replaces the table of shard i, which is locked, with one that holds
// the entries in words. It reports false if two of them have one id.
func (l *ledger) rebuild(i int, p *plan, words []uint64) bool {
	t := newTable(p, len(words)/p.width)
	for e := range entries(words, p.width) {
		if t.find(e.id()) != nil {
			return false
		}
		copy(t.insert(e.id()), e)
		t.schedule(e)
	}
	s := &l.shards[i]
	l.entries.Add(int64(t.keys - s.keys))
	s.table = t
	l.publish(i)
	return true
}

// clear forgets every key.
func (l *ledger) clear() {
	for i := range l.shards {
		s := &l.shards[i]
		s.mu.Lock()
		l.rebuild(i, s.plan, nil)
		s.mu.Unlock()
	}
}

// setPlan moves the keys to another plan, one shard at a time.
func (l *ledger) setPlan(p *plan, start time.Time) {
	c := newChange(l.plan, p)
	var words []uint64
	for i := range l.shards {
		s := &l.shards[i]
		s.mu.Lock()
		now := s.advance(time.Since(start))
		words = words[:0]
		for e := range entries(s.words, s.width()) {
			words = c.carry(words, e, now, now)
		}
		l.rebuild(i, p, words)
		s.mu.Unlock()
	}
	l.plan = p
}

// publish updates earliest for shard i, which is locked.
func (l *ledger) publish(i int) {
	if at := int64(l.shards[i].earliest()); at != l.earliest[i].Load() {
		l.earliest[i].Store(at)
	}
}
