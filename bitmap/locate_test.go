package bitmap

import (
	"slices"
	"testing"
)

func TestLocateAgainstBinarySearch(t *testing.T) {
	r := newRand(1)
	for _, n := range []int{0, 1, window - 1, window, window + 1, 131, maxOffsets} {
		for name, id := range map[string]func(i int) uint64{
			"even":      func(int) uint64 { return r.Uint64N(blockSize) },
			"low":       func(i int) uint64 { return uint64(i) },
			"high":      func(i int) uint64 { return uint64(maxOffset - i) },
			"both ends": func(i int) uint64 { return uint64(uint16(i - n/2)) },
		} {
			offsets := appendOffsets(nil, sortedSet(generate(n, id)))
			for off := range blockSize {
				if want, _ := slices.BinarySearch(offsets, uint16(off)); locate(offsets, uint16(off)) != want {
					t.Fatalf("%s, %d offsets: %d is not placed at %d", name, n, off, want)
				}
			}
		}
	}
}
