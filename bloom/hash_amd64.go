//go:build !purego && !race

package bloom

import "golang.org/x/sys/cpu"

var useBMI2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// containsKey and addKey are the twins of those in hash.go. For a filter with one
// probe they hash and probe in one call, which leaves the processor room to start
// on more keys during a cache miss.
//
//go:noescape
func containsKey(f *Filter, key []byte) bool

//go:noescape
func addKey(f *Filter, key []byte) bool

// suspects is the twin of suspectsPlain. Its loads are sound as those of hasShared are.
//
//go:noescape
func suspects(ls layers, h1, h2 uint64) uint64
