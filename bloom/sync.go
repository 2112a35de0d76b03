package bloom

import (
	"sync/atomic"

	"github.com/sysalgo/sysalgo/internal/murmur"
)

// A SyncFilter is a [Filter] that goroutines may share. It sets the same bits,
// and each type reads what the other saves.
//
// Lookups take no lock. When several goroutines add one key, at most one is
// told that it is new. Methods that pass over the whole filter let adds go on:
// they see every key added before the call, and may see those added during it.
//
// Make one with [NewSync] or [ReadSync], or load into the zero SyncFilter.
// Like a nil map, the zero SyncFilter is empty, and adding to it panics.
// A SyncFilter must not be copied.
type SyncFilter struct {
	byPointer
	shared[Filter]
}

// NewSync is [New] for a SyncFilter.
func NewSync(n uint64, p float64) (*SyncFilter, error) {
	f, err := New(n, p)
	if err != nil {
		return nil, err
	}
	return share(f), nil
}

func share(f *Filter) *SyncFilter {
	s := new(SyncFilter)
	s.state.Store(f)
	return s
}

// Add is like [Filter.Add]. It takes a lock only if the key is absent.
func (s *SyncFilter) Add(key []byte) (isNew bool) {
	f, h := s.load(), hashOf(key)
	return !f.containsShared(h) && s.addLocked(f, h)
}

// AddString is [SyncFilter.Add] for a string.
func (s *SyncFilter) AddString(key string) (isNew bool) { return s.Add(murmur.Bytes(key)) }

// Contains is like [Filter.Contains].
func (s *SyncFilter) Contains(key []byte) bool { return s.load().containsShared(hashOf(key)) }

// ContainsString is [SyncFilter.Contains] for a string.
func (s *SyncFilter) ContainsString(key string) bool { return s.Contains(murmur.Bytes(key)) }

func (s *SyncFilter) addLocked(f *Filter, h hash) (isNew bool) {
	f.mustHaveBits()
	lock := s.lockOf(h)
	lock.Lock()
	isNew = f.addShared(h)
	lock.Unlock()
	return isNew
}

// Union is like [Filter.Union]. Both filters may be in use.
func (s *SyncFilter) Union(g *SyncFilter) error {
	dst, src := s.load(), (*Filter)(nil)
	if g != nil {
		src = g.load()
	}
	if err := dst.checkUnion(src); err != nil {
		return err
	}
	to, from := dst.bits.Words(), src.bits.Words()
	for i := range to {
		if w := atomic.LoadUint64(&from[i]); w&^atomic.LoadUint64(&to[i]) != 0 {
			atomic.OrUint64(&to[i], w)
		}
	}
	return nil
}

// Clone is like [Filter.Clone].
func (s *SyncFilter) Clone() *SyncFilter { return share(s.Snapshot()) }

// Snapshot returns a copy as a plain Filter, in time proportional to the size.
func (s *SyncFilter) Snapshot() *Filter {
	f := s.load()
	words := makeArray[uint64](len(f.bits.Words()))
	loadWords(words, f.bits.Words())
	return newFilter(f.shape, words)
}

// Clear is like [Filter.Clear]. Adds of absent keys wait for it to end, and
// then count in full.
func (s *SyncFilter) Clear() {
	s.betweenAdds(func() {
		words := s.load().bits.Words()
		for i := range words {
			atomic.StoreUint64(&words[i], 0)
		}
	})
}

// loadWords fills dst from words that other goroutines may be setting.
func loadWords(dst, src []uint64) {
	for i := range dst {
		dst[i] = atomic.LoadUint64(&src[i])
	}
}
