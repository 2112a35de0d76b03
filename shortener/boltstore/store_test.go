package boltstore

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/sysalgo/sysalgo/shortener"
	"github.com/sysalgo/sysalgo/shortener/storetest"
)

func tempPath(tb testing.TB) string { return filepath.Join(tb.TempDir(), "links.db") }

func open(tb testing.TB, path string) *Store {
	tb.Helper()
	s, err := Open(path)
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = s.Close() })
	return s
}

func record(i int) shortener.Record {
	t := time.UnixMilli(1_800_000_000_000 + int64(i)).UTC()
	return shortener.Record{
		Link: shortener.Link{
			Code:    fmt.Sprintf("c%06d", i),
			URL:     fmt.Sprintf("https://example.com/%d/%s", i, strings.Repeat("x", i%90)),
			Created: t,
			Expires: t.AddDate(500, 0, 0),
		},
		Revision:  ^uint64(i),
		Shared:    i%2 == 1,
		Revoked:   i%3 == 1,
		KeepUntil: t.AddDate(501, 0, 0),
	}
}

// fill adds records 0 to n-1 in one commit.
func fill(tb testing.TB, s *Store, n int) {
	tb.Helper()
	require.NoError(tb, s.update(tb.Context(), func(links, _ *bolt.Bucket) error {
		for i := range n {
			if err := links.Put(encode(record(i))); err != nil {
				return err
			}
		}
		return nil
	}))
}

func engine[C any](t *testing.T, as func(*Store) C) storetest.Engine[C] {
	t.Parallel()
	path := tempPath(t)
	s := open(t, path)
	return storetest.Engine[C]{
		Client: as(s),
		Reopen: func() C {
			require.NoError(t, s.Close())
			return as(open(t, path))
		},
		Break: func() { require.NoError(t, s.Close()) },
	}
}

func TestStore(t *testing.T) {
	storetest.TestStore(t, func(t *testing.T) storetest.Engine[shortener.Store] {
		return engine(t, func(s *Store) shortener.Store { return s })
	})
}

func TestLeaser(t *testing.T) {
	storetest.TestLeaser(t, func(t *testing.T) storetest.Engine[shortener.Leaser] {
		return engine(t, func(s *Store) shortener.Leaser { return s })
	})
}

func commits(t *testing.T, s *Store) (id int) {
	t.Helper()
	require.NoError(t, s.db.View(func(tx *bolt.Tx) error { id = tx.ID(); return nil }))
	return id
}

func TestWritersShareACommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, tempPath(t))
		before := commits(t, s)
		s.turn <- struct{}{} // as if a commit were under way
		impatient, cancel := context.WithCancel(t.Context())
		errs := make([]error, 66)
		var wg sync.WaitGroup
		for i := range 65 {
			wg.Go(func() { errs[i] = s.Create(t.Context(), record(i%64)) })
			synctest.Wait()
		}
		wg.Go(func() { errs[65] = s.Create(impatient, record(99)) })
		synctest.Wait()
		cancel()
		synctest.Wait()
		<-s.turn
		wg.Wait()

		require.Equal(t, before+1, commits(t, s))
		require.Equal(t, make([]error, 64), errs[:64])
		require.ErrorIs(t, errs[64], shortener.ErrExists)
		require.ErrorIs(t, errs[65], context.Canceled)
		_, err := s.Get(t.Context(), record(99).Code)
		require.ErrorIs(t, err, shortener.ErrNotFound)

		start := time.Now()
		require.NoError(t, s.Create(t.Context(), record(64)))
		require.Zero(t, time.Since(start), "a lone writer waited")
		require.ErrorIs(t, s.Create(t.Context(), record(64)), shortener.ErrExists)
		require.Equal(t, before+2, commits(t, s), "a refusal needs no commit")
	})
}

func TestCommitThatIsReadableButNotSynced(t *testing.T) {
	s := open(t, tempPath(t))
	fill(t, s, 1)
	s.distrust(commits(t, s)+1, os.ErrInvalid) // failed before its header was written
	_, err := s.Get(t.Context(), record(0).Code)
	require.NoError(t, err)

	s.distrust(commits(t, s), os.ErrInvalid)
	_, err = s.Get(t.Context(), record(0).Code)
	require.ErrorIs(t, err, os.ErrInvalid)
	require.ErrorContains(t, s.Create(t.Context(), record(1)), "must be reopened")
}

func TestOpenRefusals(t *testing.T) {
	path := tempPath(t)
	s := open(t, path)
	_, err := Open(path)
	require.EqualError(t, err, "boltstore: "+path+": the file is in use by another process")

	require.NoError(t, s.db.Update(func(tx *bolt.Tx) error { return putNumber(tx.Bucket(metaBucket), versionKey, 2) }))
	require.NoError(t, s.Close())
	_, err = Open(path)
	require.ErrorContains(t, err, "version 2")

	_, err = Open("")
	require.ErrorContains(t, err, "path is empty")
	_, err = Open(t.TempDir())
	require.ErrorContains(t, err, "is a folder")
	_, err = Open(filepath.Join(t.TempDir(), "missing", "links.db"))
	require.ErrorIs(t, err, os.ErrNotExist)
}

func TestOpenLeavesOtherFilesAlone(t *testing.T) {
	path := tempPath(t)
	db, err := bolt.Open(path, 0o600, &bolt.Options{PageSize: pageSize})
	require.NoError(t, err)
	require.NoError(t, db.Update(func(tx *bolt.Tx) error { _, err := tx.CreateBucket([]byte("users")); return err }))
	require.NoError(t, db.Close())
	foreign, err := os.ReadFile(path)
	require.NoError(t, err)

	for _, data := range [][]byte{foreign, []byte("notes\n"), []byte(strings.Repeat("notes\n", 9000))} {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		_, err = Open(path)
		require.ErrorIs(t, err, ErrCorrupt)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, data, after)
	}
}

func TestOpenFinishesAnInterruptedStart(t *testing.T) {
	empty, bare := tempPath(t), tempPath(t)
	require.NoError(t, os.WriteFile(empty, nil, 0o600))
	db, err := bolt.Open(bare, 0o600, &bolt.Options{PageSize: pageSize})
	require.NoError(t, err)
	require.NoError(t, db.Close())
	for _, path := range []string{empty, bare} {
		require.NoError(t, open(t, path).Create(t.Context(), record(0)))
	}
}

// A free list of 65,535 pages or more is written in another way.
func TestLongFreeList(t *testing.T) {
	const free, extra = 70_000, 140
	page := make([]byte, (1+extra)*pageSize)
	native.PutUint64(page, 2)
	native.PutUint16(page[8:], freeListPage)
	native.PutUint16(page[10:], 0xffff)
	native.PutUint32(page[12:], extra)
	native.PutUint64(page[pageHead:], free)
	for i := range uint64(free) {
		native.PutUint64(page[pageHead+8+8*i:], 1000+i)
	}
	file, err := os.Create(tempPath(t))
	require.NoError(t, err)
	defer file.Close()
	_, err = file.WriteAt(page, 2*pageSize)
	require.NoError(t, err)
	tr := tree{file: file, pages: 1000 + free, seen: make([]bool, 1000+free)}
	require.NoError(t, tr.checkFreeList(2))
	require.True(t, tr.seen[1000] && tr.seen[999+free])
}

var update = flag.Bool("update", false, "write the golden file")

func TestGoldenFile(t *testing.T) {
	const golden = "testdata/v1.db"
	if *update {
		s := open(t, golden)
		fill(t, s, 40)
		_, err := s.Lease(t.Context(), 1_000_000)
		require.NoError(t, err)
		require.NoError(t, s.Close())
	}
	data, err := os.ReadFile(golden)
	require.NoError(t, err)
	path := tempPath(t)
	require.NoError(t, os.WriteFile(path, data, 0o600))

	s, n := open(t, path), 0
	for r, err := range s.All(t.Context()) {
		require.NoError(t, err)
		require.Equal(t, record(n), r)
		n++
	}
	require.Equal(t, 40, n)
	start, err := s.Lease(t.Context(), 1)
	require.NoError(t, err)
	require.EqualValues(t, 1_000_000, start)
}

// Readers are kept between calls. They must not hide a write, or stop the file
// from growing or closing.
func TestReadsAmongWrites(t *testing.T) {
	ctx, s := t.Context(), open(t, tempPath(t))
	var written atomic.Int64
	fill(t, s, 1)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for {
				want := record(int(written.Load()))
				got, err := s.Get(ctx, want.Code)
				if errors.Is(err, bolterrors.ErrDatabaseNotOpen) {
					return
				}
				if !assert.NoError(t, err) || !assert.Equal(t, want.Revision, got.Revision) {
					return
				}
				runtime.Gosched()
			}
		})
	}
	for i := 1; i < 100; i++ {
		r := record(i)
		r.URL += strings.Repeat("x", 8000)
		assert.NoError(t, s.Create(ctx, r))
		written.Store(int64(i))
		_, err := s.Get(ctx, r.Code)
		assert.NoError(t, err)
	}
	require.NoError(t, s.Close())
	readers.Wait()
}

func TestGetAllocatesOnlyItsKeyAndURL(t *testing.T) {
	ctx, s, code := t.Context(), open(t, tempPath(t)), record(70).Code
	fill(t, s, 100)
	require.LessOrEqual(t, testing.AllocsPerRun(100, func() {
		if _, err := s.Get(ctx, code); err != nil {
			t.Fatal(err)
		}
	}), 2.0)
}
