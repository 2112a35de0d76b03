//go:build !amd64 || purego

package page

import "github.com/sysalgo/sysalgo/bitmap/internal/sorted"

func hasOffset(offsets []uint16, off uint16) bool { return hasOffsetGo(offsets, off) }

func insertOffset(offsets *[]uint16, off uint16) bool { return insertOffsetGo(offsets, off) }

func scanOffsets(offsets []uint16) (runs int, inOrder bool) { return scanOffsetsGo(offsets) }

func intersectOffsets(dst, a, b []uint16) int { return filterByOffsets(dst, a, b, true) }

func countCommon(_, _ []uint16) (n int, ok bool) { return 0, false }

func uniteOffsets(buf, a, b []uint16) []uint16 { return sorted.Merge(buf, a, b, sorted.Or) }

func scanRuns(runs []uint16) (count int, inOrder bool) { return scanRunsGo(runs, 1) }

func fromEnds(buf *buffer, n int) []uint16 { return fromEndsGo(buf, n) }

func appendEnds(dst []byte, runs []uint16) []byte { return appendEndsGo(dst, runs) }

func listRuns(dst []uint16, room int, runs []uint16, from uint16) int {
	return listRunsGo(dst, room, runs, from)
}

func overlap(a, b []uint16) int { return overlapGo(a, b) }

func listBits(dst []uint16, room int, w []uint64, first uint16) int {
	return listBitsGo(dst, room, w, first)
}

func listBitRuns(dst *buffer, w *words) int { return listBitRunsGo(dst, w) }

func countBitRuns(w *words, enough int) int { return countBitRunsGo(w, enough) }

func combineWords(dst, a, b *words, op sorted.Op) int { return combineWordsGo(dst, a, b, op) }

func uniteWords(dst *words, sources []*words) int { return uniteWordsGo(dst, sources) }

func andCountWords(a, b *words) int { return andCountWordsGo(a, b) }
