//go:build !amd64 || purego

package bitmap

func hasOffset(offsets []uint16, off uint16) bool { return hasOffsetGo(offsets, off) }

func insertOffset(offsets *[]uint16, off uint16) bool { return insertOffsetGo(offsets, off) }

func scanOffsets(offsets []uint16) (runs int, sorted bool) { return scanOffsetsGo(offsets) }

func intersectOffsets(dst, a, b []uint16) int { return siftByOffsets(dst, a, b, true) }

func uniteOffsets(buf, a, b []uint16) []uint16 { return merge(buf, a, b, or) }

func scanRuns(runs []uint16) (count int, sorted bool) { return scanRunsGo(runs) }

func setRuns(words *[blockWords]uint64, runs []uint16) { setRunsGo(words, runs) }

func listRuns(dst []uint16, room int, runs []uint16, from uint16) int {
	return listRunsGo(dst, room, runs, from)
}

func overlap(a, b []uint16) int { return overlapGo(a, b) }

func listBits(dst []uint16, room int, words []uint64, first uint16) int {
	return listBitsGo(dst, room, words, first)
}

func listBitRuns(dst *buffer, words *[blockWords]uint64) int { return listBitRunsGo(dst, words) }

func countBitRuns(words *[blockWords]uint64, enough int) int { return countBitRunsGo(words, enough) }

func combineWords(dst, a, b *[blockWords]uint64, op op) int { return combineWordsGo(dst, a, b, op) }

func andCountWords(a, b *[blockWords]uint64) int { return andCountWordsGo(a, b) }
