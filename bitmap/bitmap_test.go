package bitmap

import (
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
)

func TestZeroAndNilAreEmpty(t *testing.T) {
	require.False(t, new(Bitmap).Remove(0))
	for _, b := range []*Bitmap{new(Bitmap), nil} {
		require.False(t, b.Contains(0))
		require.Zero(t, b.CountRange(0, math.MaxUint64))
		_, hasMin := b.Min()
		_, hasMax := b.Max()
		require.False(t, hasMin || hasMax)
		require.Empty(t, slices.Collect(b.All()))
		require.Empty(t, slices.Collect(b.Backward(math.MaxUint64)))
		requireHolds(t, b.Clone(), nil)
		requireHolds(t, reloaded(t, b), nil)

		o := Of(1, 2)
		o.Or(b)
		o.Xor(b)
		o.AndNot(b)
		requireHolds(t, o, []uint64{1, 2})
		require.Zero(t, o.AndCount(b)+b.AndCount(o))
		require.False(t, o.Intersects(b) || o.Equal(b))
		require.True(t, b.Equal(nil))
		o.And(b)
		requireHolds(t, o, nil)
	}
}

func TestAgainstMap(t *testing.T) {
	for name, c := range map[string]struct {
		steps int
		id    func(*rand.Rand) uint64
	}{
		"one block":      {20000, func(r *rand.Rand) uint64 { return math.MaxUint64 - r.Uint64N(6000) }},
		"runs":           {3000, func(r *rand.Rand) uint64 { return page.BlockSize - 40 + r.Uint64N(80) }},
		"pages or loose": {40000, func(r *rand.Rand) uint64 { return r.Uint64N(3000)<<16 | r.Uint64N(12)*5449 }},
		"three levels":   {40000, func(r *rand.Rand) uint64 { return r.Uint64N(30000) * 0x2545f4914f6c }},
	} {
		t.Run(name, func(t *testing.T) {
			r, b, model := newRand(1), new(Bitmap), map[uint64]bool{}
			for _, addChance := range []float64{0.9, 0.1, 0.6} {
				for range rounds(c.steps) {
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
			require.Equal(t, Bitmap{mask: b.mask}, *b, "an emptied set keeps no memory")
		})
	}
}

func TestFullBlock(t *testing.T) {
	ids := generate(page.BlockSize+1, func(i int) uint64 { return math.MaxUint64 - page.BlockSize + uint64(i) })
	b := of(ids...)
	requireHolds(t, b, ids)
	requireHolds(t, reloaded(t, b), ids)
	require.EqualValues(t, page.BlockSize-1, b.CountRange(ids[2], math.MaxUint64))
}

func TestOfAndAddMany(t *testing.T) {
	r := newRand(2)
	for _, ids := range append(samples(r, 0), mixed(r), mixed(r), mixed(r)) {
		requireCompact(t, Of(ids...), ids)
		jumbled := append(slices.Clone(ids), ids[:len(ids)/3]...)
		r.Shuffle(len(jumbled), func(i, j int) { jumbled[i], jumbled[j] = jumbled[j], jumbled[i] })
		given := slices.Clone(jumbled)

		var b Bitmap
		half := len(given) / 2
		added := b.AddMany(given[:half]) + b.AddMany(given[half:])
		requireHolds(t, &b, ids)
		requireCompact(t, Of(given...), ids)
		require.EqualValues(t, len(ids), added)
		require.True(t, slices.Equal(jumbled, given), "the caller's slice is only read")
	}
}

func TestCompact(t *testing.T) {
	r := newRand(3)
	for _, ids := range append(samples(r, 0), mixed(r)) {
		b := new(Bitmap)
		for _, i := range r.Perm(len(ids)) {
			b.Add(ids[i])
		}
		requireHolds(t, b, ids)
		b.Compact()
		requireCompact(t, b, ids)
	}
}

func TestAddsInOrderMakeRuns(t *testing.T) {
	ids := span(5, 3*page.BlockSize)
	requireCompact(t, of(ids...), ids)
}

func TestMinMaxAndSelect(t *testing.T) {
	r := newRand(7)
	for range 20 {
		ids := mixed(r)
		b := Of(ids...)
		requireID(t, ids[0])(b.Min())
		requireID(t, ids[len(ids)-1])(b.Max())
		for i := len(ids) - 1; i >= 0; i -= 1 + r.IntN(len(ids)/50+1) {
			requireID(t, ids[i])(b.Select(uint64(i)))
		}
		_, ok := b.Select(uint64(len(ids)))
		require.False(t, ok)
	}
}

func requireID(t *testing.T, want uint64) func(uint64, bool) {
	return func(got uint64, ok bool) {
		if t.Helper(); !ok || got != want {
			t.Fatalf("got %d, %v, want %d", got, ok, want)
		}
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

	// A page that has shrunk to a few IDs is loose in the clone, among other loose IDs.
	ids := slices.Concat([]uint64{1}, span(page.BlockSize, page.BlockSize+page.MaxLoose), []uint64{math.MaxUint64})
	b := of(ids...)
	b.Remove(page.BlockSize)
	requireHolds(t, b.Clone(), slices.Delete(ids, 1, 2))
}

func TestMemoryFollowsCountNotSize(t *testing.T) {
	if testing.Short() {
		t.Skip("measures large sets")
	}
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
	n := 1000 * rounds(100)
	for _, stride := range []uint64{1, 100, 3000, 1 << 30} {
		b, size := heapOf(func() *Bitmap {
			ids := generate(n, func(i int) uint64 { return uint64(i) * stride })
			b := of(ids...)
			for i, id := range ids {
				if i%1000 != 0 {
					b.Remove(id)
				}
			}
			return b
		})
		require.EqualValues(t, n/1000, b.Count())
		require.Less(t, size, 10000, "stride %d", stride)
	}
}

func TestNoThrashingAtAThreshold(t *testing.T) {
	const top = maxShifted + 100
	for _, stride := range []uint64{1, 2, page.BlockSize} {
		b := new(Bitmap)
		hover := func(id uint64) {
			if skipped(int(id / stride)) {
				return
			}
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

// The tree of pages gets three levels, from single inserts and from a builder.
func TestManyPages(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a large set")
	}
	const blocks = maxChildren * maxLeafPages * 9 / 8
	var b Bitmap
	require.NoError(t, b.AddRange(0, blocks*page.BlockSize-1))
	for _, b := range []*Bitmap{b.Clone(), &b} {
		require.NoError(t, b.check())
		b.RemoveRange(10, blocks*page.BlockSize-11)
		requireHolds(t, b, append(span(0, 9), span(blocks*page.BlockSize-10, blocks*page.BlockSize-1)...))
	}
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
			last := first + uint64(script[2])*uint64(script[3])
			switch step := script[0] % 11; step {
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
			case 7:
				b.AddMany(ids)
				inB = modelOp(inB, ids, setOps[0].keep)
			case 8:
				require.NoError(t, b.AddRange(first, last))
				inB = modelOp(inB, span(first, last), setOps[0].keep)
			case 9:
				b.RemoveRange(first, last)
				inB = modelOp(inB, span(first, last), setOps[3].keep)
			case 10:
				b, inB = Or(b, o, Of(ids...)), modelOp(modelOp(inB, inO, setOps[0].keep), ids, setOps[0].keep)
			default:
				setOps[step-3].do(b, o)
				inB = modelOp(inB, inO, setOps[step-3].keep)
			}
			requireHolds(t, b, inB)
		}
		requireHolds(t, o, inO)
	})
}

func TestMemoryBytesAgainstHeap(t *testing.T) {
	if testing.Short() {
		t.Skip("measures large sets")
	}
	r := newRand(8)
	for _, users := range []uint64{1 << 22, 1 << 28, math.MaxUint64} {
		ids := generate(1<<19, func(int) uint64 { return r.Uint64N(users) })
		b, size := heapOf(func() *Bitmap { return Of(ids...) })
		require.InEpsilon(t, size, b.MemoryBytes(), 0.15)
		runtime.KeepAlive(ids)
	}
}
