package bitmap

import (
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

func of(ids ...uint64) *Bitmap {
	b := new(Bitmap)
	for _, id := range ids {
		b.Add(id)
	}
	return b
}

func generate(n int, id func(i int) uint64) []uint64 {
	ids := make([]uint64, n)
	for i := range ids {
		ids[i] = id(i)
	}
	return ids
}

func sortedSet(ids []uint64) []uint64 { return slices.Compact(slices.Sorted(slices.Values(ids))) }

// blockCounts lie on both sides of each change of form.
var blockCounts = []int{0, 1, minPage - 1, minPage, maxLoose, maxLoose + 1, 200, minDense - 1, minDense, maxOffsets, maxOffsets + 1, maxSavedOffsets, maxSavedOffsets + 1}

// inBlock returns n distinct IDs of a block. Two calls give sets that overlap.
func inBlock(r *rand.Rand, base uint64, n int) []uint64 {
	picks := r.Perm(n + n/2)
	return generate(n, func(i int) uint64 { return base + uint64(uint16(-picks[i]*40503)) })
}

// mixed returns a sorted set with every form, at both ends of the ID range.
func mixed(r *rand.Rand) []uint64 {
	ids := generate(r.IntN(600), func(int) uint64 { return 1<<40 + r.Uint64N(300)<<14 })
	ids = append(ids, generate(r.IntN(300), func(int) uint64 { return r.Uint64() })...)
	for _, base := range []uint64{0, blockSize, 1 << 32, baseOf(math.MaxUint64)} {
		ids = append(ids, inBlock(r, base, blockCounts[r.IntN(len(blockCounts))])...)
	}
	return sortedSet(ids)
}

func heapOf[T any](build func() T) (T, int) {
	live := func() int {
		var m runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int(m.HeapAlloc)
	}
	before := live()
	v := build()
	return v, live() - before
}

func TestZeroBitmap(t *testing.T) {
	var b Bitmap
	require.False(t, b.Contains(0))
	require.False(t, b.Remove(0))
	require.Zero(t, b.CountRange(0, math.MaxUint64))
	requireHolds(t, b.Clone(), nil)
}

func TestAgainstMap(t *testing.T) {
	for name, c := range map[string]struct {
		steps int
		id    func(*rand.Rand) uint64
	}{
		"one block":      {40000, func(r *rand.Rand) uint64 { return math.MaxUint64 - r.Uint64N(3500) }},
		"pages or loose": {60000, func(r *rand.Rand) uint64 { return r.Uint64N(400)<<16 | r.Uint64N(20)*3449 }},
		"three levels":   {80000, func(r *rand.Rand) uint64 { return r.Uint64N(30000) * 0x2545f4914f6c }},
	} {
		t.Run(name, func(t *testing.T) {
			r, b, model := newRand(1), new(Bitmap), map[uint64]bool{}
			for _, addChance := range []float64{0.9, 0.1, 0.6} {
				for range c.steps {
					id := c.id(r)
					had := model[id]
					if b.Contains(id) != had {
						t.Fatalf("Contains(%d) is not %v", id, had)
					}
					if r.Float64() < addChance {
						if model[id] = true; b.Add(id) == had {
							t.Fatalf("Add(%d) is %v", id, had)
						}
					} else if delete(model, id); b.Remove(id) != had {
						t.Fatalf("Remove(%d) is not %v", id, had)
					}
				}
				requireHolds(t, b, slices.Sorted(maps.Keys(model)))
			}
			for id := range b.All() {
				b.Remove(id)
			}
			require.Equal(t, Bitmap{}, *b, "an emptied set keeps no memory")
		})
	}
}

func TestFullBlock(t *testing.T) {
	ids := generate(blockSize+1, func(i int) uint64 { return math.MaxUint64 - blockSize + uint64(i) })
	b := of(ids...)
	requireHolds(t, b, ids)
	requireHolds(t, reloaded(t, b), ids)
	require.EqualValues(t, blockSize-1, b.CountRange(ids[2], math.MaxUint64))
}

func TestCountRange(t *testing.T) {
	r := newRand(2)
	for range 30 {
		ids := mixed(r)
		b := of(ids...)
		ends := []uint64{0, maxOffset, blockSize, math.MaxUint64}
		for range 8 {
			ends = append(ends, ids[r.IntN(len(ids))]+r.Uint64N(3)-1)
		}
		for _, lo := range ends {
			for _, hi := range ends {
				var want uint64
				for _, id := range ids {
					if lo <= id && id <= hi {
						want++
					}
				}
				if got := b.CountRange(lo, hi); got != want {
					t.Fatalf("CountRange(%d, %d) = %d, want %d", lo, hi, got, want)
				}
			}
		}
	}
}

func TestAllStopsAndAllowsChanges(t *testing.T) {
	r := newRand(3)
	for range 20 {
		ids := mixed(r)
		b := of(ids...)
		for id := range b.All() {
			require.Equal(t, ids[0], id)
			break
		}
		var seen []uint64
		for id := range b.All() {
			seen = append(seen, id)
			b.Remove(id)
			b.Add(id / 2)
		}
		require.True(t, slices.Equal(ids, seen))
		requireHolds(t, b, sortedSet(generate(len(ids), func(i int) uint64 { return ids[i] / 2 })))
	}
}

func TestCloneAndClear(t *testing.T) {
	r := newRand(4)
	for range 10 {
		ids := mixed(r)
		b := of(ids...)
		c := b.Clone()
		for _, id := range ids {
			b.Remove(id)
			b.Add(id ^ 1)
		}
		b.Clear()
		requireHolds(t, b, nil)
		requireHolds(t, c, ids)
	}
}

func TestMemoryFollowsCountNotSize(t *testing.T) {
	r := newRand(5)
	const n = 50000
	for name, id := range map[string]func(int) uint64{
		"random":    func(int) uint64 { return r.Uint64() },
		"snowflake": func(i int) uint64 { return (1_700_000_000_000+uint64(i)*7)<<22 | r.Uint64N(1024)<<12 },
		"extremes":  func(i int) uint64 { return uint64(i-n/2) << 16 },
	} {
		b, size := heapOf(func() *Bitmap { return of(generate(n, id)...) })
		require.EqualValues(t, n, b.Count(), name)
		require.Less(t, size, 12*n, name)
	}

	sets, size := heapOf(func() (sets [1000]*Bitmap) {
		for i := range sets {
			sets[i] = of(0, 1<<62, math.MaxUint64)
		}
		return sets
	})
	requireHolds(t, sets[0], []uint64{0, 1 << 62, math.MaxUint64})
	require.Less(t, size, 128*len(sets))
}

func TestMemoryComesBack(t *testing.T) {
	for _, stride := range []uint64{1, 100, 3000, 1 << 30} {
		b, size := heapOf(func() *Bitmap {
			ids := generate(100000, func(i int) uint64 { return uint64(i) * stride })
			b := of(ids...)
			for i, id := range ids {
				if i%1000 != 0 {
					b.Remove(id)
				}
			}
			return b
		})
		require.EqualValues(t, 100, b.Count())
		require.Less(t, size, 10000, "stride %d", stride)
	}
}

func TestNoThrashingAtAThreshold(t *testing.T) {
	const top = maxOffsets + 100
	for _, stride := range []uint64{1, blockSize} {
		b := new(Bitmap)
		hover := func(id uint64) {
			allocs := testing.AllocsPerRun(3, func() { b.Remove(id); b.Add(id) })
			if allocs > 0 {
				t.Fatalf("hovering at %d IDs, %d apart, allocates", b.Count(), stride)
			}
		}
		// Below a few IDs the one slice comes and goes with them.
		const least = 4
		for i := range uint64(top) {
			if b.Add(i * stride); i >= least {
				hover(i * stride)
			}
		}
		for i := uint64(top - 1); i >= least; i-- {
			hover(i * stride)
			b.Remove(i * stride)
		}
	}
}

func TestHotPathsDoNotAllocate(t *testing.T) {
	r := newRand(6)
	ids := mixed(r)
	b, o := of(ids...), of(mixed(r)...)
	require.Zero(t, testing.AllocsPerRun(2, func() {
		for id := range b.All() {
			b.Contains(id)
			b.Add(id)
		}
		b.CountRange(5, 1<<63)
		b.AndCount(o)
	}))
}

func TestCollidingBlocks(t *testing.T) {
	var ids []uint64
	for block := uint64(0); len(ids) < 300*(maxLoose+1); block++ {
		if block*golden>>54 == 0 { // bucket 0 in any table of up to 1,024
			ids = append(ids, generate(maxLoose+1, func(i int) uint64 { return block<<blockBits + uint64(i) })...)
		}
	}
	b := of(ids...)
	requireHolds(t, b, ids)
	require.NotEqual(t, uint64(golden), b.pages.multiplier)
}

// FuzzOperations reads its input as steps on two sets and their models.
func FuzzOperations(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\xff\x02\x00\x00\x00\x00\x00\x10\x05\x03\x00\x00\x00\x01\x00\x00\x80\x05\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, script []byte) {
		b, o := new(Bitmap), new(Bitmap)
		var inB, inO []uint64
		for script = script[:min(len(script), 80)]; len(script) >= 4; script = script[4:] {
			first, stride := uint64(int8(script[1]))<<13, uint64(1)<<(script[2]%20)
			ids := sortedSet(generate(int(script[3])*int(script[3])/12, func(i int) uint64 { return first + uint64(i)*stride }))
			switch step := script[0] % 7; step {
			case 0:
				for _, id := range ids {
					b.Add(id)
				}
				inB = modelOp(inB, ids, setOps[0].keep)
			case 1:
				for _, id := range ids {
					b.Remove(id)
				}
				inB = modelOp(inB, ids, setOps[3].keep)
			case 2:
				b, o, inB, inO = o, b, inO, inB
			default:
				setOps[step-3].do(b, o)
				inB = modelOp(inB, inO, setOps[step-3].keep)
			}
			requireHolds(t, b, inB)
		}
		requireHolds(t, o, inO)
	})
}
