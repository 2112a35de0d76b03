package bloom

import (
	"fmt"
	"math"
	"math/bits"
)

// An element is what a filter's memory is an array of.
type element interface{ byte | uint64 }

func sizeOf[E element]() uint64 { return uint64(bits.Len64(uint64(^E(0))) / 8) }

// allocate is like makeArray, but fails if the memory cannot be had.
func allocate[E element](n uint64) ([]E, error) {
	size := n * sizeOf[E]()
	if size > math.MaxUint/8 { // a bitset counts its bits in a uint
		return nil, fmt.Errorf("%d bytes are too many for a 32-bit machine", size)
	}
	if err := checkMemory(int(size)); err != nil {
		return nil, fmt.Errorf("cannot allocate %d bytes: %w", size, err)
	}
	return makeArray[E](int(n)), nil
}

// makeArray returns the memory of an empty filter. Go's allocator starts a block
// of whole cache lines at the start of a cache line.
func makeArray[E element](n int) []E {
	array := make([]E, n)
	useHugePages(array)
	return array
}
