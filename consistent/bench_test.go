package consistent

import (
	"fmt"
	"testing"
)

func BenchmarkGet(b *testing.B) {
	sample := keys(1 << 16)
	for _, n := range []int{10, 1000} {
		nodes := fleet(n)
		r := mustNew(b, Config{}, nodes...)
		b.Run(fmt.Sprintf("n=%d/impl=sysalgo", n), func(b *testing.B) {
			for i := uint16(0); b.Loop(); i++ {
				r.Get(sample[i])
			}
		})
		modN := func(key string) string { return nodes[Murmur3.position(key)%uint64(n)].Name }
		b.Run(fmt.Sprintf("n=%d/impl=modN", n), func(b *testing.B) {
			for i := uint16(0); b.Loop(); i++ {
				modN(sample[i])
			}
		})
	}
}

func BenchmarkAppendReplicas(b *testing.B) {
	r, sample := mustNew(b, Config{}, fleet(100)...), keys(1<<16)
	b.Run("n=100/impl=sysalgo", func(b *testing.B) {
		var names []string
		for i := uint16(0); b.Loop(); i++ {
			names = r.AppendReplicas(names[:0], sample[i], 3)
		}
	})
}

func BenchmarkAdd(b *testing.B) {
	r := mustNew(b, Config{}, fleet(100)...)
	b.Run("n=100/impl=sysalgo", func(b *testing.B) {
		for b.Loop() {
			_ = r.Clone().Add(Node{Name: "new"})
		}
	})
}
