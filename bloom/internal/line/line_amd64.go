//go:build !purego && !race

package line

import "golang.org/x/sys/cpu"

// Without AVX2, each function here jumps to its plain twin. The race detector
// cannot see into assembly, so it always gets the twins.
var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// Has reports whether all eight bits are set.
//
//go:noescape
func Has(l *Line, bits uint64) bool

// HasShared is like Has. A vector load is safe here, because amd64 keeps loads in
// order and the answer rests on single bits, which cannot be torn.
//
//go:noescape
func HasShared(l *Line, bits uint64) bool

// Set sets all eight bits, and reports whether any was clear.
//
//go:noescape
func Set(l *Line, bits uint64) bool

// Candidates sets bit i of its result if the line that h1 picks in columns[i] has
// the bits h2. It does not stop at the first, so the cache misses overlap.
//
//go:noescape
func Candidates(columns []Column, h1, h2 uint64) uint64
