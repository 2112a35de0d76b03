package bitmap

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/frame"
)

func TestCounterGoldenFile(t *testing.T) {
	data, err := os.ReadFile("testdata/v1.counter")
	require.NoError(t, err)
	var c Counter[string]
	require.NoError(t, c.UnmarshalBinary(data))
	require.ElementsMatch(t, []string{"", "launch", "récap"}, slices.Collect(c.Keys()))
	requireHolds(t, c.Get(""), []uint64{math.MaxUint64})
	requireHolds(t, c.Get("launch"), goldenIDs(2))
	requireHolds(t, c.Get("récap"), []uint64{1, 258})
}

func TestCounterSavedLayout(t *testing.T) {
	entry := []byte{2, 2, '4', '2', 1, 0x80, 2}
	saved := func(body ...[]byte) []byte {
		data, err := counterFormat.Marshal(func(w *frame.Writer) { w.Bytes(slices.Concat(body...)) })
		require.NoError(t, err)
		return data
	}
	var c Counter[int]
	c.Merge(42, Of(1, 258))
	data, err := c.MarshalBinary()
	require.NoError(t, err)
	require.Equal(t, saved(entry, []byte{0}), data)
	require.ErrorContains(t, c.UnmarshalBinary(saved(entry, entry, []byte{0})), "the key 42 comes twice")
	require.ErrorIs(t, c.UnmarshalBinary(saved(entry)), ErrCorrupt)
	require.ErrorContains(t, c.UnmarshalBinary(saved(entry[:5], uvarint(math.MaxUint64-1), []byte{0})), "beyond")
}

func TestCounterWithKeysThatCannotBeSaved(t *testing.T) {
	var c Counter[[2]int]
	_, err := c.MarshalBinary()
	require.ErrorContains(t, err, "[2]int")
}

// Loaded sets share allocations, so a change of one must stay within its part.
func TestLoadedSetsChangeIndependently(t *testing.T) {
	const keys = 100
	var c Counter[int]
	r, want := newRand(1), make([][]uint64, keys)
	for key := range keys {
		want[key] = sortedSet(generate(1+key%12, func(int) uint64 { return r.Uint64() }))
		c.Merge(key, Of(want[key]...))
	}
	data, err := c.MarshalBinary()
	require.NoError(t, err)
	require.NoError(t, c.UnmarshalBinary(data))
	for key := range keys {
		switch key % 3 {
		case 0:
			c.Add(key, 0)
			want[key] = slices.Insert(want[key], 0, 0)
		case 1:
			c.Remove(key, want[key][0])
			want[key] = want[key][1:]
		default:
			c.Delete(key)
			want[key] = nil
		}
	}
	for key := range keys {
		requireHolds(t, c.Get(key), want[key])
	}
}
