package bitmap

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/bitmap/internal/page"
)

// setbitIDs reads a Redis string one bit at a time.
func setbitIDs(s []byte) (ids []uint64) {
	for i := range 8 * len(s) {
		if s[i/8]<<(i%8) >= 0x80 {
			ids = append(ids, uint64(i))
		}
	}
	return ids
}

func requireRedisString(t *testing.T, s []byte) {
	t.Helper()
	b := FromRedis(s)
	requireHolds(t, b, setbitIDs(s))
	want := append([]byte("x"), bytes.TrimRight(s, "\x00")...)
	dirty := bytes.Repeat([]byte("x"), len(s)+1)
	got, err := b.AppendRedis(dirty[:1], len(want)-1)
	require.NoError(t, err)
	require.True(t, bytes.Equal(want, got))
}

func TestRedisFoobar(t *testing.T) {
	b := FromRedis([]byte("foobar"))
	require.EqualValues(t, 26, b.Count())
	require.EqualValues(t, 4, b.CountRange(0, 7))
	require.EqualValues(t, 6, b.CountRange(8, 15))
	requireHolds(t, FromRedis([]byte{0x80}), []uint64{0})
}

func TestRedisStringsOfEveryForm(t *testing.T) {
	r := newRand(1)
	counts := []int{0, 1, page.MaxLoose, page.MaxLoose + 1, maxShifted + 1, maxData, maxData + 1}
	for _, first := range counts {
		for _, last := range counts {
			s := make([]byte, 3*blockBytes)
			for _, id := range append(scattered(r, 0, first), scattered(r, 2*page.BlockSize, last)...) {
				s[id/8] |= 1 << (id % 8)
			}
			requireRedisString(t, s[:len(s)-r.IntN(20)])
		}
	}
}

func TestAppendRedisLimits(t *testing.T) {
	for _, c := range []struct {
		id       uint64
		maxBytes int
		cause    string
	}{
		{80, 10, "ID 80 needs a Redis string of 11 bytes"},
		{0, 0, "limit of 0"},
		{0, -1, "-1"},
		{math.MaxUint32, 1 << 20, "536870912 bytes"},
		{math.MaxUint32 + 1, math.MaxInt, "4294967296"},
		{math.MaxUint64, math.MaxInt, "18446744073709551615"},
	} {
		dst, err := of(c.id).AppendRedis([]byte("kept"), c.maxBytes)
		require.ErrorContains(t, err, c.cause)
		require.Equal(t, "kept", string(dst))
	}
}

func FuzzFromRedis(f *testing.F) {
	f.Add([]byte("foobar"), uint16(0))
	f.Add([]byte{0xff, 0, 1}, uint16(3000))
	f.Fuzz(func(t *testing.T, s []byte, repeats uint16) {
		requireRedisString(t, bytes.Repeat(s, 1+int(repeats)%(1+3*blockBytes/(len(s)+1))))
	})
}
