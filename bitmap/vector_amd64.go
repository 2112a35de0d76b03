//go:build !purego

package bitmap

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2

const (
	vectorOffsets = 16 // offsets in an AVX2 register

	// insertAVX2 rewrites the whole page, so it would gain little on a longer one.
	maxVectorOffsets = 255
)

func hasOffset(offsets []uint16, off uint16) bool {
	_, part := narrow(offsets, off)
	if len(part) < 8 || len(part) > lineOffsets {
		return has(part, off)
	}
	return hasSSE2(&part[0], len(part), off)
}

func insertOffset(offsets *[]uint16, off uint16) (isNew bool) {
	s := *offsets
	n := len(s)
	if !hasAVX2 || n <= vectorOffsets || n == cap(s) || n > maxVectorOffsets {
		return insertOffsetGo(offsets, off)
	}
	if !insertAVX2(&s[0], n, off) {
		return false
	}
	*offsets = (*offsets)[:n+1]
	return true
}

func combineWords(dst, src *[blockWords]uint64, op op) int {
	if !hasAVX2 {
		return combineWordsGo(dst, src, op)
	}
	mask := func(keep bool) int { return -one(keep) }
	return combineAVX2(dst, src, mask(op.keeps(leftOnly)), mask(op.keeps(rightOnly)), mask(op.keeps(both)))
}

func andCountWords(a, b *[blockWords]uint64) int {
	if !hasAVX2 {
		return andCountWordsGo(a, b)
	}
	return andCountAVX2(a, b)
}

// combineAVX2 takes the op as three masks, each all ones or all zeros.
//
//go:noescape
func combineAVX2(dst, src *[blockWords]uint64, left, right, shared int) int

//go:noescape
func andCountAVX2(a, b *[blockWords]uint64) int

// insertAVX2 inserts off among the n offsets at s, unless it is there. They
// must be more than vectorOffsets, with room for one more. No address depends on
// the offsets, so the processor can wait for the cache misses of several calls
// at once.
//
//go:noescape
func insertAVX2(s *uint16, n int, off uint16) (isNew bool)

// hasSSE2 reports whether off is among the n offsets at s, where n is from 8
// to 32. Every amd64 processor has SSE2.
//
//go:noescape
func hasSSE2(s *uint16, n int, off uint16) bool
