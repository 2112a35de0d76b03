package bitmap

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
)

func every(step, lo, hi uint64) []uint64 {
	return generate(int((hi-lo)/step)+1, func(i int) uint64 { return lo + uint64(i)*step })
}

func toRoaring(t testing.TB, b *Bitmap) []byte {
	data, err := b.AppendRoaring(nil)
	require.NoError(t, err)
	return data
}

func unhex(t testing.TB, s string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(s, " ", ""))
	require.NoError(t, err)
	return data
}

func TestRoaringSpecificationFiles(t *testing.T) {
	ids32 := slices.Concat(every(1000, 0, 99_999), every(3, 300_000, 599_999), span(700_000, 799_999))
	bucket := func(at uint64) []uint64 {
		return slices.Concat(span(at, at+0x9000), span(at+0xa000, at+0x10000), []uint64{at + 0x20000, at + 0x20005}, every(2, at+0x80000, at+0x8fffe))
	}
	for _, c := range []struct {
		file string
		read func([]byte) (*Bitmap, error)
		want []uint64
	}{
		{"bitmapwithruns.bin", FromRoaring, ids32},
		{"bitmapwithoutruns.bin", FromRoaring, ids32},
		{"bitmap64.bin", FromRoaring64, slices.Concat(every(2, 0, page.MaxOffset), span(1<<32, 1<<32+999_999), []uint64{1 << 48})},
		{"portable_bitmap64.bin", FromRoaring64, append(bucket(0), bucket(1<<32)...)},
	} {
		data := dataset.Read(t, "sets/"+c.file)
		b, err := c.read(data)
		require.NoError(t, err, c.file)
		requireCompact(t, b, c.want)
		if strings.Contains(c.file, "64") {
			require.Equal(t, data, b.AppendRoaring64(nil), c.file)
		} else {
			require.Equal(t, dataset.Read(t, "sets/bitmapwithruns.bin"), toRoaring(t, b), c.file)
		}
	}
}

func TestRoaringLayout(t *testing.T) {
	require.Equal(t, unhex(t, "3a300000 00000000"), toRoaring(t, nil))
	require.Equal(t, unhex(t, "3a300000 01000000 0200 0100 10000000 0100 0500"), toRoaring(t, Of(2<<16+1, 2<<16+5)))
	require.Equal(t, unhex(t, "3b30 0000 01 0000 0400 0100 0b00 0400"), toRoaring(t, Of(span(11, 15)...)))
	require.Equal(t, unhex(t, "0000000000000000"), Of().AppendRoaring64(nil))
	require.Equal(t, unhex(t, "0100000000000000 07000000 3a300000 01000000 0000 0000 10000000 0900"), Of(7<<32+9).AppendRoaring64(nil))
}

func TestRoaringRoundTrip(t *testing.T) {
	r := newRand(1)
	for _, ids := range append(samples(r, page.BaseOf(math.MaxUint32)), mixed(r), mixed(r), mixed(r), every(page.BlockSize, 1, math.MaxUint32)) {
		b, err := FromRoaring64(Of(ids...).AppendRoaring64([]byte("kept"))[len("kept"):])
		require.NoError(t, err)
		requireCompact(t, b, ids)

		data, err := b.AppendRoaring([]byte("kept"))
		require.Equal(t, "kept", string(data[:len("kept")]))
		if len(ids) > 0 && ids[len(ids)-1] > math.MaxUint32 {
			require.ErrorContains(t, err, "32 bits")
			require.Len(t, data, len("kept"))
			continue
		}
		require.NoError(t, err)
		b, err = FromRoaring(data[len("kept"):])
		require.NoError(t, err)
		requireCompact(t, b, ids)
	}
}

// Other writers may leave runs that touch, or runs where another form is smaller.
func TestRoaringWastefulRuns(t *testing.T) {
	for _, ids := range [][]uint64{span(0, 9), span(1, page.MaxOffset), every(2, 0, 6000), every(2, 1, page.MaxOffset)} {
		data := le.AppendUint16(le.AppendUint16(unhex(t, "3b30 0000 01 0000"), uint16(len(ids)-1)), uint16(len(ids)))
		for _, id := range ids {
			data = le.AppendUint32(data, uint32(id))
		}
		b, err := FromRoaring(data)
		require.NoError(t, err)
		requireCompact(t, b, ids)
	}
}

func TestBadRoaring(t *testing.T) {
	const empty = " 3a300000 00000000"
	for _, c := range []struct {
		cause string
		read  func([]byte) (*Bitmap, error)
		data  string
	}{
		{"cookie", FromRoaring, "3a300100 00000000"},
		{"claims 65537 blocks", FromRoaring, "3a300000 01000100"},
		{"cut short", FromRoaring, "3a300000 00000100"},
		{"follow its end", FromRoaring, empty + "00"},
		{"not where", FromRoaring, "3a300000 01000000 0000 0000 11000000 0100"},
		{"out of order", FromRoaring, "3a300000 01000000 0000 0100 10000000 0500 0500"},
		{"out of order", FromRoaring, "3b30 0100 00 0100 0000 0100 0000 0500 0600"},
		{"out of order", FromRoaring, "3b30 0000 01 0000 0100 0100 ffff 0100"},
		{"out of order", FromRoaring, "3b30 0000 01 0000 0400 0200 0100 0200 0300 0100"},
		{"claims 1 IDs and holds 0", FromRoaring, "3b30 0000 01 0000 0000 0000"},
		{"claims 4097 IDs and holds 0", FromRoaring, "3b30 0000 00 0000 0010" + strings.Repeat("00", blockBytes)},
		{"cut short", FromRoaring64, "ffffffffffffffff 00000000" + empty},
		{"out of order", FromRoaring64, "0200000000000000 01000000" + empty + "01000000" + empty},
	} {
		b, err := c.read(unhex(t, c.data))
		require.ErrorIs(t, err, ErrCorrupt)
		require.ErrorContains(t, err, c.cause)
		require.Nil(t, b)
	}
	data := Of(slices.Concat(span(1, 20), every(page.BlockSize, page.BlockSize, 5*page.BlockSize), []uint64{1 << 40})...).AppendRoaring64(nil)
	for i := range data {
		_, err := FromRoaring64(data[:i])
		require.ErrorIs(t, err, ErrCorrupt)
	}
}

func FuzzFromRoaring(f *testing.F) {
	fuzzRoaring(f, FromRoaring, func(b *Bitmap) []byte {
		data, _ := b.AppendRoaring(nil) // a failure shows in the reading
		return data
	})
}

func FuzzFromRoaring64(f *testing.F) {
	fuzzRoaring(f, FromRoaring64, func(b *Bitmap) []byte { return b.AppendRoaring64(nil) })
}

func fuzzRoaring(f *testing.F, read func([]byte) (*Bitmap, error), write func(*Bitmap) []byte) {
	for _, ids := range [][]uint64{nil, every(3, 0, 90), span(9, 4*page.BlockSize), every(2, 0, 9000), {1, 1 << 40}} {
		f.Add(write(Of(ids...)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := read(data)
		if err != nil {
			require.ErrorIs(t, err, ErrCorrupt)
			return
		}
		require.NoError(t, b.check())
		again, err := read(write(b))
		require.NoError(t, err)
		require.True(t, b.Equal(again))
	})
}

func TestReadRoaringReadsOneSet(t *testing.T) {
	r := newRand(2)
	sets := append(samples(r, 0), slices.Concat(every(9, 0, 300_000), span(400_000, 600_000)))
	var stream bytes.Buffer
	for _, ids := range sets {
		data := toRoaring(t, Of(ids...))
		require.Len(t, data, Of(ids...).RoaringBytes())
		stream.Write(Of(ids...).AppendRoaring64(data))
	}
	short := iotest.HalfReader(&stream)
	for _, ids := range sets {
		for _, read := range []func(io.Reader, int64) (*Bitmap, error){ReadRoaring, ReadRoaring64} {
			b, err := read(short, 1<<20)
			require.NoError(t, err)
			requireCompact(t, b, ids)
		}
	}
	_, err := ReadRoaring(short, 1<<20)
	require.ErrorIs(t, err, io.EOF)
	require.ErrorIs(t, err, ErrCorrupt)
	require.Zero(t, Of(1<<32).RoaringBytes())
}

func TestReadRoaringFailures(t *testing.T) {
	data := toRoaring(t, Of(slices.Concat(span(1, 20), every(9, 1<<16, 1<<16+90), []uint64{1 << 20})...))
	_, err := ReadRoaring(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	for i := 1; i < len(data); i++ {
		_, err = ReadRoaring(bytes.NewReader(data[:i]), math.MaxInt64)
		require.ErrorIs(t, err, ErrCorrupt)
		require.NotErrorIs(t, err, io.EOF)
		_, err = ReadRoaring(bytes.NewReader(data), int64(i))
		require.ErrorContains(t, err, "limit")
		require.NotErrorIs(t, err, ErrCorrupt)
		_, err = ViewRoaring(data[:i])
		require.ErrorIs(t, err, ErrCorrupt)
	}
	broken := errors.New("broken")
	_, err = ReadRoaring64(iotest.ErrReader(broken), 100)
	require.ErrorIs(t, err, broken)
	require.NotErrorIs(t, err, ErrCorrupt)
}

// A stream gives what the same bytes do in memory.
func FuzzReadRoaring(f *testing.F) {
	f.Add(Of(append(span(9, 99), 1<<16, 1<<40)...).AppendRoaring64(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := bytes.NewReader(data)
		b, err := ReadRoaring64(r, math.MaxInt64)
		same, sameErr := FromRoaring64(data[:len(data)-r.Len()])
		require.Equal(t, sameErr == nil, err == nil)
		require.True(t, b.Equal(same))
	})
}
