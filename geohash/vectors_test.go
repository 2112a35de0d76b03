package geohash

import (
	"bytes"
	"encoding/csv"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/testenv/dataset"
)

// rows returns a data file's records, without the header.
func rows(t *testing.T, name string, want int) [][]string {
	records, err := csv.NewReader(bytes.NewReader(dataset.Read(t, name))).ReadAll()
	require.NoError(t, err)
	require.Len(t, records[1:], want)
	return records[1:]
}

func number(t *testing.T, s string) float64 {
	x, err := strconv.ParseFloat(s, 64)
	require.NoError(t, err)
	return x
}

func TestEncodeVectors(t *testing.T) {
	for _, row := range rows(t, "geo/geohash_encode.csv", 4096) {
		h := mustEncode(t, LatLon{number(t, row[2]), number(t, row[3])}, MaxChars)
		require.Equal(t, row[1], h.String())
		bits, err := strconv.ParseUint(row[0], 0, 64)
		require.NoError(t, err)
		require.Equal(t, int64(bits>>4), h.Int64())
	}
}

func TestDecodeVectors(t *testing.T) {
	for _, row := range rows(t, "geo/geohash_decode.csv", 4096) {
		b := mustParse(t, row[0]).Box()
		for i, edge := range []float64{b.South, b.North, b.West, b.East} {
			require.InDelta(t, number(t, row[1+i]), edge, 1e-9, row[0])
		}
	}
}

func TestNeighborVectors(t *testing.T) {
	for _, row := range rows(t, "geo/geohash_neighbors.csv", 1000) {
		require.Equal(t, parseAll(t, row[6]), mustParse(t, row[5]).AppendNeighbors(nil), row[5])
	}
}
