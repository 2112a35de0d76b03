package bloom

import (
	"fmt"
	"math"

	"github.com/sysalgo/sysalgo/internal/bloomlayout"
)

// allocate returns the words of an empty filter. Go's allocator starts a block
// of whole cache lines at the start of a cache line.
func allocate(lines uint64) ([]uint64, error) {
	size := lines * bloomlayout.LineBytes
	if size > math.MaxUint/8 { // a bitset counts its bits in a uint
		return nil, fmt.Errorf("%d bytes are too many for a 32-bit machine", size)
	}
	if err := checkMemory(int(size)); err != nil {
		return nil, fmt.Errorf("cannot allocate %d bytes: %w", size, err)
	}
	return makeWords(int(lines * bloomlayout.LineWords)), nil
}

func makeWords(n int) []uint64 {
	words := make([]uint64, n)
	useHugePages(words)
	return words
}
