package frame

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

var list = Format{Name: "list", Magic: "LIST", Version: 1}

func marshal(tb testing.TB, f Format, words []uint64) []byte {
	tb.Helper()
	data, err := f.Marshal(func(w *Writer) {
		w.Uvarint(uint64(len(words)))
		w.Uint64s(words)
	})
	require.NoError(tb, err)
	return data
}

func decode(r *Reader) []uint64 {
	n := r.Uvarint()
	if !r.Expect(n, 8) {
		return nil
	}
	words := make([]uint64, n)
	r.Uint64s(words)
	return words
}

func unmarshal(data []byte) (words []uint64, err error) {
	err = list.Unmarshal(data, func(r *Reader) { words = decode(r) })
	return words, err
}

func TestLayout(t *testing.T) {
	want := []byte("LIST\x01\x00\x00\x00\x09\x00\x00\x00\x01\x07\x00\x00\x00\x00\x00\x00\x00")
	want = binary.LittleEndian.AppendUint32(want, crc32.Checksum(want, castagnoli))
	require.Equal(t, want, marshal(t, list, []uint64{7}))
}

// A checksum covers all the frame before it, less the earlier checksums.
func TestLayoutOfSeveralChunks(t *testing.T) {
	body := bytes.Repeat([]byte("ab"), chunkSize)
	want, covered := []byte("LIST\x01\x00\x00\x00"), []byte("LIST\x01\x00\x00\x00")
	for _, part := range [][]byte{body[:65536], body[65536:], nil} {
		chunk := append(binary.LittleEndian.AppendUint32(nil, uint32(len(part))), part...)
		covered = append(covered, chunk...)
		want = binary.LittleEndian.AppendUint32(append(want, chunk...), crc32.Checksum(covered, crc32.MakeTable(crc32.Castagnoli)))
	}
	got, err := list.Marshal(func(w *Writer) { w.Bytes(body) })
	require.NoError(t, err)
	require.True(t, bytes.Equal(want, got))
}

func TestFramesFollowOneAnother(t *testing.T) {
	for _, n := range []int{0, 1, chunkSize/8 - 1, chunkSize / 8, 20_000} {
		words := make([]uint64, n)
		for i := range words {
			words[i] = uint64(i) * 0x9e3779b97f4a7c15
		}
		data := marshal(t, list, words)
		src := iotest.HalfReader(bytes.NewReader(slices.Concat(data, data)))
		for range 2 {
			r := list.NewReader(src, int64(len(data)))
			require.Equal(t, words, decode(r))
			require.NoError(t, r.Finish())
		}
	}
}

func TestBodyOfWholeChunks(t *testing.T) {
	body := bytes.Repeat([]byte{1}, 2*chunkSize)
	data, err := list.Marshal(func(w *Writer) { w.Bytes(body) })
	require.NoError(t, err)
	got := make([]byte, len(body))
	require.NoError(t, list.Unmarshal(data, func(r *Reader) { r.Bytes(got) }))
	require.Equal(t, body, got)
	require.ErrorIs(t, list.Unmarshal(data[:len(data)-8], func(r *Reader) { r.Bytes(got) }), ErrCorrupt)
	require.ErrorIs(t, list.Unmarshal(data, func(r *Reader) { r.Bytes(got[:chunkSize]) }), ErrCorrupt)
}

func TestSized(t *testing.T) {
	items := [][]byte{nil, []byte("a"), bytes.Repeat([]byte("abc"), chunkSize), nil, []byte("z")}
	data, err := list.Marshal(func(w *Writer) {
		for _, item := range items {
			w.Sized(item)
		}
	})
	require.NoError(t, err)
	require.Equal(t, "\x00\x01a\x80\x80\x0cabc", string(data[headerSize+4:][:9]))
	var got [][]byte
	require.NoError(t, list.Unmarshal(data, func(r *Reader) {
		for range items {
			got = append(got, r.Sized())
		}
	}))
	require.Equal(t, items, got, "later chunks must not overwrite earlier items")
}

func TestSizedWithAFalseLength(t *testing.T) {
	data, err := list.Marshal(func(w *Writer) {
		w.Uvarint(math.MaxUint64)
		w.Bytes([]byte("short"))
	})
	require.NoError(t, err)
	r := list.NewReader(bytes.NewReader(data), math.MaxInt64)
	require.Nil(t, r.Sized())
	require.ErrorIs(t, r.Finish(), ErrCorrupt)
}

func TestUvarintAtEveryPlaceAcrossAChunkBorder(t *testing.T) {
	for before := range binary.MaxVarintLen64 + 1 {
		padding := make([]byte, chunkSize-before)
		for _, v := range []uint64{0, 127, 128, 1 << 35, math.MaxUint64} {
			data, err := list.Marshal(func(w *Writer) { w.Bytes(padding); w.Uvarint(v) })
			require.NoError(t, err)
			require.NoError(t, list.Unmarshal(data, func(r *Reader) {
				r.Bytes(padding)
				require.Equal(t, v, r.Uvarint())
			}))
		}
		data, err := list.Marshal(func(w *Writer) { w.Bytes(padding); w.Bytes(bytes.Repeat([]byte{0xff}, 11)) })
		require.NoError(t, err)
		require.ErrorContains(t, list.Unmarshal(data, func(r *Reader) {
			r.Bytes(padding)
			require.Zero(t, r.Uvarint())
		}), "overflows")
	}
}

func TestDamage(t *testing.T) {
	data := marshal(t, list, []uint64{1, 2, 3})
	for i := range 8 * len(data) {
		flipped := slices.Clone(data)
		flipped[i/8] ^= 1 << (i % 8)
		_, err := unmarshal(flipped)
		require.ErrorIs(t, err, ErrCorrupt, "bit %d", i)
		_, err = unmarshal(data[:i/8])
		require.ErrorIs(t, err, ErrCorrupt, "%d bytes", i/8)
	}
	_, err := unmarshal(append(data, 0))
	require.ErrorIs(t, err, ErrCorrupt)
}

func TestFailuresThatAreNotDamage(t *testing.T) {
	data := marshal(t, list, make([]uint64, 20_000))
	newer := marshal(t, Format{Magic: "LIST", Version: 2}, nil)
	for want, r := range map[string]*Reader{
		"limit of 100000 bytes": list.NewReader(bytes.NewReader(data), 100_000),
		"version 2 is unknown":  list.NewReader(bytes.NewReader(newer), 100),
		"list: reading: no":     list.NewReader(iotest.ErrReader(errors.New("no")), 100),
	} {
		require.Nil(t, decode(r))
		require.ErrorContains(t, r.Finish(), want)
		require.NotErrorIs(t, r.Err(), ErrCorrupt)
	}
}

func TestTheEndOfAStreamIsEOF(t *testing.T) {
	data := marshal(t, list, []uint64{1, 2, 3})
	for size := range len(data) {
		r := list.NewReader(bytes.NewReader(data[:size]), 1000)
		decode(r)
		require.ErrorIs(t, r.Finish(), ErrCorrupt)
		require.Equal(t, size == 0, errors.Is(r.Err(), io.EOF), "%d bytes", size)
	}
}

func TestALimitOfTheInputsOwnSizeTellsShortFromLarge(t *testing.T) {
	data := marshal(t, list, make([]uint64, 20_000))
	for _, size := range []int{1, headerSize, 100, headerSize + 8 + chunkSize, 100_000, len(data) - 1} {
		short := list.NewReader(bytes.NewReader(data[:size]), int64(size))
		decode(short)
		require.ErrorIs(t, short.Finish(), ErrCorrupt, "%d bytes", size)
		require.ErrorContains(t, short.Err(), "cut short")

		src := bytes.NewReader(data)
		large := list.NewReader(src, int64(size))
		decode(large)
		require.ErrorContains(t, large.Finish(), "larger than the limit")
		require.NotErrorIs(t, large.Err(), ErrCorrupt)
		require.Equal(t, size+1, len(data)-src.Len(), "bytes read")
	}
}

func TestVersion(t *testing.T) {
	newer := Format{Magic: "LIST", Version: 2}
	for _, f := range []Format{list, newer} {
		require.NoError(t, newer.Unmarshal(marshal(t, f, []uint64{7}), func(r *Reader) {
			require.Equal(t, f.Version, r.Version())
			require.Equal(t, []uint64{7}, decode(r))
		}))
	}
	require.Zero(t, list.NewReader(bytes.NewReader(marshal(t, newer, nil)), 100).Version())
}

func TestWriteFailure(t *testing.T) {
	src, dst := io.Pipe()
	require.NoError(t, src.Close())
	w := list.NewWriter(dst)
	w.Uint64s(make([]uint64, 20_000))
	_, err := w.Finish()
	require.ErrorIs(t, err, io.ErrClosedPipe)
}

func FuzzReader(f *testing.F) {
	f.Add(marshal(f, list, []uint64{1, 2, 3}))
	f.Add([]byte("\x01abcdefgh"))
	f.Fuzz(func(t *testing.T, data []byte) {
		framed, err := list.Marshal(func(w *Writer) { w.Bytes(data) })
		require.NoError(t, err)
		for _, input := range [][]byte{data, framed} {
			if words, err := unmarshal(input); err == nil {
				again, err := unmarshal(marshal(t, list, words))
				require.NoError(t, err)
				require.Equal(t, words, again)
			}
		}
	})
}

func TestNextAcrossChunks(t *testing.T) {
	body := make([]byte, 2*chunkSize+1000)
	for i := range body {
		body[i] = byte(i % 251)
	}
	data, err := list.Marshal(func(w *Writer) { w.Bytes(body) })
	require.NoError(t, err)
	require.NoError(t, list.Unmarshal(data, func(r *Reader) {
		for want := range slices.Chunk(body, 7000) {
			require.True(t, bytes.Equal(want, r.Next(len(want))))
		}
	}))
	require.ErrorIs(t, list.Unmarshal(data, func(r *Reader) { require.Len(t, r.Next(len(body)+1), len(body)+1) }), ErrCorrupt)
}
