package ranked

import (
	"sync"
	"sync/atomic"
)

// A Shared is a Tree for many goroutines. A writer never waits for a reader,
// and a reader waits for one change at most.
//
// A writer that finds the tree being read leaves it to its readers, and changes
// a lazy copy, which copies only the paths that change. With no reader it
// changes the tree in place. The zero Shared is empty.
type Shared[V any] struct {
	writing sync.Mutex
	current atomic.Pointer[Version[V]]
}

// A Version is a Tree that does not change while it is read.
type Version[V any] struct {
	Tree[V]
	inUse sync.RWMutex
}

// Read returns the current version. The caller must call its Done.
func (s *Shared[V]) Read() *Version[V] {
	v := s.load()
	v.inUse.RLock()
	return v
}

// Done ends a read.
func (v *Version[V]) Done() { v.inUse.RUnlock() }

// Write calls change, which readers see whole or not at all. Writers take turns.
func (s *Shared[V]) Write(change func(*Tree[V])) {
	s.writing.Lock()
	defer s.writing.Unlock()
	v := s.load()
	if v.inUse.TryLock() {
		defer v.inUse.Unlock()
		change(&v.Tree)
		return
	}
	v = &Version[V]{Tree: v.lazyCopy()}
	change(&v.Tree)
	s.current.Store(v)
}

// Replace puts t in the place of the tree.
func (s *Shared[V]) Replace(t Tree[V]) {
	s.Write(func(old *Tree[V]) { *old = t })
}

func (s *Shared[V]) load() *Version[V] {
	if s.current.Load() == nil {
		s.current.CompareAndSwap(nil, new(Version[V]))
	}
	return s.current.Load()
}
