package bitmap

import (
	"hash/maphash"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/sysalgo/sysalgo/internal/frame"
)

const counterShards = 64

// shardSeed spreads keys over shards. No result depends on it.
var shardSeed = maphash.MakeSeed()

// A Counter counts the distinct IDs of each key, such as the readers of each
// post. Counts are exact. Keys compare as those of a map do, and a key exists
// while it has an ID.
//
// The zero Counter is empty and ready to use. Goroutines may share it, and
// calls for different keys seldom wait for each other. It must not be copied.
type Counter[K comparable] struct {
	byPointer
	shards [counterShards]shard[K]
}

type byPointer = frame.ByPointer

type shard[K comparable] struct {
	mu   sync.RWMutex
	sets map[K]*Bitmap
	peak int      // the most keys that sets has held
	_    [24]byte // fills a cache line
}

func shardOf[K comparable](key K) uint64 { return maphash.Comparable(shardSeed, key) % counterShards }

func (c *Counter[K]) shard(key K) *shard[K] { return &c.shards[shardOf(key)] }

// set returns the key's set, which it creates if need be.
func (s *shard[K]) set(key K) *Bitmap {
	b := s.sets[key]
	if b == nil {
		if s.sets == nil {
			s.sets = make(map[K]*Bitmap)
		}
		b = new(Bitmap)
		s.sets[key] = b
		s.peak = max(s.peak, len(s.sets))
	}
	return b
}

// delete also replaces a map that is mostly empty, as a map never shrinks.
func (s *shard[K]) delete(key K) {
	if b := s.sets[key]; b != nil {
		b.Clear() // if it was loaded, the sets that share its allocation keep it alive
	}
	delete(s.sets, key)
	if len(s.sets) < s.peak/4 {
		s.sets, s.peak = maps.Collect(maps.All(s.sets)), len(s.sets)
	}
}

// Add records id under key and reports whether it was absent. Of several goroutines
// that add the same pair, just one is told that it is new. It costs a map lookup and a
// [Bitmap.Add].
func (c *Counter[K]) Add(key K, id uint64) (isNew bool) {
	s := c.shard(key)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.set(key).Add(id)
}

// Remove takes id from key and reports whether it was there. It costs a map
// lookup and a [Bitmap.Remove].
func (c *Counter[K]) Remove(key K, id uint64) (removed bool) {
	s := c.shard(key)
	s.mu.Lock()
	defer s.mu.Unlock()
	b := s.sets[key]
	if b == nil || !b.Remove(id) {
		return false
	}
	if b.Count() == 0 {
		s.delete(key)
	}
	return true
}

// Contains reports whether key has id. It costs a map lookup and a
// [Bitmap.Contains].
func (c *Counter[K]) Contains(key K, id uint64) bool {
	s := c.shard(key)
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.sets[key].Contains(id)
}

// Count returns the number of distinct IDs of key, in constant time.
func (c *Counter[K]) Count(key K) uint64 {
	s := c.shard(key)
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.sets[key].Count()
}

// UnionCount returns the number of IDs that are under at least one of the
// keys. It builds their union, so its time follows their total size. Each key
// is read at one instant, but not all at the same one.
func (c *Counter[K]) UnionCount(keys ...K) uint64 {
	if len(keys) == 1 {
		return c.Count(keys[0])
	}
	var union Bitmap
	for _, key := range keys {
		s := c.shard(key)
		s.mu.RLock()
		union.Or(s.sets[key])
		s.mu.RUnlock()
	}
	return union.Count()
}

// Get returns a copy of the IDs of key, which is empty if there are none.
func (c *Counter[K]) Get(key K) *Bitmap {
	s := c.shard(key)
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.sets[key].Clone()
}

// AppendFrom appends the first n of key's IDs that are at least id, in
// increasing order, or as many as there are. To get the next page, start one
// above the last, unless that is math.MaxUint64. It takes O(n) time after a
// search, and copies nothing else.
func (c *Counter[K]) AppendFrom(dst []uint64, key K, id uint64, n int) []uint64 {
	if n <= 0 {
		return dst
	}
	s := c.shard(key)
	s.mu.RLock()
	defer s.mu.RUnlock()
	for id := range s.sets[key].From(id) {
		if dst, n = append(dst, id), n-1; n == 0 {
			break
		}
	}
	return dst
}

// Merge adds the IDs of b to those of key, at the cost of a [Bitmap.Or]. It
// keeps none of b's memory. A nil b is empty. Merging the same set twice is
// harmless, so servers can exchange their sets in any order.
func (c *Counter[K]) Merge(key K, b *Bitmap) {
	if b.Count() == 0 {
		return
	}
	s := c.shard(key)
	s.mu.Lock()
	defer s.mu.Unlock()
	set := s.set(key)
	if set.Or(b); set.count == 0 { // b was a damaged view
		s.delete(key)
	}
}

// Delete forgets key and its IDs, and reports whether it had any. It takes
// constant time, amortised.
func (c *Counter[K]) Delete(key K) bool {
	s := c.shard(key)
	s.mu.Lock()
	defer s.mu.Unlock()
	_, ok := s.sets[key]
	s.delete(key)
	return ok
}

// Len returns the number of keys, in constant time.
func (c *Counter[K]) Len() int {
	n := 0
	for i := range c.shards {
		s := &c.shards[i]
		s.mu.RLock()
		n += len(s.sets)
		s.mu.RUnlock()
	}
	return n
}

// Keys yields each key, in no fixed order, and copies no set. No lock is held
// while the loop body runs, so it and other goroutines may change c. A key that
// exists throughout is yielded once.
func (c *Counter[K]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		var keys []K
		for i := range c.shards {
			s := &c.shards[i]
			s.mu.RLock()
			keys = slices.AppendSeq(keys[:0], maps.Keys(s.sets))
			s.mu.RUnlock()
			for _, key := range keys {
				if !yield(key) {
					return
				}
			}
		}
	}
}

// All is like [Counter.Keys], but yields each key with a copy of its IDs. To
// combine two Counters, give what one yields to the other's [Counter.Merge].
func (c *Counter[K]) All() iter.Seq2[K, *Bitmap] {
	return func(yield func(K, *Bitmap) bool) {
		for key := range c.Keys() {
			if b := c.Get(key); b.Count() > 0 && !yield(key, b) {
				return
			}
		}
	}
}
