//go:build (386 || amd64 || arm64 || ppc64le) && !purego

package page

import (
	"unsafe"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// These machines are little-endian and read numbers at any alignment, so Roaring's
// bytes can be used where they lie.
const readsInPlace = true

func numbersIn[E sorted.Element](data []byte) []E {
	return unsafe.Slice((*E)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(E(0))))
}

func appendNumbers[E sorted.Element](dst []byte, s []E) []byte {
	return append(dst, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(E(0))))...)
}
