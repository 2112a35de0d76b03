package boltstore

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzRecord(f *testing.F) {
	for i := range 2 {
		key, value := keyValue(owned(4 + i)) // one plain and one not
		f.Add(key, value)
	}
	f.Fuzz(func(t *testing.T, key, value []byte) {
		if _, err := verify(key, value, 0); err != nil {
			value = withChecksum(key, slices.Clone(value))
		}
		b, err := bodyOf(key, value)
		if err != nil {
			require.ErrorIs(t, err, ErrCorrupt)
			require.True(t, len(value) < plainURLAt+sumBytes || body(value).has(extendedFlag))
			return
		}
		r := b.record(string(key))
		again, err := bodyOf(keyValue(r))
		require.NoError(t, err)
		require.Equal(t, r, again.record(r.Code))
		require.Equal(t, indexKey(r.Owner, r.Created.UnixMilli(), r.Code), b.indexEntry(key).key)
	})
}
