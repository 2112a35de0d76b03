package bitmap

import (
	"fmt"
	"math"
	"testing"

	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

const benchIDs = 200_000

// eachDensity runs f on IDs that end up as bits, as offsets and loose, and on
// as many others from the same range.
func eachDensity(b *testing.B, f func(b *testing.B, ids, others []uint64)) {
	for _, users := range []uint64{5 * benchIDs, 500 * benchIDs, math.MaxUint64} {
		r := newRand(1)
		ids := generate(2*benchIDs, func(int) uint64 { return r.Uint64N(users) })
		b.Run(fmt.Sprintf("n=%d/users=%.0g", benchIDs, float64(users)), func(b *testing.B) {
			f(b, ids[:benchIDs], ids[benchIDs:])
		})
	}
}

// perID times f, which handles benchIDs IDs.
func perID(b *testing.B, impl string, f func() int) {
	b.Run("impl="+impl, func(b *testing.B) {
		for b.Loop() {
			f()
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N)/benchIDs, "ns/op")
	})
}

func mapOf(ids []uint64) map[uint64]struct{} {
	m := map[uint64]struct{}{}
	for _, id := range ids {
		m[id] = struct{}{}
	}
	return m
}

func BenchmarkAdd(b *testing.B) {
	eachDensity(b, func(b *testing.B, ids, _ []uint64) {
		perID(b, "sysalgo", func() int { return int(of(ids...).Count()) })
		perID(b, "map", func() int { return len(mapOf(ids)) })
	})
}

func BenchmarkContains(b *testing.B) {
	eachDensity(b, func(b *testing.B, ids, others []uint64) {
		set, m := of(ids...), mapOf(ids)
		perID(b, "sysalgo", func() (n int) {
			for _, id := range others {
				n += sorted.One(set.Contains(id))
			}
			return n
		})
		perID(b, "map", func() (n int) {
			for _, id := range others {
				_, ok := m[id]
				n += sorted.One(ok)
			}
			return n
		})
	})
}
