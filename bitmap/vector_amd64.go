//go:build !purego

package bitmap

import "golang.org/x/sys/cpu"

var hasAVX512 = cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VPOPCNTDQ && cpu.X86.HasBMI2

// maxVectorOffsets is the longest page that insertAVX512 can mask. It rewrites
// the whole page, so it would gain little on a longer one.
const maxVectorOffsets = 255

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
	if !hasAVX512 || n == 0 || n == cap(s) || n > maxVectorOffsets {
		return insertOffsetGo(offsets, off)
	}
	if !insertAVX512(&s[0], n, off) {
		return false
	}
	*offsets = (*offsets)[:n+1]
	return true
}

func combineWords(dst, src *[blockWords]uint64, op op) int {
	if !hasAVX512 {
		return combineWordsGo(dst, src, op)
	}
	mask := func(keep bool) int { return -one(keep) }
	return combineAVX512(dst, src, mask(op.keeps(leftOnly)), mask(op.keeps(rightOnly)), mask(op.keeps(both)))
}

func andCountWords(a, b *[blockWords]uint64) int {
	if !hasAVX512 {
		return andCountWordsGo(a, b)
	}
	return andCountAVX512(a, b)
}

// combineAVX512 takes the op as three masks, each all ones or all zeros.
//
//go:noescape
func combineAVX512(dst, src *[blockWords]uint64, left, right, shared int) int

//go:noescape
func andCountAVX512(a, b *[blockWords]uint64) int

// insertAVX512 inserts off among the n offsets at s, which has room for it,
// unless it is there. No address depends on the offsets, so the processor can
// wait for the cache misses of several calls at once.
//
//go:noescape
func insertAVX512(s *uint16, n int, off uint16) (isNew bool)

// hasSSE2 reports whether off is among the n offsets at s, where n is from 8
// to 32. Every amd64 processor has SSE2.
//
//go:noescape
func hasSSE2(s *uint16, n int, off uint16) bool
