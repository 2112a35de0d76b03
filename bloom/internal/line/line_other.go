//go:build !amd64 || purego || race

package line

// Has reports whether all eight bits are set.
func Has(l *Line, bits uint64) bool { return hasPlain(l, bits) }

// HasShared is like Has, with atomic loads.
func HasShared(l *Line, bits uint64) bool { return hasSharedPlain(l, bits) }

// Set sets all eight bits, and reports whether any was clear.
func Set(l *Line, bits uint64) bool { return setPlain(l, bits) }

// Candidates sets bit i of its result if the line that h1 picks in columns[i] has the bits h2.
func Candidates(columns []Column, h1, h2 uint64) uint64 { return candidatesPlain(columns, h1, h2) }
