package bitmap

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
)

// viewOf returns a view of b at an odd address. The test fails if it writes to its bytes.
func viewOf(t testing.TB, b *Bitmap) *Bitmap {
	data := b.AppendRoaring64([]byte{0})[1:]
	before := slices.Clone(data)
	t.Cleanup(func() { require.True(t, bytes.Equal(before, data), "the view wrote to its bytes") })
	view, err := ViewRoaring64(data)
	require.NoError(t, err)
	return view
}

// runsContainer returns a set of one container, with a run for each pair of ends.
func runsContainer(t testing.TB, ends []uint64) []byte {
	var count uint16
	var runs []byte
	for run := range slices.Chunk(ends, 2) {
		count += uint16(run[1]-run[0]) + 1
		runs = le.AppendUint16(le.AppendUint16(runs, uint16(run[0])), uint16(run[1]-run[0]))
	}
	return append(le.AppendUint16(le.AppendUint16(unhex(t, "3b30 0000 01 0000"), count-1), uint16(len(ends)/2)), runs...)
}

// touchingRuns returns a view of ids, which lie in block 0, as runs of at most three.
func touchingRuns(t testing.TB, ids []uint64) *Bitmap {
	var ends []uint64
	for _, id := range ids {
		if n := len(ends); n > 0 && ends[n-1] == id-1 && id-ends[n-2] < 3 {
			ends[n-1] = id
		} else {
			ends = append(ends, id, id)
		}
	}
	view, err := ViewRoaring(runsContainer(t, ends))
	require.NoError(t, err)
	return view
}

func TestViewsAgreeWithOwnedSets(t *testing.T) {
	r := newRand(1)
	sets := samples(r, 0)[1:]
	for i, ids := range sets {
		owned := Of(ids...)
		for _, view := range []func() *Bitmap{
			func() *Bitmap { return viewOf(t, owned) },
			func() *Bitmap { return touchingRuns(t, ids) },
		} {
			v := view()
			requireHolds(t, v, ids)
			require.Equal(t, marshal(t, owned), marshal(t, v))
			require.Equal(t, toRoaring(t, owned), toRoaring(t, v))
			require.True(t, slices.Equal(slices.Collect(owned.Backward(40000)), slices.Collect(v.Backward(40000))))
			require.Equal(t, owned.CountRange(77, 40000), v.CountRange(77, 40000))
			requireID(t, ids[len(ids)/2])(v.Select(uint64(len(ids) / 2)))
			requireID(t, ids[len(ids)-1])(v.Max())

			for j := i % 3; j < len(sets); j += 3 {
				if skipped(i + j) {
					continue
				}
				other := viewOf(t, Of(sets[j]...))
				requireSetOps(t, v, other)
				for _, op := range setOps {
					changed, want := view(), modelOp(ids, sets[j], op.keep)
					op.do(changed, other)
					requireHolds(t, changed, want)
					changed = Of(sets[j]...)
					op.do(changed, v)
					requireHolds(t, changed, modelOp(sets[j], ids, op.keep))
				}
			}
			added, removed := view(), view()
			require.Equal(t, !owned.Contains(40001), added.Add(40001))
			requireHolds(t, added, sortedSet(append([]uint64{40001}, ids...)))
			require.True(t, removed.Remove(ids[0]))
			requireHolds(t, removed, ids[1:])
		}
	}
}

func TestSetsMadeFromAViewOwnTheirMemory(t *testing.T) {
	r := newRand(2)
	for _, ids := range append(samples(r, 0), mixed(r), mixed(r)) {
		data := Of(ids...).AppendRoaring64(nil)
		view, err := ViewRoaring64(data)
		require.NoError(t, err)
		var full, or, xor Bitmap
		var c Counter[int]
		require.NoError(t, full.AddRange(0, page.MaxOffset))
		or.Or(view)
		xor.Xor(view)
		c.Merge(1, view)
		made := []*Bitmap{view.Clone(), Or(view), Or(view, nil), Or(view, view, view), And(view, view), AndNot(view, nil), &or, &xor}
		full.And(view)
		view.Compact()

		clear(data)
		for _, b := range append(made, view, c.Get(1)) {
			requireHolds(t, b, ids)
		}
		inBlock, _ := cutRange(ids, 0, page.MaxOffset)
		requireHolds(t, &full, inBlock)
	}
}

func TestSavingADamagedViewFails(t *testing.T) {
	view, err := ViewRoaring(runsContainer(t, []uint64{1, 20, 10, 30}))
	require.NoError(t, err)
	_, err = view.MarshalBinary()
	require.ErrorIs(t, err, ErrCorrupt)
}
