//go:build !amd64 || purego

package bitmap

func combineWords(dst, src *[blockWords]uint64, op op) int { return combineWordsGo(dst, src, op) }

func andCountWords(a, b *[blockWords]uint64) int { return andCountWordsGo(a, b) }

func insertOffset(offsets *[]uint16, off uint16) bool { return insertOffsetGo(offsets, off) }

func hasOffset(offsets []uint16, off uint16) bool { return hasOffsetGo(offsets, off) }
