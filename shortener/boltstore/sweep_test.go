package boltstore

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// pagesOfACreate counts the pages that a create changes.
func pagesOfACreate(t *testing.T, s *Store, i int) (changed int) {
	t.Helper()
	before := readFile(t, s.path)
	require.NoError(t, s.Create(t.Context(), record(i)))
	after := readFile(t, s.path)
	for at := 0; at < len(before); at += pageSize {
		if !bytes.Equal(before[at:][:pageSize], after[at:][:pageSize]) {
			changed++
		}
	}
	return changed
}

func TestFreePagesCostACreateNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("needs thousands of free pages")
	}
	t.Parallel()
	const n = 1000 // of two pages each
	s := openFast(t, tempPath(t))
	long := records(0, n)
	for i := range long {
		long[i].URL += strings.Repeat("x", 8000)
	}
	add(t, s, long...)
	usual := pagesOfACreate(t, s, n)
	dropped, err := s.Sweep(t.Context(), record(n-1).KeepUntil)
	require.NoError(t, err)
	require.Equal(t, n, dropped)
	require.LessOrEqual(t, pagesOfACreate(t, s, n+1), usual)

	// After a crash the free pages are found, and used again.
	crashed := inUse(readFile(t, s.path))
	s = openFast(t, fileOf(t, crashed))
	checkStore(t, s, records(n, n+2))
	require.LessOrEqual(t, pagesOfACreate(t, s, n+2), usual)
	add(t, s, long[:n/10]...)
	require.NoError(t, s.Close())
	require.Len(t, readFile(t, s.path), len(crashed))
}
