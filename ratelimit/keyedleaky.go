package ratelimit

import (
	"context"
	"hash/maphash"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit/internal/keytable"
)

const leakyShards = 64

// A KeyedLeaky is a [Waiter] in memory: a [LeakyBucket] for each key. One key's
// backlog never delays another.
//
// A key is active while it has waiters, and until its next request could go at once. An
// idle key holds no memory, and a few timers serve all the others. While maxKeys keys
// are active, any other is refused with [ErrFull]. Keys are held as hashes, as in a
// [Keyed].
//
// Use [NewKeyedLeaky] to make one: the zero KeyedLeaky refuses everything.
// Goroutines may share it.
type KeyedLeaky struct {
	noJSON
	maxKeys int64
	seed    maphash.Seed
	shards  []leakyShard

	active  atomic.Int64 // at most maxKeys
	keptOut atomic.Uint64
}

// NewKeyedLeaky returns a limiter that gives each key a queue as c describes,
// and holds at most maxKeys keys.
func NewKeyedLeaky(maxKeys int, c LeakyConfig) (*KeyedLeaky, error) {
	if err := checkMaxKeys(maxKeys); err != nil {
		return nil, err
	}
	p, err := newPacer(c)
	if err != nil {
		return nil, err
	}
	k := &KeyedLeaky{maxKeys: int64(maxKeys), seed: maphash.MakeSeed(), shards: make([]leakyShard, min(maxKeys, leakyShards))}
	for i := range k.shards {
		s := &k.shards[i]
		*s = leakyShard{start: time.Now(), active: &k.active, pacer: p, queues: map[uint64]*keyedQueue{}, alarm: alarm{wake: s.wake}}
	}
	return k, nil
}

// Wait blocks until it is the caller's turn among those with this key. It fails
// as [LeakyBucket.Wait] does, and with [ErrFull] if there is no place for the
// key. It does O(log maxKeys) work.
func (k *KeyedLeaky) Wait(ctx context.Context, key string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(k.shards) == 0 {
		return errZero
	}
	id := maphash.String(k.seed, key)
	s := &k.shards[id%uint64(len(k.shards))]
	q, w, err := k.join(ctx, s, id)
	if q == nil { // a late timer may be holding on to a place
		k.catchUp()
		if q, w, err = k.join(ctx, s, id); q == nil {
			k.keptOut.Add(1)
		}
	}
	if w == nil {
		return err
	}
	err = w.await(ctx, func(w *waiter, err error) {
		s.lock()
		defer s.unlock()
		if w.queued {
			q.finish(w, err)
		}
	})
	if err == nil {
		s.mu.Lock()
		s.pacer.advance(s.start)
		s.pacer.markActive(&q.leakyQueue)
		s.mu.Unlock()
	}
	return err
}

// Len returns the number of keys that are active.
func (k *KeyedLeaky) Len() int {
	k.catchUp()
	return int(k.active.Load())
}

// KeptOut returns how many calls have been refused because all maxKeys places were
// taken, and not for a full queue. If it grows, maxKeys is too low.
func (k *KeyedLeaky) KeptOut() uint64 { return k.keptOut.Load() }

// join takes a turn or queues for one. The queue is nil if there is no place for
// it, and the waiter is nil unless it queued.
func (k *KeyedLeaky) join(ctx context.Context, s *leakyShard, id uint64) (*keyedQueue, *waiter, error) {
	s.lock()
	defer s.unlock()
	q := s.queues[id]
	if q == nil {
		if !keytable.Claim(&k.active, k.maxKeys) {
			return nil, nil, errNoPlace
		}
		q = &keyedQueue{due: Never}
		s.queues[id] = q
	}
	s.pacer.serve(&q.leakyQueue)
	w, err := s.pacer.join(ctx, &q.leakyQueue)
	s.schedule(id, q)
	return q, w, err
}

// catchUp does the work of the timers that are due.
func (k *KeyedLeaky) catchUp() {
	now := time.Now()
	for i := range k.shards {
		if s := &k.shards[i]; s.alarmAt.Load() <= int64(now.Sub(s.start)) {
			s.wake()
		}
	}
}
