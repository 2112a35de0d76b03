// Package sorted searches, edits and merges sorted slices of IDs or offsets. The
// pages and the tree of package bitmap are both made of such slices.
//
// A slice that turns out not to be sorted gives a meaningless result, but never
// a panic.
package sorted

import (
	"math"
	"math/bits"
	"slices"
)

// An Element is a whole ID or its offset in a block.
type Element interface{ uint16 | uint64 }

// One turns a comparison into a number. It compiles to no branch, so the
// searches and merges built on it cost the same however the data falls.
func One(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Ascending reports whether s is sorted and has no repeats.
func Ascending[E Element](s []E) bool {
	for i := 1; i < len(s); i++ {
		if s[i-1] >= s[i] {
			return false
		}
	}
	return true
}

// Floor returns the index of the last element of s that is at most x, or 0 if
// there is none.
func Floor[E Element](s []E, x E) (i int) {
	n := len(s)
	for n >= 4 {
		// Three probes at once halve the steps that wait for each other.
		q := n >> 2
		i += q * (One(s[i+q] <= x) + One(s[i+2*q] <= x) + One(s[i+3*q] <= x))
		n -= 3 * q
	}
	for n > 1 {
		half := n >> 1
		i += half & -One(s[i+half] <= x)
		n -= half
	}
	return i
}

// Has reports whether x is in s.
func Has[E Element](s []E, x E) bool { return len(s) > 0 && s[Floor(s, x)] == x }

// CountBelow returns how many elements of s are less than x.
func CountBelow[E Element](s []E, x E) int {
	if x == 0 {
		return 0
	}
	return CountUpTo(s, x-1)
}

// From drops the elements of s that are less than x. It is quickest when they
// are few, as they mostly are for a cursor.
func From[E Element](s []E, x E) []E {
	const near = 16
	switch {
	case len(s) == 0 || s[0] >= x:
		return s
	case len(s) > near && s[near] >= x:
		return s[Floor(s[:near], x-1)+1:]
	}
	return s[Floor(s, x-1)+1:]
}

// CountUpTo returns how many elements of s are at most x.
func CountUpTo[E Element](s []E, x E) int {
	if len(s) == 0 {
		return 0
	}
	i := Floor(s, x)
	return i + One(s[i] <= x)
}

// Insert is slices.Insert with slower growth. A large set is made of many
// short slices, so their spare capacity is a large part of its memory.
func Insert[T any](s []T, i int, v T) []T {
	if len(s) == cap(s) {
		s = WithRoom(s, len(s)/4+1)
	}
	s = s[:len(s)+1]
	copy(s[i+1:], s[i:])
	s[i] = v
	return s
}

// Delete is slices.Delete that gives memory back.
func Delete[T any](s []T, i, j int) []T { return Trim(slices.Delete(s, i, j)) }

// WithRoom returns a copy of s with room for n more, and for as many as the
// allocator's rounding gives.
func WithRoom[T any](s []T, n int) []T {
	return append(slices.Grow([]T(nil), len(s)+n), s...)
}

// Trim moves s to a smaller array if it fills less than half of its own.
func Trim[T any](s []T) []T {
	switch {
	case len(s) == 0:
		return nil
	case len(s) < cap(s)/2:
		return slices.Clone(s)
	}
	return s
}

// Sort returns ids in order and without repeats. It overwrites them.
func Sort(ids []uint64) []uint64 { return slices.Compact(SortByBits(ids, math.MaxUint64)) }

// SortByBits returns ids in the order of their top bits, those in mask. It
// overwrites them.
func SortByBits(ids []uint64, mask uint64) []uint64 {
	const digitMask = 1<<8 - 1
	if len(ids) <= digitMask/2 {
		slices.Sort(ids)
		return ids
	}
	// A radix sort, over just the bits in which the IDs differ.
	var differ uint64
	for _, id := range ids {
		differ |= id ^ ids[0]
	}
	differ &= mask
	moved := make([]uint64, len(ids))
	for differ != 0 {
		shift := bits.TrailingZeros64(differ) & 63
		differ &^= digitMask << shift
		var at [digitMask + 1]int
		for _, id := range ids {
			at[id>>shift&digitMask]++
		}
		before := 0
		for digit, n := range &at {
			at[digit], before = before, before+n
		}
		for _, id := range ids {
			digit := id >> shift & digitMask
			moved[at[digit]] = id
			at[digit]++
		}
		ids, moved = moved, ids
	}
	return ids
}
