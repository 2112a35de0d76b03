package region

import "math/rand/v2"

// A treap is a list that can be split and joined in O(log n) time. It is a binary
// tree that random priorities keep balanced. A nil treap is empty.
type treap[T any] struct {
	item        T
	priority    uint32
	left, right *treap[T]
}

func newTreap[T any](item T) *treap[T] { return &treap[T]{item: item, priority: rand.Uint32()} }

// split cuts t after the items that belong in front, which must come first.
func (t *treap[T]) split(inFront func(*treap[T]) bool) (front, back *treap[T]) {
	switch {
	case t == nil:
		return nil, nil
	case inFront(t):
		t.right, back = t.right.split(inFront)
		return t, back
	}
	front, t.left = t.left.split(inFront)
	return front, t
}

// join returns t followed by back.
func (t *treap[T]) join(back *treap[T]) *treap[T] {
	switch {
	case t == nil:
		return back
	case back == nil:
		return t
	case t.priority > back.priority:
		t.right = t.right.join(back)
		return t
	}
	back.left = t.join(back.left)
	return back
}

// first and last return the node at one end of a treap that is not empty.
func (t *treap[T]) first() *treap[T] {
	for t.left != nil {
		t = t.left
	}
	return t
}

func (t *treap[T]) last() *treap[T] {
	for t.right != nil {
		t = t.right
	}
	return t
}

// pop returns the first item of a treap that is not empty, and the others.
func (t *treap[T]) pop() (first T, rest *treap[T]) {
	if t.left == nil {
		return t.item, t.right
	}
	first, t.left = t.left.pop()
	return first, t
}

// dropLast returns a treap that is not empty without its last item.
func (t *treap[T]) dropLast() *treap[T] {
	if t.right == nil {
		return t.left
	}
	t.right = t.right.dropLast()
	return t
}
