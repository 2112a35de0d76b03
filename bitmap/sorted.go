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

// ascending reports whether s is sorted and has no repeats.
func ascending[E element](s []E) bool {
	for i := 1; i < len(s); i++ {
		if s[i-1] >= s[i] {
			return false
		}
	}
	return true
}

// floor returns the index of the last element of s that is at most x, or 0 if
// there is none. Here and below, s is sorted and has no repeats.
func floor[E element](s []E, x E) (i int) {
	n := len(s)
	for n >= 4 {
		// Three probes at once halve the steps that wait for each other.
		q := n >> 2
		i += q * (one(s[i+q] <= x) + one(s[i+2*q] <= x) + one(s[i+3*q] <= x))
		n -= 3 * q
	}
	for n > 1 {
		half := n >> 1
		i += half & -one(s[i+half] <= x)
		n -= half
	}
	return i
}

func has[E element](s []E, x E) bool { return len(s) > 0 && s[floor(s, x)] == x }

// countBelow returns how many elements of s are less than x.
func countBelow[E element](s []E, x E) int {
	if len(s) == 0 {
		return 0
	}
	i := floor(s, x)
	return i + one(s[i] < x)
}

// countUpTo returns how many elements of s are at most x.
func countUpTo[E element](s []E, x E) int {
	if len(s) == 0 {
		return 0
	}
	i := floor(s, x)
	return i + one(s[i] <= x)
}

// insertAt is slices.Insert with slower growth. A large set is made of many
// short slices, so their spare capacity is a large part of its memory.
func insertAt[T any](s []T, i int, v T) []T {
	if len(s) == cap(s) {
		s = withRoom(s, len(s)/4+1)
	}
	s = s[:len(s)+1]
	copy(s[i+1:], s[i:])
	s[i] = v
	return s
}

// withRoom returns a copy of s with room for n more, and for as many as the
// allocator's rounding gives.
func withRoom[T any](s []T, n int) []T {
	return append(slices.Grow([]T(nil), len(s)+n), s...)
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

// An op is a set operation, written as the elements that it keeps. Its bit
// number inLeft + 2*inRight says whether it keeps an element.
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
	var i, j, n uint
	if len(b) < len(a)/lopsided && o.keeps(leftOnly) {
		i, j, n = mergeRuns(buf, a, b, o)
	} else {
		i, j, n = mergeSteps(buf, a, b, o)
	}
	buf = buf[:n]
	if o.keeps(leftOnly) {
		buf = append(buf, a[i:]...)
	}
	if o.keeps(rightOnly) {
		buf = append(buf, b[j:]...)
	}
	return buf
}

// mergeSteps merges until a or b is used up. It returns how much of a, b and
// buf it has used.
func mergeSteps[E element](buf, a, b []E, o op) (i, j, n uint) {
	for i < uint(len(a)) && j < uint(len(b)) {
		x, y := uint64(a[i]), uint64(b[j])
		inA, inB := uint(one(x <= y)), uint(one(y <= x))
		buf[n] = E(min(x, y))
		n += uint(o) >> ((inA + 2*inB) & 3) & 1
		i += inA
		j += inB
	}
	return i, j, n
}

// mergeRuns is mergeSteps for a short b and an op that keeps the rest of a,
// which it copies in runs.
func mergeRuns[E element](buf, a, b []E, o op) (i, j, n uint) {
	for ; i < uint(len(a)) && j < uint(len(b)); j++ {
		run := uint(copy(buf[n:], a[i:][:countBelow(a[i:], b[j])]))
		i, n = i+run, n+run
		inA := uint(one(i < uint(len(a)) && a[i] == b[j]))
		buf[n] = b[j]
		n += uint(o) >> (inA + 2) & 1
		i += inA
	}
	return i, j, n
}
