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

// A Store is a [shortener.Store], [shortener.Sweeper] and
// [shortener.Leaser] in a file. Make one with [Open]; the zero Store gives only
// errors. Goroutines may share it, and it starts none. Get, Create and Swap take
// time logarithmic in the number of records.
type Store struct {
	db       *bolt.DB
	path     string      // as it was given
	fullPath string      // from the root
	file     fs.FileInfo // what the path led to at Open

	readers readers
	log     log

	mu    sync.Mutex
	queue []*write

	turn       chan struct{} // holds a token while a writer commits, and guards the next four
	lastCommit uint64        // its number
	stamp      stamp         // what it saved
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
	if e, ok := s.log.get(code); ok && s.ready(ctx) == nil {
		b, err := e.body()
		if err != nil {
			return r, s.describe(err)
		}
		return b.record(code), nil
	}
	err = s.view(ctx, func(in reader) error {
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
	e, err := entryFor(r)
	if err != nil {
		return s.describe(err)
	}
	return s.update(ctx, func(t *txn) error {
		switch _, err := t.find(e.code); {
		case err == nil:
			return shortener.ErrExists
		case !errors.Is(err, shortener.ErrNotFound):
			return err
		}
		return t.append(e)
	})
}

// Swap replaces the record with r's code if its revision is rev, and returns
// once it is on disk.
func (s *Store) Swap(ctx context.Context, rev uint64, r shortener.Record) error {
	e, err := entryFor(r)
	if err != nil {
		return s.describe(err)
	}
	return s.update(ctx, func(t *txn) error {
		old, err := t.find(e.code)
		switch {
		case errors.Is(err, shortener.ErrNotFound), err == nil && old.number(revisionAt) != rev:
			return shortener.ErrConflict
		case err != nil:
			return err
		}
		if key := old.indexKey([]byte(e.code)); key != e.indexKey {
			if err := t.delete(t.index, []byte(key)); err != nil {
				return err
			}
		}
		return t.append(e)
	})
}

// entryFor refuses a record that the log would take and the other buckets would not.
func entryFor(r shortener.Record) (*entry, error) {
	if r.Code == "" || len(r.Code) > bolt.MaxKeySize/2 || len(r.Owner) > shortener.MaxOwnerBytes {
		return nil, fmt.Errorf("cannot keep a record with a code of %d bytes and an owner of %d", len(r.Code), len(r.Owner))
	}
	return newEntry(encode(r)), nil
}

// Lease reserves n numbers, and returns once that is on disk.
func (s *Store) Lease(ctx context.Context, n uint64) (uint64, error) {
	var start uint64
	err := s.update(ctx, func(t *txn) (err error) {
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
