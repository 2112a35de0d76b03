package boltstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"sync"
	"sync/atomic"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

// A Store is a [shortener.Store], [shortener.Sweeper] and [shortener.Leaser] in a file.
// Make one with [Open]; the zero Store gives only errors. Goroutines may share it, and
// it starts no goroutine of its own. Get, Create and Swap take time logarithmic in the
// number of records.
type Store struct {
	db       *bolt.DB
	path     string      // as it was given
	fullPath string      // from the root
	file     fs.FileInfo // what the path led to at Open

	readers atomic.Pointer[readerPool]

	mu    sync.Mutex
	queue []*queuedWrite

	writeLock  chan struct{} // holds a token while a writer commits, and guards the next four
	lastCommit uint64        // its transaction
	digest     digest        // what it saved
	lastGroup  int           // how many writes it had
	damage     error         // why writing is no longer safe

	failure atomic.Pointer[error] // why nothing is safe any longer
	stuck   atomic.Bool           // bbolt panicked with its locks held
}

var _ interface {
	shortener.Store
	shortener.Sweeper
	shortener.Leaser
	io.WriterTo
} = (*Store)(nil)

// Get returns the record with the code.
func (s *Store) Get(ctx context.Context, code string) (r shortener.Record, err error) {
	err = s.read(ctx, func(in reader) error {
		b, err := find(in.links, []byte(code))
		if err == nil {
			r = b.record(code)
		}
		return err
	})
	return r, err
}

// Create adds r if its code is free, and returns once it is on disk.
func (s *Store) Create(ctx context.Context, r shortener.Record) error {
	return s.put(ctx, r, shortener.ErrExists, func(old body) bool { return old == nil })
}

// Swap replaces the record with r's code if its revision is rev, and returns
// once it is on disk.
func (s *Store) Swap(ctx context.Context, rev uint64, r shortener.Record) error {
	return s.put(ctx, r, shortener.ErrConflict, func(old body) bool { return old != nil && old.number(revisionAt) == rev })
}

// put writes r, or returns refusal if mayReplace rejects the record that has its
// code. If there is no such record, mayReplace is given nil.
func (s *Store) put(ctx context.Context, r shortener.Record, refusal error, mayReplace func(old body) bool) error {
	if r.Code == "" || len(r.Code) > bolt.MaxKeySize/2 || len(r.Owner) > shortener.MaxOwnerBytes { // it would fail a whole commit
		return s.describe(fmt.Errorf("cannot keep a record with a code of %d bytes and an owner of %d", len(r.Code), len(r.Owner)))
	}
	p := encode(r)
	return s.write(ctx, func(t *txn) error {
		old, err := find(t.links.Cursor(), p.key)
		switch {
		case err != nil && !errors.Is(err, shortener.ErrNotFound):
			return err
		case !mayReplace(old):
			return refusal
		}
		t.replace(old, p)
		return nil
	})
}

// Lease reserves n numbers, and returns once that is on disk.
func (s *Store) Lease(ctx context.Context, n uint64) (uint64, error) {
	var start uint64
	err := s.write(ctx, func(t *txn) (err error) {
		if start, err = getNumber(t.meta, counterKey); err != nil {
			return err
		}
		if n == 0 || n > math.MaxInt64-start {
			return fmt.Errorf("cannot lease %d numbers from %d", n, start)
		}
		return putNumber(t.meta, counterKey, start+n)
	})
	if err != nil {
		return 0, err
	}
	return start, nil
}
