package bitmap

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/internal/frame"
)

func marshal(t testing.TB, b *Bitmap) []byte {
	data, err := b.MarshalBinary()
	require.NoError(t, err)
	return data
}

func reloaded(t testing.TB, b *Bitmap) *Bitmap {
	loaded := of(12345)
	require.NoError(t, loaded.UnmarshalBinary(marshal(t, b)))
	return loaded
}

// framed gives any body a valid header and checksum.
func framed(t testing.TB, body ...[]byte) []byte {
	data, err := format.Marshal(func(w *frame.Writer) { w.Bytes(slices.Concat(body...)) })
	require.NoError(t, err)
	return data
}

func uvarint(v uint64) []byte { return binary.AppendUvarint(nil, v) }

// goldenIDs are the members of the golden file of a version.
func goldenIDs(version int) []uint64 {
	var runs []uint64
	if version >= 2 {
		runs = append(span(1<<33+10, 1<<33+70000), span(1<<33+70002, 1<<33+70009)...)
	}
	return slices.Concat(
		[]uint64{0, 7, 65535},
		generate(100, func(i int) uint64 { return 1<<16 + uint64(i*i) }),
		generate(5000, func(i int) uint64 { return 1<<32 + uint64(13*i) }),
		runs,
		[]uint64{1541815603606036480, math.MaxUint64},
	)
}

func TestGoldenFiles(t *testing.T) {
	for version := 1; version <= int(format.Version); version++ {
		data, err := os.ReadFile(fmt.Sprintf("testdata/v%d.bitmap", version))
		require.NoError(t, err)
		var b Bitmap
		require.NoError(t, b.UnmarshalBinary(data))
		requireCompact(t, &b, goldenIDs(version))
		if version == int(format.Version) {
			require.Equal(t, data, marshal(t, of(goldenIDs(version)...)))
		}
	}
}

func TestVersion1LoadsAsRuns(t *testing.T) {
	first := format
	first.Version = 1
	data, err := first.Marshal(func(w *frame.Writer) {
		w.Bytes(slices.Concat(uvarint(page.BlockSize+3), []byte{0}, uvarint(page.MaxOffset), bytes.Repeat([]byte{0xff}, blockBytes)))
		w.Bytes([]byte{0, 2, 0, 0, 1, 0, 2, 0})
	})
	require.NoError(t, err)
	var b Bitmap
	require.NoError(t, b.UnmarshalBinary(data))
	requireCompact(t, &b, span(0, page.BlockSize+2))
}

func TestSavedLayout(t *testing.T) {
	want := framed(t, []byte{7, 0, 2, 1, 0, 2, 1, 2, 1, 5, 0, 9, 0})
	require.Equal(t, want, marshal(t, Of(append(span(3<<16+5, 3<<16+9), 1, 258)...)))
}

func TestRoundTripThroughOneStream(t *testing.T) {
	r := newRand(1)
	sets := append(samples(r, 0), sortedSet(generate(20000, func(int) uint64 { return r.Uint64() })))
	for range 8 {
		sets = append(sets, mixed(r))
	}
	var stream bytes.Buffer
	for _, ids := range sets {
		b, before := of(ids...), stream.Len()
		n, err := b.WriteTo(&stream)
		require.NoError(t, err)
		require.EqualValues(t, stream.Len()-before, n)
		requireCompact(t, reloaded(t, b), ids)
	}
	short := iotest.OneByteReader(&stream)
	for _, ids := range sets {
		b, err := Read(short, 1<<20)
		require.NoError(t, err)
		requireHolds(t, b, ids)
	}
	_, err := Read(short, 1<<20)
	require.ErrorIs(t, err, io.EOF)
	require.ErrorIs(t, err, ErrCorrupt)
}

func TestBytesDoNotDependOnHistory(t *testing.T) {
	r := newRand(2)
	for _, ids := range samples(r, 0) {
		// Take the set through bits on its way.
		extra := modelOp(sortedSet(scattered(r, 0, 2*maxShifted)), ids, setOps[3].keep)
		b := of(append(extra, ids...)...)
		for _, id := range extra {
			b.Remove(id)
		}
		require.Equal(t, marshal(t, Of(ids...)), marshal(t, b))
	}
}

func TestDamageIsAnError(t *testing.T) {
	data := marshal(t, of(goldenIDs(2)[:103]...))
	b := of(42)
	for i := range data {
		require.ErrorIs(t, b.UnmarshalBinary(data[:i]), ErrCorrupt)
		for bit := range 8 {
			data[i] ^= 1 << bit
			require.ErrorIs(t, b.UnmarshalBinary(data), ErrCorrupt)
			data[i] ^= 1 << bit
		}
	}
	require.ErrorIs(t, b.UnmarshalBinary(append(data, 0)), ErrCorrupt)
	requireHolds(t, b, []uint64{42})
}

func TestBadContentsWithAGoodChecksum(t *testing.T) {
	for _, c := range []struct {
		cause string
		body  [][]byte
	}{
		{"out of order", [][]byte{{2, 0, 2, 9, 0, 8, 0}}},
		{"out of order", [][]byte{{2, 0, 2, 9, 0, 9, 0}}},
		{"out of order", [][]byte{{9, 0, 1, 9, 0, 8, 0}}},
		{"out of order", [][]byte{{9, 0, 3, 1, 0, 4, 0, 5, 0, 9, 0}}},
		{"too many", [][]byte{{1, 0, 2, 8, 0, 9, 0}}},
		{"too many", [][]byte{{5, 0, 1, 0, 0, 5, 0}}},
		{"too many", [][]byte{uvarint(1 << 40), {0}, uvarint(page.BlockSize << 1)}},
		{"too many", [][]byte{uvarint(1 << 40), {0}, uvarint(maxRuns<<1 | runsFlag)}},
		{"beyond", [][]byte{{1}, uvarint(page.AllBlocks), {0, 0, 0}}},
		{"beyond", [][]byte{{2}, uvarint(page.AllBlocks - 1), {0, 0, 0}, {0, 0, 0, 0}}},
		{"beyond", [][]byte{{2, 0, 0, 0, 0}, uvarint(math.MaxUint64), {0, 0, 0}}},
		{"claims 5000 IDs and holds 0", [][]byte{uvarint(5000), {0}, uvarint(4999 << 1), make([]byte, blockBytes)}},
		{"cut short", [][]byte{uvarint(math.MaxUint64), {0, 0, 0, 0}}},
		{"longer than its contents", [][]byte{{0, 0}}},
	} {
		b, err := Read(bytes.NewReader(framed(t, c.body...)), math.MaxInt64)
		require.ErrorIs(t, err, ErrCorrupt)
		require.ErrorContains(t, err, c.cause)
		require.Nil(t, b)
	}
}

func TestReadLimit(t *testing.T) {
	data := marshal(t, of(goldenIDs(2)...))
	_, err := Read(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	_, err = Read(bytes.NewReader(data), int64(len(data)-1))
	require.ErrorContains(t, err, "limit")
	require.NotErrorIs(t, err, ErrCorrupt)

	// A file that was cut off, with its own size as the limit.
	_, err = Read(bytes.NewReader(data[:100]), 100)
	require.ErrorContains(t, err, "limit")
	require.ErrorIs(t, err, ErrCorrupt)
}

func TestStreamErrorsArePassedOn(t *testing.T) {
	broken := errors.New("broken")
	r, w := io.Pipe()
	require.NoError(t, r.CloseWithError(broken))
	_, err := of(1).WriteTo(w)
	require.ErrorIs(t, err, broken)
	_, err = Read(iotest.ErrReader(broken), 100)
	require.ErrorIs(t, err, broken)
}

// FuzzUnmarshal tries its input as it is, and as a body with a good checksum.
func FuzzUnmarshal(f *testing.F) {
	f.Add([]byte{7, 0, 2, 1, 0, 2, 1, 2, 1, 5, 0, 9, 0})
	f.Add(marshal(f, of(1, 1<<40)))
	f.Add(slices.Concat(uvarint(page.BlockSize), []byte{0}, uvarint(page.MaxOffset<<1), bytes.Repeat([]byte{0xff}, blockBytes)))
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, data := range [][]byte{input, framed(t, input)} {
			var b Bitmap
			if b.UnmarshalBinary(data) != nil {
				requireHolds(t, &b, nil)
				continue
			}
			require.NoError(t, b.check())
			require.True(t, b.Equal(reloaded(t, &b)))
		}
	})
}
