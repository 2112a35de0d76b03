package bitmap

import "slices"

// An element is a whole ID or its offset in a block.
type element interface{ uint16 | uint64 }

// one turns a comparison into a number. It compiles to no branch, so the
// searches and merges built on it cost the same however the data falls.
func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

// countBelow returns how many elements of the sorted s are less than x.
func countBelow[E element](s []E, x E) int {
	if len(s) == 0 {
		return 0
	}
	i := 0
	for n := len(s); n > 1; {
		half := n >> 1
		i += half & -one(s[i+half] < x)
		n -= half
	}
	return i + one(s[i] < x)
}

// countUpTo returns how many elements of the sorted, distinct s are at most x.
func countUpTo[E element](s []E, x E) int {
	i := countBelow(s, x)
	return i + one(i < len(s) && s[i] == x)
}

// insertAt is slices.Insert with slower growth. A large set is made of many
// short slices, so their spare capacity is a large part of its memory.
func insertAt[T any](s []T, i int, v T) []T {
	dst := s
	if len(s) == cap(s) {
		dst = append(slices.Grow([]T(nil), len(s)+len(s)/4+1), s[:i]...)
	}
	dst = dst[:len(s)+1]
	copy(dst[i+1:], s[i:])
	dst[i] = v
	return dst
}

// trim moves s to a smaller array if it fills less than half of its own.
func trim[T any](s []T) []T {
	switch {
	case len(s) == 0:
		return nil
	case len(s) < cap(s)/2:
		return slices.Clone(s)
	}
	return s
}

// An op is a set operation, written as the elements that it keeps.
type op uint8

const (
	leftOnly op = 2 << iota
	rightOnly
	both

	and    = both
	or     = leftOnly | rightOnly | both
	xor    = leftOnly | rightOnly
	andNot = leftOnly
)

func (o op) keeps(part op) bool { return o&part != 0 }

// merge applies o to the sorted a and b. The result is a prefix of buf, which
// must be as long as a and b together.
func merge[E element](buf, a, b []E, o op) []E {
	var i, j, n int
	for i < len(a) && j < len(b) {
		x, y := a[i], b[j]
		inA, inB := one(x <= y), one(y <= x)
		buf[n] = min(x, y)
		n += int(o) >> ((inA + 2*inB) & 3) & 1
		i += inA
		j += inB
	}
	if o.keeps(leftOnly) {
		n += copy(buf[n:], a[i:])
	}
	if o.keeps(rightOnly) {
		n += copy(buf[n:], b[j:])
	}
	return buf[:n]
}
