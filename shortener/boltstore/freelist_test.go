package boltstore

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"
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
	t.Parallel()
	const n = 1000 // of two pages each
	s := openFast(t, tempPath(t))
	long := records(0, n)
	for i := range long {
		long[i].URL += strings.Repeat("x", 8000)
	}
	add(t, s, long...)
	require.NoError(t, s.fileLog(t.Context()))
	usual := pagesOfACreate(t, s, n)
	dropped, err := s.Sweep(t.Context(), record(n-1).KeepUntil)
	require.NoError(t, err)
	require.Equal(t, n, dropped)
	require.LessOrEqual(t, pagesOfACreate(t, s, n+1), usual)

	// After a crash the list takes several pages, and those are used again.
	crashed := inUse(readFile(t, s.path))
	s = openFast(t, fileOf(t, crashed))
	checkStore(t, s, records(n, n+2))
	require.LessOrEqual(t, pagesOfACreate(t, s, n+2), usual)
	add(t, s, long[:n/10]...)
	require.NoError(t, s.Close())
	require.Len(t, readFile(t, s.path), len(crashed))
}

func TestPageThatIsNeitherInUseNorFree(t *testing.T) {
	data := inUse(readFile(t, "testdata/v1.db"))
	for p := range slices.Chunk(page(data), pageSize) {
		if p.kind() == freeListPage && p.count() > 0 {
			native.PutUint16(p[countAt:], uint16(p.count()-1))
		}
	}
	path := fileOf(t, data)
	_, err := Open(path)
	require.ErrorIs(t, err, ErrCorrupt)
	require.ErrorContains(t, err, "neither in use nor free")
	require.Equal(t, data, readFile(t, path))
}

func TestFreeListThatFitsInNoFreePage(t *testing.T) {
	s := openFast(t, tempPath(t))
	fill(t, s, 30)
	file, err := os.Open(fileOf(t, backup(t, s)))
	require.NoError(t, err)
	defer file.Close()
	walked, err := checkFile(file)
	require.NoError(t, err)
	end := walked.header.Pages
	for _, id := range walked.unused() {
		require.NoError(t, walked.claim(id))
	}
	require.NoError(t, walked.saveFreeList())

	withBolt(t, file.Name(), func(tx *bolt.Tx) error {
		info, err := tx.Page(int(end))
		require.NoError(t, err)
		require.Equal(t, "freelist", info.Type)
		require.Equal(t, 30, tx.Bucket(linksBucket).Stats().KeyN)
		return nil
	})
}

// A free list of 65,535 pages or more is written in another way.
func TestLongFreeList(t *testing.T) {
	for _, n := range []int{0, 510, 511, longList - 1, longList, 70_000} {
		want := make([]uint64, n)
		for i := range want {
			want[i] = uint64(1000 + i)
		}
		p := newFreeList(2, freeListPages(n, pageSize), pageSize, want)
		if n >= 0xffff {
			require.EqualValues(t, 0xffff, p.count())
			require.EqualValues(t, n, native.Uint64(p[16:]))
		}
		got, ok := p.freeList()
		require.True(t, ok && slices.Equal(want, got), n)
	}
}
