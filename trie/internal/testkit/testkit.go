// Package testkit holds what the tests of trie and its parts have in common.
package testkit

import (
	"math/rand/v2"
	"runtime"
	"strings"
)

// JoinRandom joins up to most of the parts, picked at random.
func JoinRandom(r *rand.Rand, parts []string, most int) string {
	var s strings.Builder
	for range r.IntN(most + 1) {
		s.WriteString(parts[r.IntN(len(parts))])
	}
	return s.String()
}

// HeapInUse returns the bytes of the heap that are still reachable.
func HeapInUse() int64 {
	runtime.GC()
	runtime.GC() // the second empties sync.Pools
	var s runtime.MemStats
	runtime.ReadMemStats(&s)
	return int64(s.HeapAlloc)
}
