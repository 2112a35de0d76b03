//go:build !purego

package bitmap

import "golang.org/x/sys/cpu"

var hasAVX512 = cpu.X86.HasAVX512F && cpu.X86.HasAVX512VPOPCNTDQ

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
