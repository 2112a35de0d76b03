package geohash

import (
	"database/sql"
	"database/sql/driver"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSQLRoundTrip(t *testing.T) {
	for _, h := range append(parseAll(t, "u u0 u4pruydqqvj8"), Hash{}) {
		stored, err := driver.DefaultParameterConverter.ConvertValue(h)
		require.NoError(t, err)
		require.Equal(t, h.String(), stored)
		for _, src := range []any{stored, []byte(h.String()), h.String() + "   "} {
			back := sql.Null[Hash]{V: mustParse(t, "gcp")}
			require.NoError(t, back.Scan(src))
			require.Equal(t, h, back.V)
		}
	}
}

func TestScanRefusesOtherValues(t *testing.T) {
	for src, want := range map[any]string{nil: "NULL", int64(27416314): "FromInt64", "oil": `character "o"`} {
		h := mustParse(t, "gcp")
		require.ErrorContains(t, h.Scan(src), want)
		require.Equal(t, "gcp", h.String())
	}
}
