package bitmap

import "math/bits"

// combineWordsGo applies op to dst and src, in dst, and counts the result.
func combineWordsGo(dst, src *[blockWords]uint64, op op) (n int) {
	switch op {
	case and:
		for i := range dst {
			dst[i] &= src[i]
		}
	case or:
		for i := range dst {
			dst[i] |= src[i]
		}
	case xor:
		for i := range dst {
			dst[i] ^= src[i]
		}
	default:
		for i := range dst {
			dst[i] &^= src[i]
		}
	}
	return andCountWordsGo(dst, dst)
}

// andCountWordsGo returns the number of bits that are set in both a and b.
func andCountWordsGo(a, b *[blockWords]uint64) (n int) {
	for i := range a {
		n += bits.OnesCount64(a[i] & b[i])
	}
	return n
}

// countWords returns the number of bits that are set in words.
func countWords(words *[blockWords]uint64) int { return andCountWords(words, words) }
