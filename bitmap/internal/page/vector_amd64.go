//go:build !purego

package page

import (
	"golang.org/x/sys/cpu"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// hasAVX2 stands also for the other instructions of its generation.
var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// The assembly can name only the constants of its own package.
//
//nolint:unused // the assembly reads them
const and, or, xor = sorted.And, sorted.Or, sorted.Xor

// For each byte, bitPlaces lists the places of its set bits, and keepShuffles has
// the shuffle that picks the offsets at those places out of eight.
//
//nolint:unused // the assembly reads them
var bitPlaces, keepShuffles = func() (places [256][8]uint8, shuffles [256][16]uint8) {
	for b := range places {
		list, shuffle := places[b][:0], shuffles[b][:0]
		for place := range uint8(8) {
			if b>>place&1 != 0 {
				list, shuffle = append(list, place), append(shuffle, 2*place, 2*place+1)
			}
		}
	}
	return places, shuffles
}()

//go:noescape
func combineAVX2(dst, a, b *words, op sorted.Op) int

//go:noescape
func uniteWordsAVX2(dst *words, sources []*words) int

//go:noescape
func andCountAVX2(a, b *words) int

//go:noescape
func countBitRunsAVX2(w *words, enough int) int

//go:noescape
func listBitsAVX2(dst *uint16, room int, w []uint64, first uint16) int

// listRunsAVX2 may list up to a vector more than room.
//
//go:noescape
func listRunsAVX2(dst *uint16, room int, runs []uint16, from uint16) int

// scanRunsAVX2 needs two runs or more.
//
//go:noescape
func scanRunsAVX2(runs []uint16) (count int, inOrder bool)

// addFirstsAVX2 copies pairs from src to dst, and adds sign times the first of
// each to the second. It may write up to a vector more.
//
//go:noescape
func addFirstsAVX2(dst *uint16, src []uint16, sign int)

// overlapAVX2 needs runs in both a and b.
//
//go:noescape
func overlapAVX2(a, b []uint16) int

// scanAVX2 needs more than vectorOffsets.
//
//go:noescape
func scanAVX2(offsets []uint16) (runs int, inOrder bool)

// intersectAVX2 needs eight offsets or more in both a and b. If dst is nil, it
// only counts.
//
//go:noescape
func intersectAVX2(dst *uint16, a, b []uint16) int

// uniteAVX2 writes the start of the union of a and b, and returns its length. It
// stops when either has fewer than eight offsets left.
//
//go:noescape
func uniteAVX2(dst *uint16, a, b []uint16) int

// insertAVX2 inserts off among the n offsets at s, unless it is there. They
// must be more than vectorOffsets, with room for one more. No address depends on
// the offsets, so the processor can wait for the cache misses of several calls
// at once.
//
//go:noescape
func insertAVX2(s *uint16, n int, off uint16) (isNew bool)

// hasNearAVX2 looks for off in the line that narrow would guess, among the n
// offsets at s. It is sure unless the guess was wrong.
//
//go:noescape
func hasNearAVX2(s *uint16, n int, off uint16) (found, sure bool)

// hasSSE2 reports whether off is among the n offsets at s, where n is from 8 to 32.
//
//go:noescape
func hasSSE2(s *uint16, n int, off uint16) bool
