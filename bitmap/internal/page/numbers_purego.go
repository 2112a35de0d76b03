//go:build !(386 || amd64 || arm64 || ppc64le) || purego

package page

import (
	"encoding/binary"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

const readsInPlace = false

// numbersIn returns the little-endian numbers in data. Here it must copy them.
func numbersIn[E sorted.Element](data []byte) []E {
	s := make([]E, len(data)/binary.Size(E(0)))
	_, _ = binary.Decode(data, le, s) // s was made to fit
	return s
}

func appendNumbers[E sorted.Element](dst []byte, s []E) []byte {
	dst, _ = binary.Append(dst, le, s) // it fails only for other types
	return dst
}
