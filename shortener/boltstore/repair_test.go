package boltstore

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

func TestRepair(t *testing.T) {
	t.Parallel()
	whole := readFile(t, "testdata/v2-killed.db") // it has no free list, and a log
	for bad := 12; bad < 80; bad += 11 {
		both := slices.Concat(keyValue(owned(bad)))
		data := bytes.ReplaceAll(whole, both, flipped(both, 0))
		s := openFast(t, fileOf(t, data))
		require.Equal(t, data, readFile(t, s.path+".damaged"))
		_, err := s.Get(t.Context(), owned(bad).Code)
		require.ErrorIs(t, err, shortener.ErrCorrupt)
		require.ErrorIs(t, s.Create(t.Context(), owned(bad)), shortener.ErrCorrupt, "the code is not free")
		rest, _ := collect(t, s)
		require.Equal(t, slices.Delete(ownedRecords(120), bad, bad+1), rest)
		requireCounter(t, s, 1_000_000)
	}
}

func TestRepairRefusesSoundRecordsOutOfOrder(t *testing.T) {
	moved := record(20)
	moved.Code = record(2).Code
	data := bytes.ReplaceAll(readFile(t, "testdata/v1.db"), slices.Concat(keyValue(record(20))), slices.Concat(keyValue(moved)))
	path := fileOf(t, data)
	_, err := Open(path)
	require.ErrorIs(t, err, errTorn)
	require.Equal(t, data, readFile(t, path))
}
