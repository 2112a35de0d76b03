//go:build !purego

package bloom

import (
	"syscall"
	"unsafe"
)

// useHugePages asks Linux to back a large filter with huge pages. Otherwise
// nearly every probe misses the cache of page addresses too, which costs more
// than fetching the line. Keys touch every page, so no memory is wasted.
func useHugePages[E element](array []E) {
	if size := len(array) * int(sizeOf[E]()); size >= 8<<20 {
		// It is only advice, and a kernel without huge pages refuses it.
		_ = syscall.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&array[0])), size), syscall.MADV_HUGEPAGE)
	}
}
