//go:build !purego

package geohash

import "golang.org/x/sys/cpu"

// fastChars is the greatest length that the assembly handles. It is 0 if the
// processor lacks the instructions, so one comparison checks both.
var fastChars = func() int {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasPCLMULQDQ {
		return MaxChars
	}
	return 0
}()

// prefixMasks holds prefixMask by length, for the assembly.
var prefixMasks = func() (masks [MaxChars + 1]uint64) { //nolint:unused // the linter does not read assembly
	for chars := range masks {
		masks[chars] = prefixMask(chars)
	}
	return masks
}()

// encode jumps to encodePlain for bad input and for points on or next to a grid line.
func encode(p LatLon, chars int) (h Hash, err error)

// encodeGroups encodes points in groups of four, and returns how many it did.
// It stops at a group with a point that encode would hand on. The caller has
// checked chars, and that dst is as long as points.
//
//go:noescape
func encodeGroups(dst []Hash, points []LatLon, chars int) (n int)
