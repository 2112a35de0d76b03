package bitmap

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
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

// modelOp applies keep to two sorted sets.
func modelOp(a, b []uint64, keep func(inA, inB bool) bool) (kept []uint64) {
	for len(a)+len(b) > 0 {
		inA := len(b) == 0 || len(a) > 0 && a[0] <= b[0]
		inB := len(a) == 0 || len(b) > 0 && b[0] <= a[0]
		var id uint64
		if inA {
			id, a = a[0], a[1:]
		}
		if inB {
			id, b = b[0], b[1:]
		}
		if keep(inA, inB) {
			kept = append(kept, id)
		}
	}
	return kept
}

func requireSetOps(t *testing.T, b, o *Bitmap) {
	t.Helper()
	inB, inO := slices.Collect(b.All()), slices.Collect(o.All())
	for _, op := range setOps {
		got := b.Clone()
		op.do(got, o)
		want := modelOp(inB, inO, op.keep)
		requireHolds(t, got, want)
		if op.name == "And" {
			require.EqualValues(t, len(want), b.AndCount(o))
		}
		got.AndNot(got.Clone()) // would damage o, if the result shared its memory
		requireHolds(t, got, nil)
	}
	require.Equal(t, slices.Equal(inB, inO), b.Equal(o))
	requireHolds(t, o, inO)
}

func TestSetOpsOnEveryPairOfForms(t *testing.T) {
	r := newRand(1)
	var sets []*Bitmap
	for _, n := range blockCounts {
		sets = append(sets, of(inBlock(r, 5<<blockBits, n)...))
	}
	// A block that has shrunk keeps the form that it had.
	for _, c := range [][2]int{{maxLoose + 1, minPage}, {maxOffsets + 1, minDense}} {
		ids := inBlock(r, 5<<blockBits, c[0])
		b := of(ids...)
		for _, id := range ids[c[1]:] {
			b.Remove(id)
		}
		require.True(t, b.Equal(of(ids[:c[1]]...)))
		sets = append(sets, b)
	}
	for _, b := range sets {
		for _, o := range sets {
			requireSetOps(t, b, o)
		}
	}
}

func TestSetOpsOnMixedSets(t *testing.T) {
	r := newRand(2)
	for range 40 {
		requireSetOps(t, of(mixed(r)...), of(mixed(r)...))
	}
}

func TestSetOpsOnLooseSets(t *testing.T) {
	r := newRand(3)
	loose := func(n int) *Bitmap {
		return of(generate(n, func(int) uint64 { return r.Uint64N(80000) << 11 })...)
	}
	for _, sizes := range [][2]int{{30000, 30000}, {30000, 500}, {500, 30000}, {129, 129}} {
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
