package bloom

import (
	"sync"
	"sync/atomic"

	"github.com/sysalgo/sysalgo/bloom/internal/line"
	"github.com/sysalgo/sysalgo/internal/murmur"
)

// shared holds the state of a filter that goroutines share. A state's bits are read
// and written atomically. The rest of it never changes: a new state takes its place.
type shared[S any] struct {
	state   atomic.Pointer[S]
	growing sync.Mutex // lets one Add at a time make a layer

	_ [56]byte // keeps lookups off the cache lines that adds fight over
	// The adds of one key take turns, so that the second sees all the bits of the first.
	keyLocks [64]struct {
		sync.Mutex
		_ [56]byte
	}
}

// load returns the present state. It is never nil.
func (s *shared[S]) load() *S {
	if state := s.state.Load(); state != nil {
		return state
	}
	return new(S)
}

func (s *shared[S]) lockOf(h hash) *sync.Mutex {
	return &s.keyLocks[h.h1%uint64(len(s.keyLocks))].Mutex
}

// advance replaces old with what next makes of it, unless another Add has replaced
// it already, and returns the present state. The caller holds a key's lock.
func (s *shared[S]) advance(old *S, next func(S) S) *S {
	s.growing.Lock()
	defer s.growing.Unlock()
	if s.state.Load() == old {
		s.state.Store(new(next(*old)))
	}
	return s.state.Load()
}

// betweenAdds calls f while no key is being added.
func (s *shared[S]) betweenAdds(f func()) {
	for i := range s.keyLocks {
		s.keyLocks[i].Lock()
	}
	f()
	for i := range s.keyLocks {
		s.keyLocks[i].Unlock()
	}
}

func (s *shared[S]) replace(state *S) { s.betweenAdds(func() { s.state.Store(state) }) }

// A hash stands for a key in a filter of any shape, so a key is hashed once
// however many filters are asked.
type hash struct{ h1, h2 uint64 }

func hashOf(key []byte) hash {
	h1, h2 := murmur.Sum(key)
	return hash{h1, h2}
}

// containsShared looks for a key while other goroutines may be adding. Its
// atomic loads would slow a plain Filter on some processors.
func (f *Filter) containsShared(h hash) bool {
	if f.shape.Probes == 1 {
		return line.HasShared(f.line(f.shape.OnlyLine(h.h1)), h.h2)
	}
	if f.isZero() {
		return false
	}
	p := f.shape.First(h.h1, h.h2)
	for range f.shape.Probes - 1 {
		if !line.HasShared(f.line(p.Line), p.Bits) {
			return false
		}
		p = f.shape.Next(p)
	}
	return line.HasShared(f.line(p.Line), p.Bits)
}

// addShared adds a key while other goroutines may be using the filter.
func (f *Filter) addShared(h hash) (isNew bool) {
	p := f.shape.First(h.h1, h.h2)
	for range f.shape.Probes {
		if l := f.line(p.Line); !line.HasShared(l, p.Bits) {
			line.SetShared(l, p.Bits)
			isNew = true
		}
		p = f.shape.Next(p)
	}
	return isNew
}
