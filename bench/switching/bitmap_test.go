package switching

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap"
)

// bitmapPair returns the same set in both libraries. It has sparse IDs, a dense stretch and a run.
func bitmapPair(seed uint64) (*roaring.Bitmap, *bitmap.Bitmap) {
	r := rand.New(rand.NewPCG(seed, 1))
	var ids []uint32
	for i := range uint32(6000) {
		ids = append(ids, r.Uint32N(1<<(14+i%2*16)), r.Uint32N(1<<20), 1<<21+uint32(seed)*1000+i, 1<<22+r.Uint32N(1<<16))
	}
	return roaring.BitmapOf(ids...), bitmap.Of(widenIDs(ids)...)
}

func widenIDs(ids []uint32) (wide []uint64) {
	for _, id := range ids {
		wide = append(wide, uint64(id))
	}
	return wide
}

func requireSameIDs(t *testing.T, theirs *roaring.Bitmap, ours *bitmap.Bitmap) {
	t.Helper()
	require.Equal(t, theirs.GetCardinality(), ours.Count())
	require.True(t, slices.Equal(widenIDs(theirs.ToArray()), slices.Collect(ours.All())))
}

func TestRoaringEdits(t *testing.T) {
	requireSameIDs(t, roaring.New(), new(bitmap.Bitmap))
	requireSameIDs(t, roaring.New(), nil)
	theirs, ours := bitmapPair(1)
	for id := range uint32(300) {
		require.Equal(t, theirs.CheckedAdd(id*3), ours.Add(uint64(id*3)))
		require.Equal(t, theirs.CheckedRemove(id*7), ours.Remove(uint64(id*7)))
	}
	more, before := []uint32{9, 1 << 31, 9, 14}, theirs.GetCardinality()
	theirs.AddMany(more)
	require.Equal(t, theirs.GetCardinality()-before, ours.AddMany(widenIDs(more)))

	theirs.AddRange(500, 70_000)
	require.NoError(t, ours.AddRange(500, 70_000-1))
	theirs.RemoveRange(60_000, 300_000)
	ours.RemoveRange(60_000, 300_000-1)
	theirs.Flip(100, 400_000)
	require.NoError(t, ours.FlipRange(100, 400_000-1))
	requireSameIDs(t, theirs, ours)
	theirs.RunOptimize()
	ours.Compact()
	requireSameIDs(t, theirs, ours)

	theirs.AddRange(700_000, 700_000) // an empty range
	require.NoError(t, ours.AddRange(700_000, 700_000-1))
	theirs.RemoveRange(50, 50)
	ours.RemoveRange(50, 50-1)
	theirs.Flip(9, 9)
	require.NoError(t, ours.FlipRange(9, 9-1))
	require.Error(t, ours.AddRange(0, 1<<36))
	require.Error(t, ours.FlipRange(0, 1<<36))
	requireSameIDs(t, theirs, ours)
}

func TestRoaringSetOperations(t *testing.T) {
	x, a := bitmapPair(1)
	y, b := bitmapPair(2)
	z, c := bitmapPair(3)
	requireSameIDs(t, roaring.And(x, y), bitmap.And(a, b))
	requireSameIDs(t, roaring.FastAnd(x, y, z), bitmap.And(a, b, c))
	requireSameIDs(t, roaring.Or(x, y), bitmap.Or(a, b))
	requireSameIDs(t, roaring.FastOr(x, y, z), bitmap.Or(a, b, c))
	requireSameIDs(t, roaring.AndNot(x, y), bitmap.AndNot(a, b))
	requireSameIDs(t, roaring.AndNot(roaring.AndNot(x, y), z), bitmap.AndNot(a, b, c))
	xor := a.Clone()
	xor.Xor(b)
	requireSameIDs(t, roaring.Xor(x, y), xor)
	require.Equal(t, x.AndCardinality(y), a.AndCount(b))
	require.Equal(t, x.OrCardinality(y), bitmap.OrCount(a, b))
	require.Equal(t, []bool{x.Intersects(y), x.Equals(y), x.Equals(x.Clone())}, []bool{a.Intersects(b), a.Equal(b), a.Equal(a.Clone())})

	x.Or(y)
	a.Or(b)
	x.AndNot(z)
	a.AndNot(c)
	x.And(y)
	a.And(b)
	requireSameIDs(t, x, a)
}

func TestRoaringOrder(t *testing.T) {
	theirs, ours := bitmapPair(1)
	least, _ := ours.Min()
	greatest, _ := ours.Max()
	require.Equal(t, widenIDs([]uint32{theirs.Minimum(), theirs.Maximum()}), []uint64{least, greatest})
	for i := uint32(0); i < 30_000; i += 997 {
		want, err := theirs.Select(i)
		got, ok := ours.Select(uint64(i))
		require.Equal(t, err == nil, ok)
		require.EqualValues(t, want, got)
		require.Equal(t, theirs.Rank(want), ours.CountRange(0, got))
	}
	var down []uint32
	for it := theirs.ReverseIterator(); it.HasNext(); {
		down = append(down, it.Next())
	}
	require.True(t, slices.Equal(widenIDs(down), slices.Collect(ours.Backward(math.MaxUint64))))
}

func TestRoaringIterators(t *testing.T) {
	theirs, ours := bitmapPair(1)
	r, it, c := rand.New(rand.NewPCG(1, 2)), theirs.Iterator(), ours.Cursor()
	for it.HasNext() {
		peek := c
		id, _ := peek.Next()
		require.EqualValues(t, it.PeekNext(), id)
		id, _ = c.Next()
		require.EqualValues(t, it.Next(), id)

		to := id + r.Uint64N(1<<r.IntN(12)) // at times it is the member just read
		it.AdvanceIfNeeded(uint32(to))
		id, ok := c.SkipTo(to)
		if require.Equal(t, it.HasNext(), ok); ok {
			require.EqualValues(t, it.Next(), id)
		}
	}

	many, narrow, wide := theirs.ManyIterator(), make([]uint32, 999), make([]uint64, 999)
	c = ours.Cursor()
	for n := 1; n > 0; {
		n = many.NextMany(narrow)
		require.True(t, slices.Equal(widenIDs(narrow[:n]), wide[:c.Fill(wide)]))
	}
}

func TestRoaringBytes(t *testing.T) {
	must := func(b *bitmap.Bitmap, err error) *bitmap.Bitmap {
		require.NoError(t, err)
		return b
	}
	theirs, ours := bitmapPair(1)
	for range 2 { // without runs, and with them
		data, err := theirs.ToBytes()
		require.NoError(t, err)
		requireSameIDs(t, theirs, must(bitmap.FromRoaring(data)))
		stream := bytes.NewReader(append(slices.Clone(data), "rest"...))
		requireSameIDs(t, theirs, must(bitmap.ReadRoaring(stream, 1<<20)))
		require.Equal(t, len("rest"), stream.Len())
		require.ErrorIs(t, new(bitmap.Bitmap).UnmarshalBinary(data), bitmap.ErrCorrupt)
		for _, open := range []func([]byte) (*bitmap.Bitmap, error){bitmap.FromRoaring, bitmap.ViewRoaring} {
			_, err = open(append(slices.Clone(data), 0))
			require.Error(t, err, "a byte follows the set")
		}
		var written bytes.Buffer
		_, err = theirs.WriteTo(&written)
		require.NoError(t, err)
		requireSameIDs(t, theirs, must(bitmap.FromRoaring(written.Bytes())))

		view := must(bitmap.ViewRoaring(data))
		requireSameIDs(t, theirs, view)
		clone := view.Clone()
		view.Compact()
		clear(data)
		requireSameIDs(t, theirs, clone)
		requireSameIDs(t, theirs, view)
		theirs.RunOptimize()
	}

	data, err := ours.AppendRoaring(nil)
	require.NoError(t, err)
	require.Len(t, data, ours.RoaringBytes())
	copied, inPlace, unsafely, streamed := roaring.New(), roaring.New(), roaring.New(), roaring.New()
	require.NoError(t, copied.UnmarshalBinary(data))
	_, err = inPlace.FromBuffer(data)
	require.NoError(t, err)
	_, err = unsafely.FromUnsafeBytes(data)
	require.NoError(t, err)
	stream := bytes.NewReader(append(slices.Clone(data), "rest"...))
	_, err = streamed.ReadFrom(stream)
	require.NoError(t, err)
	require.Equal(t, len("rest"), stream.Len())
	require.True(t, theirs.Equals(copied) && theirs.Equals(inPlace) && theirs.Equals(unsafely) && theirs.Equals(streamed))
	require.EqualValues(t, copied.GetSerializedSizeInBytes(), ours.RoaringBytes())
}

func TestRoaring64Bytes(t *testing.T) {
	ids := []uint64{1, 2, 3, 4, 5, 6, 7, 8, 9, 1 << 40, math.MaxUint64}
	data, err := roaring64.BitmapOf(ids...).ToBytes()
	require.NoError(t, err)
	for _, read := range []func([]byte) (*bitmap.Bitmap, error){
		bitmap.FromRoaring64, bitmap.ViewRoaring64,
		func(data []byte) (*bitmap.Bitmap, error) {
			return bitmap.ReadRoaring64(io.MultiReader(bytes.NewReader(data), bytes.NewReader(data)), 1<<20)
		},
	} {
		ours, err := read(data)
		require.NoError(t, err)
		require.Equal(t, ids, slices.Collect(ours.All()))
	}
	theirs := roaring64.New()
	require.NoError(t, theirs.UnmarshalBinary(bitmap.Of(ids...).AppendRoaring64(nil)))
	require.Equal(t, ids, theirs.ToArray())
}
