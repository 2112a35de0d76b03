package btree

import "math"

// A Stream reads a tree's items in order, a leaf at a time. It is valid until
// the tree changes.
type Stream[T any] struct {
	tree *Tree[T]
	Rest []T    // the unread part of a leaf; empty only at the end
	Last uint64 // the greatest ID that the leaf covers
}

// Start goes to the start of the leaf of t that covers id.
func (s *Stream[T]) Start(t *Tree[T], id uint64) {
	s.tree = t
	s.Rest, _, s.Last = t.span(id)
}

// SkipLeaves goes on to the leaf that covers id, unless it is there or past it.
func (s *Stream[T]) SkipLeaves(id uint64) {
	if id > s.Last {
		s.Start(s.tree, id)
	}
}

// Take reads n items, which must be in Rest.
func (s *Stream[T]) Take(n int) []T {
	taken := s.Rest[:n]
	if s.Rest = s.Rest[n:]; len(s.Rest) == 0 && s.Last != math.MaxUint64 {
		s.Start(s.tree, s.Last+1)
	}
	return taken
}
