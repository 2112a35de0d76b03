package boltstore

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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

// openFast opens a store that does not wait for the disk.
func openFast(tb testing.TB, path string) *Store {
	tb.Helper()
	s := open(tb, path)
	s.db.NoSync, s.db.NoGrowSync = true, true
	return s
}

func readFile(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	require.NoError(tb, err)
	return data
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

func keyValue(r shortener.Record) (key, value []byte) {
	p := encode(r)
	return p.key, p.value
}

// add writes records in one commit.
func add(tb testing.TB, s *Store, records ...shortener.Record) {
	tb.Helper()
	require.NoError(tb, s.write(tb.Context(), func(t *txn) error {
		for _, r := range records {
			t.replace(nil, encode(r))
		}
		return nil
	}))
}

// records returns those from start and below end.
func records(start, end int) (rs []shortener.Record) {
	for i := start; i < end; i++ {
		rs = append(rs, record(i))
	}
	return rs
}

// fill adds records 0 to n-1.
func fill(tb testing.TB, s *Store, n int) {
	tb.Helper()
	add(tb, s, records(0, n)...)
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

// Readers are kept between calls. They must not hide a write, or stop the file
// from growing or closing.
func TestReadsAmongWrites(t *testing.T) {
	ctx, s := t.Context(), openFast(t, tempPath(t))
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

func TestRecordsThatCannotBeKept(t *testing.T) {
	s := open(t, tempPath(t))
	noCode, longOwner := record(0), record(1)
	noCode.Code, longOwner.Owner = "", strings.Repeat("x", shortener.MaxOwnerBytes+1)
	require.ErrorContains(t, s.Create(t.Context(), noCode), "a code of 0 bytes")
	require.ErrorContains(t, s.Swap(t.Context(), 0, longOwner), "an owner of 257")
	require.Zero(t, countRecords(t, s))
}

func TestZeroStore(t *testing.T) {
	ctx, s := t.Context(), new(Store)
	errorOf := func(_ any, err error) error { return err }
	errs := []error{
		errorOf(s.Get(ctx, "a")), s.Create(ctx, record(0)), s.Swap(ctx, 0, record(0)), errorOf(s.List(ctx, "", shortener.Link{}, 1)),
		errorOf(s.Sweep(ctx, time.Now())), errorOf(s.Lease(ctx, 1)), errorOf(s.WriteTo(io.Discard)), s.Ping(ctx), s.Close(), errorOf(collect(t, s)),
	}
	for _, err := range errs {
		require.EqualError(t, err, "boltstore: the zero Store has no file; make one with Open")
	}
}

// collect returns what All yields. An error must come last.
func collect(t *testing.T, s *Store) (rs []shortener.Record, last error) {
	t.Helper()
	for r, err := range s.All(t.Context()) {
		if last != nil {
			t.Fatalf("All went on after %v", last)
		}
		if last = err; err == nil {
			rs = append(rs, r)
		}
	}
	return rs, last
}

// rounds returns n, or an eighth of it under -short.
func rounds(n int) int {
	if testing.Short() {
		return n / 8
	}
	return n
}
