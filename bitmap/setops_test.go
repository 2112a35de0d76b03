package bitmap

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/bitmap/internal/sorted"
)

var setOps = []struct {
	name string
	do   func(b, o *Bitmap)
	keep func(inB, inO bool) bool
}{
	{"Or", (*Bitmap).Or, func(b, o bool) bool { return b || o }},
	{"And", (*Bitmap).And, func(b, o bool) bool { return b && o }},
	{"Xor", (*Bitmap).Xor, func(b, o bool) bool { return b != o }},
	{"AndNot", (*Bitmap).AndNot, func(b, o bool) bool { return b && !o }},
}

func requireSetOps(t *testing.T, b, o *Bitmap) {
	t.Helper()
	inB, inO := slices.Collect(b.All()), slices.Collect(o.All())
	for _, op := range setOps {
		got, want := b.Clone(), modelOp(inB, inO, op.keep)
		op.do(got, o)
		results := []*Bitmap{got}
		switch op.name {
		case "And":
			results = append(results, And(b, o))
			require.EqualValues(t, len(want), b.AndCount(o))
			require.Equal(t, len(want) > 0, b.Intersects(o))
		case "Or":
			results = append(results, Or(b, o), Or(b, nil, o))
		case "AndNot":
			results = append(results, AndNot(b, o))
		}
		for _, got := range results {
			requireHolds(t, got, want)
			scribble(got)
		}
	}
	require.Equal(t, slices.Equal(inB, inO), b.Equal(o))
	requireHolds(t, b, inB)
	requireHolds(t, o, inO)
}

// scribble wrecks b, and so any set that shares its memory.
func scribble(b *Bitmap) {
	for sc := b.scan(0); len(sc.ids.Rest) > 0; {
		clear(sc.ids.Take(len(sc.ids.Rest)))
	}
	s := page.NewScratch()
	defer s.Release()
	for _, p := range flatten(&b.pages.Tree) {
		other := s.Range(p.Base, p.Select(0), p.Select(0)+1)
		s.Update(&p, other, sorted.Xor) // in place, as a rule
	}
}

func TestSetOpsOnEveryPairOfForms(t *testing.T) {
	const base = 5 << page.BlockBits
	r := newRand(1)
	var sets []*Bitmap
	for _, ids := range samples(r, base) {
		sets = append(sets, Of(ids...))
	}
	// A block that has shrunk keeps the form that it had.
	for _, c := range [][2]int{{page.MaxLoose + 1, page.MinCount}, {maxShifted + 1, minDense}} {
		ids := scattered(r, base, c[0])
		b := of(ids...)
		for _, id := range ids[c[1]:] {
			b.Remove(id)
		}
		require.True(t, b.Equal(of(ids[:c[1]]...)))
		sets = append(sets, b)
	}
	for i, b := range sets {
		for j, o := range sets {
			if !skipped(i - j) {
				requireSetOps(t, b, o)
			}
		}
	}
}

func TestResultsAreCompact(t *testing.T) {
	evens := generate(5000, func(i int) uint64 { return uint64(2 * i) })
	odds := generate(5000, func(i int) uint64 { return uint64(2*i + 1) })
	requireCompact(t, Or(Of(evens...), Of(odds...)), span(0, 9999))
	requireCompact(t, Or(Of(evens[:50]...), Of(odds[:50]...), nil), span(0, 99))
	b := Of(evens...)
	b.Xor(Of(odds...))
	requireCompact(t, b, span(0, 9999))
	b.AndNot(Of(odds...))
	requireCompact(t, b, evens)
	b.And(Of(span(0, 99)...))
	requireCompact(t, b, evens[:50])
}

func TestSetOpsOnManyPages(t *testing.T) {
	r := newRand(5)
	set := func(blocks int) *Bitmap {
		var ids []uint64
		for range blocks {
			first := r.Uint64N(3*maxLeafPages)<<page.BlockBits + r.Uint64N(8)
			ids = append(ids, span(first, first+r.Uint64N(2*page.MaxLoose))...)
		}
		return Of(ids...)
	}
	for _, sizes := range [][2]int{{4000, 4000}, {4000, 40}, {40, 4000}} {
		requireSetOps(t, set(sizes[0]), set(sizes[1]))
	}
}

func TestSetOpsOnMixedSets(t *testing.T) {
	r := newRand(2)
	for range 15 {
		requireSetOps(t, of(mixed(r)...), Of(mixed(r)...))
	}
}

func TestSetOpsOnLooseSets(t *testing.T) {
	r := newRand(3)
	loose := func(n int) *Bitmap {
		return Of(generate(n, func(int) uint64 { return r.Uint64N(80000) << 11 })...)
	}
	for _, sizes := range [][2]int{{20000, 20000}, {20000, 500}, {500, 20000}, {129, 129}} {
		requireSetOps(t, loose(sizes[0]), loose(sizes[1]))
	}
}

func TestSetOpsWithItself(t *testing.T) {
	ids := mixed(newRand(4))
	for _, op := range setOps {
		b := of(ids...)
		require.True(t, b.Equal(b))
		op.do(b, b)
		requireHolds(t, b, modelOp(ids, ids, op.keep))
	}
}

func TestEqualSeesOneID(t *testing.T) {
	require.False(t, of(1, 2).Equal(of(1, 3)))
	require.False(t, of(1).Equal(of(1, 3)))
}
