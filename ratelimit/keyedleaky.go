package ratelimit

import (
	"context"
	"hash/maphash"
	"sync/atomic"
	"time"
)

// A KeyedLeaky is a [Waiter] in memory: a [LeakyBucket] for each key. One key's
// backlog never delays another.
//
// A key is active while it has waiters, and for one gap after a request last
// went. An idle key holds no memory, and a few timers serve all the others. While
// maxKeys keys are active, any other is refused with [ErrFull]. Keys are held as
// hashes, as in a [Keyed].
//
// Use [NewKeyedLeaky] to make one: the zero KeyedLeaky refuses everything.
// Goroutines may share it.
type KeyedLeaky struct {
	maxKeys int64
	seed    maphash.Seed
	sets    []lineSet

	active  atomic.Int64 // at most maxKeys
	keptOut atomic.Uint64
}

// NewKeyedLeaky returns a limiter that gives each key a queue as c describes,
// and holds at most maxKeys keys.
func NewKeyedLeaky(maxKeys int, c LeakyConfig) (*KeyedLeaky, error) {
	if err := checkMaxKeys(maxKeys); err != nil {
		return nil, err
	}
	p, err := newPace(c)
	if err != nil {
		return nil, err
	}
	k := &KeyedLeaky{maxKeys: int64(maxKeys), seed: maphash.MakeSeed(), sets: make([]lineSet, min(maxKeys, shardCount))}
	for i := range k.sets {
		s := &k.sets[i]
		*s = lineSet{start: time.Now(), active: &k.active, pace: p, lines: map[uint64]*keyedLine{}, alarm: alarm{wake: s.wake}}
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
	if len(k.sets) == 0 {
		return errZero
	}
	id := maphash.String(k.seed, key)
	s := &k.sets[id%uint64(len(k.sets))]
	l, w, err := k.join(ctx, s, id)
	if l == nil { // a late timer may be holding on to a place
		k.catchUp()
		if l, w, err = k.join(ctx, s, id); l == nil {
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
			l.finish(w, err)
		}
	})
	if err == nil {
		s.mu.Lock()
		s.pace.advance(s.start)
		s.pace.markActive(&l.line)
		s.mu.Unlock()
	}
	return err
}

// Len returns the number of keys that are active.
func (k *KeyedLeaky) Len() int {
	k.catchUp()
	return int(k.active.Load())
}

// KeptOut returns how many calls have been refused for want of a place, and
// not for a full queue. If it grows, maxKeys is too low.
func (k *KeyedLeaky) KeptOut() uint64 { return k.keptOut.Load() }

// join takes a turn or queues for one. The line is nil if there is no place for
// it, and the waiter is nil unless it queued.
func (k *KeyedLeaky) join(ctx context.Context, s *lineSet, id uint64) (*keyedLine, *waiter, error) {
	s.lock()
	defer s.unlock()
	l := s.lines[id]
	if l == nil {
		if !claim(&k.active, k.maxKeys) {
			return nil, nil, errNoPlace
		}
		l = s.add(id)
	}
	s.pace.serve(&l.line)
	w, err := s.pace.join(ctx, &l.line)
	s.schedule(l)
	return l, w, err
}

// catchUp does the work of the timers that are due.
func (k *KeyedLeaky) catchUp() {
	now := time.Now()
	for i := range k.sets {
		if s := &k.sets[i]; s.alarmAt.Load() <= int64(now.Sub(s.start)) {
			s.wake()
		}
	}
}
