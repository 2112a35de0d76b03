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
