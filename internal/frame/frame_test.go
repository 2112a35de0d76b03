package frame

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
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
