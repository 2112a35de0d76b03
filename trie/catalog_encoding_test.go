package trie

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/frame"
)

func TestCatalogGoldenFile(t *testing.T) {
	want := []Result[int]{{0, "", 3, 0}, {7, "São Paulo", 300, 0}, {-1, "São Paulo", 300, 0}, {2, "北京\xff", math.MaxUint64, 0}}
	var made, loaded Catalog[int]
	for _, r := range want {
		made.Set(r.ID, r.Title, r.Weight)
	}
	data, err := made.MarshalBinary()
	require.NoError(t, err)
	golden, err := os.ReadFile("testdata/v1.catalog")
	require.NoError(t, err)
	require.Equal(t, golden, data)
	require.NoError(t, loaded.UnmarshalBinary(golden))
	require.Equal(t, want, slices.Collect(loaded.All()))
}

func TestCatalogRefusesWhatItNeverWrites(t *testing.T) {
	for body, want := range map[string]string{
		"\x02" + "\x011\x01a\x00\x01" + "\x011\x01b\x00\x02":                   "an ID occurs twice",
		"\x02" + "\x011\x01a\x00\x01" + "\x012\x01a\x00\x01":                   "occurs twice",
		"\x01" + "\x01x\x01a\x00\x01":                                          "is not a int",
		"\x01" + "\x011\x01a\x00" + "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01": "too large",
	} {
		data, err := catalogFormat.Marshal(func(w *frame.Writer) { w.Bytes([]byte(body)) })
		require.NoError(t, err)
		err = new(Catalog[int]).UnmarshalBinary(data)
		require.ErrorIs(t, err, ErrCorrupt)
		require.ErrorContains(t, err, want)
	}
	_, err := new(Catalog[float64]).MarshalBinary()
	require.ErrorContains(t, err, "float64")
}
