package trie

import (
	"math/rand/v2"
	"runtime"
	"strings"
)

// joinRandom joins up to most of the parts, picked at random.
func joinRandom(r *rand.Rand, parts []string, most int) string {
	var s strings.Builder
	for range r.IntN(most + 1) {
		s.WriteString(parts[r.IntN(len(parts))])
	}
	return s.String()
}

func heapInUse() int64 {
	runtime.GC()
	runtime.GC() // the second empties sync.Pools
	var s runtime.MemStats
	runtime.ReadMemStats(&s)
	return int64(s.HeapAlloc)
}
