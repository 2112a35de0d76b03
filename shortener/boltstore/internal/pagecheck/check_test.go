package pagecheck

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/internal/frame"
)

const pageSize, sampleValues = 1024, 301

// sample returns a file that bbolt wrote, with branches, overflow pages, an
// inline bucket and free pages.
func sample(tb testing.TB, noFreeList bool) []byte {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "sample.db")
	db, err := bolt.Open(path, 0o600, &bolt.Options{PageSize: pageSize, NoSync: true, NoFreelistSync: noFreeList})
	require.NoError(tb, err)
	put := func(bucket string, n, valueBytes int) {
		require.NoError(tb, db.Update(func(tx *bolt.Tx) error {
			b, err := tx.CreateBucketIfNotExists([]byte(bucket))
			for i := range n {
				err = errors.Join(err, b.Put(fmt.Appendf(nil, "key%04d", i), make([]byte, valueBytes)))
			}
			return err
		}))
	}
	put("large", sampleValues-1, 50)
	put("large", 2, 3*pageSize)
	put("inline", 1, 4)
	require.NoError(tb, db.Close())
	data, err := os.ReadFile(path)
	require.NoError(tb, err)
	return data
}

func check(data []byte) (r Report, values int, err error) {
	r, err = Check(bytes.NewReader(data), int64(len(data)), func([]byte) { values++ })
	return r, values, err
}

func TestSoundFile(t *testing.T) {
	for _, noFreeList := range []bool{false, true} {
		r, values, err := check(sample(t, noFreeList))
		require.NoError(t, err)
		require.Equal(t, Report{Commit: 4, HasFreeList: !noFreeList}, r)
		require.Equal(t, sampleValues, values)
	}
}

func TestDamagedStructure(t *testing.T) {
	whole := sample(t, false)
	for _, c := range []struct {
		kind   uint16
		change func(page)
		want   string
	}{
		{branchPage, func(p page) { native.PutUint64(p[contentsAt+elementBytes+branchChildAt:], p.id()) }, "two uses"}, // a loop
		{leafPage, func(p page) { native.PutUint16(p[countAt:], 0) }, "malformed"},
		{leafPage, func(p page) { p[idAt]++ }, "overwritten"},
		{leafPage, func(p page) { native.PutUint32(p[overflowAt:], 1<<31) }, "two uses"},
		{freeListPage, func(p page) { native.PutUint16(p[countAt:], uint16(p.count()-1)) }, "neither in use nor free"},
		{freeListPage, func(p page) { native.PutUint16(p[countAt:], 5000) }, "malformed"},
	} {
		data := slices.Clone(whole)
		for p := range slices.Chunk(page(data), pageSize) {
			if p.kind() == c.kind {
				c.change(p)
			}
		}
		_, _, err := check(data)
		require.ErrorIs(t, err, frame.ErrCorrupt)
		require.ErrorContains(t, err, c.want)
	}
}

// bbolt panics at a file that its own check finds out of order, so the two must agree.
func TestOrderAgreesWithBolt(t *testing.T) {
	whole, path := sample(t, false), filepath.Join(t.TempDir(), "damaged.db")
	disordered := 0
	for at := range whole {
		if !bytes.HasPrefix(whole[at:], []byte("key00")) {
			continue
		}
		data := slices.Clone(whole)
		data[at+len("key000")] += []byte{1, 255}[at%2]
		r, _, err := check(data)
		require.NoError(t, err)

		require.NoError(t, os.WriteFile(path, data, 0o600))
		db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true})
		require.NoError(t, err)
		complaint := db.View(func(tx *bolt.Tx) (last error) {
			for err := range tx.Check() {
				last = err
			}
			return last
		})
		require.NoError(t, db.Close())
		require.Equal(t, complaint != nil, r.Disordered, "at %d: %v", at, complaint)
		if r.Disordered {
			disordered++
		}
	}
	require.Greater(t, disordered, 50)
}

// A free list of 65,535 pages or more is written in another way.
func TestLongFreeList(t *testing.T) {
	p := make(page, contentsAt)
	native.PutUint16(p[kindAt:], freeListPage)
	native.PutUint16(p[countAt:], 0xffff)
	want := make([]uint64, 70_000)
	p = native.AppendUint64(p, uint64(len(want)))
	for i := range want {
		want[i] = uint64(1000 + i)
		p = native.AppendUint64(p, want[i])
	}
	got, ok := p.freeList()
	require.True(t, ok && slices.Equal(want, got))
	_, ok = p[:len(p)-1].freeList()
	require.False(t, ok)
}

func FuzzCheck(f *testing.F) {
	whole := sample(f, false)
	f.Add(uint32(5*pageSize+countAt), []byte{0xff, 0xff})
	f.Fuzz(func(t *testing.T, at uint32, patch []byte) {
		data := slices.Clone(whole)
		copy(data[at%uint32(len(data)):], patch)
		if _, _, err := check(data); err != nil {
			require.ErrorIs(t, err, frame.ErrCorrupt)
		}
	})
}
