//go:build (amd64 || arm64) && !purego

package frame

import "unsafe"

// These machines are little-endian, so words in memory are already in their
// saved form.

func writeWords[W word](w *Writer, words []W) { w.Bytes(bytesOf(words)) }
func readWords[W word](r *Reader, words []W)  { r.fill(bytesOf(words)) }

func bytesOf[W word](words []W) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*sizeOf[W]())
}
