//go:build !purego && !race

package bloom

import "golang.org/x/sys/cpu"

// These are the twins of the functions in line.go, and jump to them if the
// processor lacks AVX2. The race detector cannot see into assembly, so it
// always gets the plain ones.

var (
	useAVX2 = cpu.X86.HasAVX2

	// With AVX-512 a line is one register. The processors that slow their clock
	// for it are those without VPOPCNTDQ.
	useAVX512 = cpu.X86.HasAVX512F && cpu.X86.HasAVX512VPOPCNTDQ
)

//go:noescape
func has(l *line, bits uint64) bool

// hasShared is the twin of hasAtomic. A vector load will do: amd64 keeps loads
// in order, and each answer rests on single bits, which cannot be torn.
//
//go:noescape
func hasShared(l *line, bits uint64) bool

//go:noescape
func set(l *line, bits uint64) bool

//go:noescape
func hasEach(probes []probe, found []bool)

//go:noescape
func setEach(probes []probe, changed []bool)
