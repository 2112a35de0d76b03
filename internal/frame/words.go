package frame

import (
	"encoding/binary"
	"slices"
)

type word interface{ uint16 | uint64 }

// wordsAtOnce is how many words the plain functions convert in one step. They
// work in any byte order, and cannot fail, since their buffer holds that many.
const wordsAtOnce = 512

func writeWordsPlain[W word](w *Writer, words []W) {
	var buf [8 * wordsAtOnce]byte
	for part := range slices.Chunk(words, wordsAtOnce) {
		n, _ := binary.Encode(buf[:], binary.LittleEndian, part)
		w.Bytes(buf[:n])
	}
}

func readWordsPlain[W word](r *Reader, words []W) {
	var buf [8 * wordsAtOnce]byte
	for part := range slices.Chunk(words, wordsAtOnce) {
		if r.Bytes(buf[:binary.Size(part)]); r.err != nil {
			return
		}
		_, _ = binary.Decode(buf[:], binary.LittleEndian, part)
	}
}
