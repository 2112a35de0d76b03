package frame

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

type word interface{ uint16 | uint64 }

// sizeOf returns the bytes in a W.
func sizeOf[W word]() int { return bits.Len64(uint64(^W(0))) / 8 }

// wordsAtOnce is how many words the plain functions convert in one step. They
// move eight bytes for a word of any size, and its own are the first.
const wordsAtOnce = 64

func writeWordsPlain[W word](w *Writer, words []W) {
	var buf [8 * wordsAtOnce]byte
	size := sizeOf[W]()
	for part := range slices.Chunk(words, wordsAtOnce) {
		for i, v := range part {
			binary.LittleEndian.PutUint64(buf[size*i:], uint64(v))
		}
		w.Bytes(buf[:size*len(part)])
	}
}

func readWordsPlain[W word](r *Reader, words []W) {
	var buf [8 * wordsAtOnce]byte
	size := sizeOf[W]()
	for part := range slices.Chunk(words, wordsAtOnce) {
		if r.Bytes(buf[:size*len(part)]); r.err != nil {
			return
		}
		for i := range part {
			part[i] = W(binary.LittleEndian.Uint64(buf[size*i:]))
		}
	}
}
