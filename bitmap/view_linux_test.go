package bitmap

import (
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

// A guarded is memory that lies between two stretches that fault when they are touched.
type guarded []byte

func newGuarded(t testing.TB) guarded {
	const size = 1 << 17
	mem, err := syscall.Mmap(-1, 0, 3*size, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, syscall.Munmap(mem)) })
	return mem[size : 2*size : 2*size]
}

// place returns a read-only copy of data that ends at the guard.
func (g guarded) place(t testing.TB, data []byte) []byte {
	placed := g[max(len(g)-len(data), 0):]
	require.NoError(t, syscall.Mprotect(g, syscall.PROT_READ|syscall.PROT_WRITE))
	copy(placed, data)
	require.NoError(t, syscall.Mprotect(g, syscall.PROT_READ))
	return placed
}

// viewSeeds returns sets of one block in each form, and one of several blocks.
func viewSeeds(t testing.TB) (seeds [][]byte) {
	r := newRand(1)
	for _, ids := range [][]uint64{
		every(3, 0, 30), every(7, 9, 400), every(31, 0, 60000), every(16, 0, page.MaxOffset), every(5, 0, 40000),
		span(5, 99), span(0, page.MaxOffset), inRuns(r, 0, 9, 4), inRuns(r, 0, 300, 3), inRuns(r, 0, maxRuns/2, 3),
		slices.Concat(every(9, 0, 900), span(1<<16, 1<<16+50), []uint64{2 << 16}, every(2, 3<<16, 3<<16+9000), span(4<<16, 4<<16+9)),
	} {
		seeds = append(seeds, toRoaring(t, Of(ids...)))
	}
	return seeds
}

// damage keeps the length of data and, mostly, its header.
func damage(r *rand.Rand, data []byte) []byte {
	data = slices.Clone(data)
	body := data[len(data)-(len(data)-11)/2*2:]
	if le.Uint16(data) == cookieNoRuns {
		body = data[16:]
	} else if r.IntN(3) == 0 { // the count of a container of runs does not decide its size
		le.PutUint16(data[7:], []uint16{8, maxData, page.MaxOffset}[r.IntN(3)])
	}
	if r.IntN(2) == 0 {
		body = body[r.IntN(len(body)/2)*2:]
		body = body[:r.IntN(len(body))+1]
	}
	kind, same := r.IntN(5), uint16(r.Uint32())
	for i := 0; i+1 < len(body); i += 2 {
		le.PutUint16(body[i:], []uint16{0, page.MaxOffset, same, uint16(r.Uint32()) >> (same % 16), uint16(i % 32)}[kind])
	}
	return data
}

func TestDamagedViews(t *testing.T) {
	r, seeds, left, right := newRand(2), viewSeeds(t), newGuarded(t), newGuarded(t)
	passes, opened := 3, 0
	if testing.Short() {
		passes = 1
	}
	for range passes {
		for _, a := range seeds {
			for _, b := range seeds {
				if r.IntN(3) > 0 {
					b = damage(r, b)
				}
				opened += sorted.One(useViews(t, left.place(t, damage(r, a)), right.place(t, b)))
			}
		}
	}
	require.Greater(t, opened, passes*len(seeds)*len(seeds)/2)
}

func FuzzDamagedViews(f *testing.F) {
	r, seeds, left, right := newRand(3), viewSeeds(f), newGuarded(f), newGuarded(f)
	for _, seed := range seeds {
		f.Add(damage(r, seed), seed)
	}
	f.Fuzz(func(t *testing.T, a, b []byte) { useViews(t, left.place(t, a), right.place(t, b)) })
}

// useViews makes every call on two views, and reports whether they opened. Their
// members may be wrong, but each set that comes of them must be well formed.
func useViews(t *testing.T, left, right []byte) bool {
	open := func(data []byte) *Bitmap {
		b, err := ViewRoaring(data)
		require.True(t, err == nil || errors.Is(err, ErrCorrupt))
		return b
	}
	a, b := open(left), open(right)
	if a == nil || b == nil {
		return false
	}
	readView(t, a)
	a.AndCount(b)
	a.Intersects(b)
	a.Equal(b)
	OrCount(a, b, a)
	few, checked := Of(1, 9, 40000), b.Clone()
	checked.Compact()
	made := []*Bitmap{a.Clone(), And(a, b), And(b, a, b), Or(a, b), Or(a, b, a), Or(a, few, nil), AndNot(a, b), AndNot(b, a, few)}
	changes := []func(*Bitmap){
		func(v *Bitmap) { v.Add(9) },
		func(v *Bitmap) { v.Remove(9) },
		func(v *Bitmap) { v.AddMany(span(7, 70)) },
		func(v *Bitmap) { require.NoError(t, v.AddRange(50, 70000)) },
		func(v *Bitmap) { require.NoError(t, v.FlipRange(50, 70000)) },
		func(v *Bitmap) { v.RemoveRange(50, 70000) },
		(*Bitmap).Compact,
	}
	for _, op := range setOps {
		changes = append(changes, func(v *Bitmap) { op.do(v, b) }, func(v *Bitmap) { op.do(v, few) })
		for _, owned := range []*Bitmap{checked.Clone(), few.Clone(), new(Bitmap)} {
			op.do(owned, a)
			require.NoError(t, owned.check())
			marshal(t, owned)
		}
	}
	for _, change := range changes {
		v := open(left)
		change(v)
		require.NoError(t, v.check())
	}
	for _, set := range made {
		require.NoError(t, set.check())
		set.Remove(9)
		set.Compact()
		require.NoError(t, set.check())
		marshal(t, set)
	}
	return true
}

func readView(t *testing.T, v *Bitmap) {
	last, _ := v.Max()
	for _, id := range []uint64{0, 9, 333, 40000, page.MaxOffset, last} {
		v.Contains(id)
		v.CountRange(id/2, id)
		v.Select(min(id, v.Count()-1))
	}
	v.MemoryBytes()
	_, _ = v.MarshalBinary() // these two may refuse
	_, _ = v.AppendRedis(nil, 1<<20)
	data := toRoaring(t, v)
	require.Len(t, data, v.RoaringBytes())
	_, err := FromRoaring(data)
	require.NoError(t, err)

	blocks := len(flatten(&v.pages.Tree)) + len(flatten(&v.loose.Tree))
	if blocks > 10 {
		return
	}
	byNext := func(yield func(uint64) bool) {
		c := v.Cursor()
		for id, ok := c.Next(); ok && yield(id); id, ok = c.Next() {
		}
	}
	for _, loop := range []iter.Seq[uint64]{byNext, v.All(), v.From(333), v.Backward(math.MaxUint64)} {
		n := 0
		for range loop {
			if n++; n > 2*blocks*page.BlockSize {
				t.Fatal("a loop does not end")
			}
		}
	}
	var buf [300]uint64
	filled := 0
	for c := v.Cursor(); c.Fill(buf[:]) > 0; {
		filled += len(buf)
	}
	require.LessOrEqual(t, filled, 2*blocks*page.BlockSize)
	for c, id, ok := v.Cursor(), uint64(0), true; ok; id, ok = c.SkipTo(id + 999) {
		c.Next()
		c.Fill(buf[:])
	}
}
